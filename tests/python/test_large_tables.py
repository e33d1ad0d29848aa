"""Jobs that are large enough for workers, and for arrays that are read a stretch at a time."""

import json
import unittest
import warnings

import numpy as np
from harness import ROOT, ProgramTest

import swarmfit

SLOPE = {"formula": "a*x + b*y + c", "parameters": {name: [-9, 9] for name in "abc"}}
CAMERA = ["--image-size", "640x480", "--focal", "600"]


def planes(count=3000, side=20):
    truth = np.random.default_rng(1).uniform(-5, 5, (3, count, 1, 1))
    y, x = np.indices((side, side))
    return truth.squeeze(), truth[0] * x + truth[1] * y + truth[2]


def many_faces(count):
    faces = np.loadtxt(ROOT / "data/faces.csv", delimiter=",", skiprows=1, usecols=range(1, 137))
    noise = np.random.default_rng(1).normal(size=(count, 136))
    return (np.resize(faces, noise.shape) + noise).round(2)


class Stacks(ProgramTest):
    def fit(self, data, *flags, code=0, **keys):
        job = self.write("job.yaml", json.dumps({"fit": {"data": data, **SLOPE, **keys}}))
        done = self.swarmfit("run", job, "--output", "out.npz", *flags, code=code)
        with np.load(self.folder / "out.npz") as columns:
            return dict(columns), done.stderr

    def test_either_order_and_any_threads_give_each_curve_its_own_fit(self):
        truth, images = planes()
        for order, threads in ("C", 1), ("F", 3):
            np.save(self.folder / "images.npy", np.asarray(images, order=order))
            found, _ = self.fit("images.npy", "--threads", threads)
            np.testing.assert_allclose([found[name] for name in "abc"], truth, atol=1e-6)
            self.assertEqual(found["id"].tolist(), [str(i) for i in range(len(images))])

    def test_a_variable_that_differs_only_in_the_last_curves_is_not_shared(self):
        truth, images = planes()
        y, x = (np.tile(index.ravel(), (len(images), 1)) for index in np.indices((20, 20)))
        x[-500:] *= 2
        truth[0, -500:] /= 2
        arrays = {"value": images.reshape(len(images), -1), "x": x, "y": y}
        for name, values in arrays.items():
            np.save(self.folder / f"{name}.npy", values)
        found, _ = self.fit({name: f"{name}.npy" for name in arrays})
        np.testing.assert_allclose([found[name] for name in "abc"], truth, atol=1e-6)

    def test_late_gaps_are_left_out_and_broken_curves_are_told_once_in_order(self):
        truth, images = planes()
        images[2900, :3] = np.nan
        broken = [5, 700, 701, 1500, 2000, 2500, 2999]
        images[broken, 4, 4] = np.inf
        np.save(self.folder / "images.npy", images)
        found, errors = self.fit("images.npy", "--threads", 3, code=3)
        self.assertEqual(np.flatnonzero(found["status"] == "bad_row").tolist(), broken)
        told = [int(line.split()[3]) for line in errors.splitlines() if "infinite" in line]
        self.assertEqual(told, broken[:5])
        self.assertAlmostEqual(found["a"][2900], truth[0, 2900])
        self.assertTrue(np.isnan(found["a"][broken]).all())


