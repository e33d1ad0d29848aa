import pickle
import unittest

import numpy as np
from harness import ROOT, ProgramTest

import swarmfit

FACES = np.loadtxt(ROOT / "data/faces.csv", delimiter=",", skiprows=1, usecols=range(1, 137))
FACES = FACES.reshape(-1, 68, 2)
CAMERA = {"image_size": (640, 480), "focal_px": 600}
DECAY = "a*exp(-t/tau)"
BOUNDS = {"a": (0, 10), "tau": (0.1, 50)}
T = np.arange(20)
Y = 3 * np.exp(-T / np.array([[2.0], [7.0]]))


class Poses(ProgramTest):
    def test_arrays_files_and_the_command_agree(self):
        rows = self.rows("run", ROOT / "configs/faces.yaml")
        for table in (
            swarmfit.pose(FACES, **CAMERA),
            swarmfit.pose(np.asfortranarray(FACES), **CAMERA),
            swarmfit.pose(ROOT / "data/faces.csv", **CAMERA),
            swarmfit.run(ROOT / "configs/faces.yaml"),
        ):
            self.assertEqual(list(table), list(rows[0]))
            self.assertEqual(table["yaw_deg"].tolist(), [float(row["yaw_deg"]) for row in rows])
            self.assertTrue(np.all(table["status"] == "ok"))

    def test_a_column_outlives_its_table_and_a_table_can_be_pickled(self):
        table = swarmfit.pose(FACES[0].astype(np.float32), **CAMERA, shape=0)
        column, copy = table["focal_px"], pickle.loads(pickle.dumps(table))
        self.assertFalse(column.flags.owndata)
        del table
        self.assertEqual((column.tolist(), copy["id"].tolist(), copy.rows), ([600], ["0"], 1))

    def test_a_face_that_cannot_be_solved_leaves_the_others(self):
        faces = np.ma.masked_array(FACES.astype(int))
        faces[1] = np.ma.masked
        with self.assertWarnsRegex(UserWarning, "focal"):
            table = swarmfit.pose(faces, image_size=(640, 480))
        self.assertEqual(table["status"][:3].tolist(), ["ok", "too_few_points", "ok"])
        self.assertTrue(np.isnan(table["yaw_deg"][1]))

    def test_wrong_input_is_named(self):
        for landmarks, keys, cause in [
            (np.zeros((2, 68, 4)), CAMERA, r"shape is \(2, 68, 4\)"),
            (FACES[:, :0], CAMERA, "empty"),
            (FACES.astype(complex), CAMERA, "type"),
            (FACES, {**CAMERA, "los": "huber"}, "did you mean 'loss'"),
            (FACES, {"image_size": (480, 640, 3)}, "image_size"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                swarmfit.pose(landmarks, **keys)


class Fits(ProgramTest):
    def test_a_stack_of_curves(self):
        np.testing.assert_allclose(swarmfit.fit(DECAY, {"t": T}, Y, BOUNDS)["tau"], [2, 7])
        np.testing.assert_allclose(swarmfit.fit(DECAY, {"t": T}, Y[1].tolist(), BOUNDS)["tau"], [7])

    def test_gaps_dotted_names_and_unused_columns(self):
        curves = [np.ma.masked_greater(np.where(T == 3, 1e9, y), 1e6) for y in Y]
        data = {"t.s": T.astype(np.longdouble), "day": T.astype("datetime64[D]")}
        table = swarmfit.fit("a*exp(-`t.s`/tau)", data, curves, BOUNDS)
        np.testing.assert_allclose(table["tau"], [2, 7])

    def test_sigma_is_absolute(self):
        one, two = (swarmfit.fit(DECAY, {"t": T}, Y, BOUNDS, sigma=s) for s in (0.5, T * 0 + 1))
        np.testing.assert_allclose(2 * one["tau_sd"], two["tau_sd"])

    def test_long_columns_with_ids(self):
        ids = np.repeat(["007", "=é"], len(T)).astype(object)
        data = {"t": np.tile(T, 2), "counts": Y.ravel(), "well": ids}
        table = swarmfit.fit(DECAY, data, "counts", BOUNDS, by="well")
        self.assertEqual(table["id"].tolist(), ["007", "=é"])
        np.testing.assert_allclose(table["tau"], [2, 7])

    def test_a_checkpoint_knows_its_arrays(self):
        saving = {"checkpoint": self.folder / "work.ckpt"}
        first = swarmfit.fit(DECAY, {"t": T}, Y, BOUNDS, **saving)
        again = swarmfit.fit(DECAY, {"t": T}, Y.copy(), BOUNDS, resume=True, **saving)
        self.assertEqual((again["a"].tolist(), again.timing["search_ms"]), (first["a"].tolist(), 0))
        with self.assertRaisesRegex(swarmfit.InputError, "another job"):
            swarmfit.fit(DECAY, {"t": T}, Y + 1, BOUNDS, resume=True, **saving)

    def test_a_job_as_a_dict(self):
        job = {"maximize": {"formula": "-(a - 2)^2", "parameters": {"a": [0, 5]}}}
        self.assertAlmostEqual(swarmfit.run(job, seed=2)["a"][0], 2)
        job = {"fit": {"data": {"t": T, "y": Y}, "formula": DECAY, "parameters": BOUNDS}}
        np.testing.assert_allclose(swarmfit.run(job, fit={"loss": "huber"})["tau"], [2, 7])


if __name__ == "__main__":
    unittest.main()