class Faces(ProgramTest):
    def test_workers_give_the_bytes_and_the_warnings_of_one_thread(self):
        faces = many_faces(3000)
        rows = [",".join(map(str, face)) for face in faces]
        for row in 3, 1000, 1001, 2000, 2500, 2700, 2999:
            rows[row] = "oops" + rows[row]
            faces[row, 7] = np.inf
        header = ",".join(f"x{i},y{i}" for i in range(68))
        self.write("faces.csv", "\n".join([header, *rows]))
        np.save(self.folder / "faces.npy", faces)
        for file in "faces.csv", "faces.npy":
            alone, shared = (
                self.swarmfit("pose", file, *CAMERA, "--threads", n, "-o", "-", code=3)
                for n in (1, 3)
            )
            self.assertEqual((shared.stdout, shared.stderr), (alone.stdout, alone.stderr))
            self.assertEqual(alone.stderr.count(file), 5)

    def test_json_from_workers_is_whole(self):
        np.save(self.folder / "faces.npy", many_faces(2000))
        self.swarmfit("pose", "faces.npy", *CAMERA, "--threads", 3, "-o", "out.json")
        rows = json.loads((self.folder / "out.json").read_text())["results"]
        self.assertEqual([row["id"] for row in rows], [str(i) for i in range(2000)])

    def test_a_callback_stops_the_workers_and_a_resume_finishes(self):
        faces = many_faces(6000)
        job = {"image_size": (640, 480), "focal_px": 600, "threads": 3}
        whole = swarmfit.pose(faces, **job)
        job["checkpoint"] = self.folder / "work.ckpt"
        part = swarmfit.pose(faces, callback=lambda progress: progress.share_done > 0.2, **job)
        self.assertTrue(part.interrupted)
        self.assertTrue(1200 < part.rows < whole.rows)
        rest = swarmfit.pose(faces, resume=True, **job)
        np.testing.assert_array_equal(rest["yaw_deg"], whole["yaw_deg"])


class Npz(ProgramTest):
    def test_it_has_the_columns_of_the_python_call(self):
        lines = (ROOT / "data/faces.csv").read_bytes().splitlines()
        for row, name in enumerate(["=é𝄞".encode(), b"caf\xe9", b'""'], start=1):
            lines[row] = name + lines[row][lines[row].index(b",") :]
        (self.folder / "faces.csv").write_bytes(b"\n".join([*lines, b"cut,1,2"]))
        self.swarmfit("pose", "faces.csv", *CAMERA, "--output", "out.NPZ", code=3)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            table = swarmfit.pose(self.folder / "faces.csv", (640, 480), focal_px=600)
        with np.load(self.folder / "out.NPZ") as columns:
            self.assertEqual(list(columns), list(table))
            self.assertEqual(columns["id"][:3].tolist(), ["=é𝄞", "caf\ufffd", ""])
            for name in table:
                np.testing.assert_array_equal(columns[name], table[name], strict=True)
        self.assertEqual({file.name for file in self.folder.iterdir()}, {"faces.csv", "out.NPZ"})


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Pinned:
    """Like PyTorch's pinned tensors, or with `device` None like Arrow's arrays with gaps."""

    def __init__(self, array, device):
        self.array, self.device = array, device

    def __array__(self, dtype=None, copy=None):
        return self.array

    def __dlpack__(self):
        raise BufferError

    def __dlpack_device__(self):
        return (int(self.device), 0)


class ArrowTable:
    column_names = ("c",)
    columns = (np.arange(1.0, 4),)

    def __getitem__(self, name):
        return self.columns[self.column_names.index(name)]


class Dlpack(unittest.TestCase):
    def test_what_numpy_can_take_needs_no_dlpack(self):
        (values,) = ArrowTable.columns
        for each in {"c": Pinned(values, 3)}, {"c": Pinned(values, None)}, ArrowTable():
            table = swarmfit.minimize("(x - c)^2", {"x": (-9, 9)}, each=each)
            np.testing.assert_allclose(table["x"], values, atol=1e-6)
            np.testing.assert_allclose(swarmfit.fit("a*c", each, 2 * values, {"a": (0, 5)})["a"], 2)

    def test_an_array_that_has_nothing_else(self):
        truth, images = planes(4, 5)
        table = swarmfit.fit(SLOPE["formula"], {}, OnlyDlpack(images), SLOPE["parameters"])
        np.testing.assert_allclose(table["b"], truth[1])
        table = swarmfit.minimize("(x - c)^2", {"x": (-9, 9)}, each={"c": OnlyDlpack(truth[2])})
        np.testing.assert_allclose(table["x"], truth[2], atol=1e-6)
        self.assertEqual(swarmfit.pose(OnlyDlpack(many_faces(3)), (640, 480), focal_px=600).rows, 3)


if __name__ == "__main__":
    unittest.main()
