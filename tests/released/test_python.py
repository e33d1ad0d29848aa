"""Every released name of the Python package, and the checkpoints of Python functions."""

import json
import pickle
import sys
import unittest
from collections.abc import Mapping
from types import SimpleNamespace

import functions
from harness import BUILD, read_rows
from samples import HERE, SampleTest, samples

if not (BUILD / "python").exists():
    sys.exit(77)

import numpy as np

import swarmfit

JOBS = HERE / "jobs"
INPUTS = HERE / "checkpoints/1"
BOX = [(-5, 5), (-5, 5)]
TIMING = """total_ms setup_ms compile_ms upload_ms search_ms polish_ms download_ms
    per_iteration_us"""
TOP = {"seed": 3, "device": "reference", "threads": 1, "precision": "float64", "polish": True}
SWARM = {"strategy": "plain", "particles": 8, "iterations": 20, "restarts": 1, "rule": "inertia"}
SWARM |= {"inertia": {"from": 0.9, "to": 0.4, "drop_after": 10}, "cognitive": 1.4, "social": 1.6}
SWARM |= {"max_velocity": 0.3, "topology": "ring", "boundary": "clamp"}
STOP = {"stall": "off", "target": -1, "evaluations": 1000, "seconds": 600}


def bowl(x, centre=1):
    return ((x - centre) ** 2).sum(axis=-1)


def row_of(result):
    row = {"status": result.status, "cost": result.fun, "stop": result.stop}
    row |= {"iterations": result.nit, "evaluations": result.nfev}
    row |= {"searches": result.searches, "agreeing": result.agreeing}
    return row | {f"x[{i}]": x for i, x in enumerate(result.x)}


class Names(SampleTest):
    def assert_near(self, got, wanted, tolerance=1e-4):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)

    def assert_saves_and_reports(self, solve):
        reports, path = [], self.folder / "work.ckpt"
        solve(callback=reports.append, checkpoint=path, resume=False)
        self.assertIsInstance(reports[0], swarmfit.Progress)
        path.write_bytes(b"damaged")
        with self.assertRaisesRegex(swarmfit.InputError, "work.ckpt"):
            solve(checkpoint=str(path), resume=True)

    def test_the_package(self):
        names = "InputError MachineError Progress Result Swarm Table fit minimize pose run"
        self.assertLessEqual(set(names.split()), set(swarmfit.__all__))
        self.assertEqual(swarmfit.__version__, self.swarmfit("--version").stdout.strip())

    def test_errors_and_warnings(self):
        self.assertTrue(issubclass(swarmfit.InputError, ValueError))
        self.assertTrue(issubclass(swarmfit.MachineError, RuntimeError))
        self.assertRaises(swarmfit.InputError, swarmfit.minimize, bowl, [(1, 0)])
        self.assertRaises(swarmfit.MachineError, swarmfit.minimize, "x[0]", BOX, device="cuda:999")
        with self.assertWarnsRegex(UserWarning, "focal"):
            swarmfit.pose("example", (640, 480), shape=0)

    def test_minimize_and_its_result(self):
        result = swarmfit.minimize(
            fun="(a - 1)^2 + (b - 2)^2",
            bounds={"a": (-5, 5), "b": {"min": -5, "max": 5, "start": 0}},
            constraints=["a + b <= 1"],
            tolerance=1e-9,
            evaluations=3000,
        )
        self.assertIsInstance(result, swarmfit.Result)
        self.assertIsInstance(result, dict)
        self.assert_near([*result.x, result.fun, result.parameters["b"]], [0, 1, 2, 1])
        self.assertEqual((result.success, result.status), (True, "ok"))
        kinds = {"x": np.ndarray, "fun": float, "success": bool, "parameters": dict, "timing": dict}
        kinds |= dict.fromkeys(["status", "message", "stop", "device"], str)
        kinds |= dict.fromkeys(["nit", "nfev", "searches", "agreeing"], int)
        for name, kind in kinds.items():
            self.assertIsInstance(result[name], kind, name)
            self.assertIs(getattr(result, name), result[name])
        self.assertLessEqual(set(TIMING.split()), set(result.timing))

    def test_every_form_of_a_function_and_its_bounds(self):
        like_scipys = SimpleNamespace(lb=[-5, -5], ub=[5, 5])
        for bounds, keys in [
            (BOX, {"x0": [0, 0], "vectorized": False, "workers": 1}),
            (np.array(BOX), {"vectorized": True}),
            (like_scipys, {"workers": map}),
            (zip([-5, -5], [5, 5], strict=True), {"workers": 2}),
        ]:
            with self.subTest(keys):
                found = swarmfit.minimize(bowl, bounds, args=(2,), evaluations=400, **keys)
                self.assert_near(found.x, [2, 2])
        self.assert_near(swarmfit.minimize("sum((x - 2)^2)", BOX, x0=[0, 0], restarts=0).x, [2, 2])

    def test_settings_by_themselves_and_in_sections(self):
        alone = swarmfit.minimize(bowl, BOX, **TOP, **SWARM, **STOP)
        grouped = swarmfit.minimize(bowl, BOX, **TOP, swarm=SWARM, stop=STOP)
        self.assertEqual(row_of(alone), row_of(grouped))
        self.assertEqual((alone.device, alone.nit, alone.searches), ("reference", 40, 2))

    def test_progress(self):
        self.assert_saves_and_reports(lambda **keys: swarmfit.minimize(bowl, BOX, **STOP, **keys))
        reports = []
        result = swarmfit.minimize(bowl, BOX, callback=lambda now: reports.append(now) or True)
        self.assertEqual(result.stop, "interrupted")
        self.assertEqual(reports[0]._fields[:5], ("share_done", "nit", "nfev", "fun", "x"))
        self.assertEqual(reports[0].fun, bowl(reports[0].x))

    def test_ask_and_tell(self):
        swarm = swarmfit.Swarm(bounds=BOX, x0=[0, 0], evaluations=400)
        told = 0
        while not swarm.done:
            costs = bowl(swarm.ask())
            swarm.tell(costs=costs)
            told += len(costs)
        self.assert_near([*swarm.x, swarm.fun], [1, 1, 0])
        self.assertEqual(swarm.nfev, told)
        swarm = swarmfit.Swarm(BOX, **TOP, **SWARM)
        costs = bowl(swarm.ask()).tolist()
        swarm.tell(costs)
        self.assertEqual(swarm.fun, min(costs))

    def test_run_and_its_table(self):
        table = swarmfit.run(JOBS / "fit.yaml")
        released = read_rows((JOBS / "fit.csv").read_text())
        self.assertIsInstance(table, swarmfit.Table)
        self.assertIsInstance(table, Mapping)
        self.assertEqual(list(table)[: len(released[0])], list(released[0]))
        self.assertEqual((table.rows, table.interrupted, table.device[:3]), (2, False, "cpu"))
        self.assertEqual(pickle.loads(pickle.dumps(table))["id"].tolist(), ["3/A1", "3/A2"])
        self.assert_near(table["tau"], [float(row["tau"]) for row in released])
        self.assertLessEqual(set(TIMING.split()), set(table.timing))

        job = {"maximize": {"formula": "-a^2", "parameters": {"a": [1, 2]}}, "stop": STOP}
        self.assert_near(swarmfit.run(job=job, maximize={"formula": "a"}, target=9)["cost"], [2])
        self.assert_saves_and_reports(lambda **keys: swarmfit.run(JOBS / "function.yaml", **keys))

    def test_pose(self):
        file, model = INPUTS / "frames.csv", INPUTS / "model.csv"
        pixels = np.loadtxt(file, delimiter=",", skiprows=1, usecols=range(3, 45))
        pixels = pixels.reshape(12, 21, 2)
        np.save(self.folder / "pixels.npy", pixels)
        camera = {"width": 640, "height": 480, "focal_px": 600}
        wanted = swarmfit.pose(file, (640, 480), focal_px=600, model=model)["yaw_deg"]
        self.assert_near(wanted[:2], [53, -11.5], 1)
        for keys in [
            {"landmarks": pixels, "image_size": (640, 480), "focal_px": 600},
            {"landmarks": str(self.folder / "pixels.npy"), "format": "npy", "camera": camera},
            {"landmarks": pixels / [640, 480], "normalized": True, "camera": camera},
        ]:
            self.assert_near(swarmfit.pose(**keys, model=model)["yaw_deg"], wanted, 0.05)
        keys = {"model": model, "camera": JOBS / "camera.yml"}
        self.assertEqual(swarmfit.pose(file, **keys, track=True)["person"][1], "bo")
        self.assert_saves_and_reports(lambda **more: swarmfit.pose(pixels, **keys, **more))

    def test_fit(self):
        t = np.arange(6.0)
        y = 3 * np.exp(-t / np.array([[2.0], [7.0]]))
        formula, bounds = "a*exp(-t/tau)", {"a": (0, 10), "tau": (0.1, 50)}
        long = {"t": np.tile(t, 2), "counts": y.ravel(), "well": np.repeat(["p", "q"], 6)}
        for table in [
            swarmfit.fit(formula, {"t": t}, y, bounds),
            swarmfit.fit(formula=formula, data={"t": t}, y=y, parameters=bounds, sigma=0.1),
            swarmfit.fit(formula, long, "counts", bounds, sigma="counts/10", by="well"),
            swarmfit.fit(formula, {"t": t}, y, bounds, loss="huber", knee=1),
        ]:
            self.assert_near(table["tau"], [2, 7])
        self.assert_saves_and_reports(
            lambda **keys: swarmfit.fit(formula, {"t": t}, y, bounds, **keys)
        )


class Checkpoints(SampleTest):
    def resume_function(self, sample, **keys):
        """Returns the row, and how often the function was called."""
        arguments = json.loads(sample["job"].read_text())
        function, calls = getattr(functions, arguments.pop("fun")), []

        def counted(x):
            calls.append(x)
            return function(x)

        keys |= {"checkpoint": self.copy(sample), "resume": True}
        return row_of(swarmfit.minimize(counted, **arguments, **keys)), len(calls)

    def test_those_of_functions(self):
        # Format 1's own reader evaluates a swarm's first positions again before it restores them.
        scatter = 16
        listed = list(samples(".json"))
        self.assertGreater(len(listed), 8)
        for sample in listed:
            with self.subTest(sample["file"].name):
                row, calls = self.resume_function(sample)
                self.assert_promise_is_kept([row], sample)
                if sample["stage"] == "finished":
                    self.assertEqual(calls, 0)
                elif sample["promise"] != "late":
                    counted = row["evaluations"] - sample["counts"]["evaluations"]
                    self.assertLessEqual(calls, counted + scatter)

    def test_a_run_that_is_stopped_at_once_has_lost_nothing(self):
        """Given time, a search from nothing would find as good a point."""
        listed = [*samples(".yaml"), *samples(".json")]
        listed = [s for s in listed if s["promise"] == "no_worse" and "best" in s]
        self.assertGreater(len(listed), 20)
        stopping = {"callback": lambda _: True}
        for sample in listed:
            with self.subTest(sample["file"].name):
                if sample["job"].suffix == ".json":
                    row, _ = self.resume_function(sample, **stopping)
                else:
                    file = self.copy(sample)
                    table = swarmfit.run(sample["job"], checkpoint=file, resume=True, **stopping)
                    row = {name: column[0] for name, column in table.items()}
                self.assert_nothing_is_lost([row], sample)

    def test_a_polish_in_flight_counts_when_no_time_is_left(self):
        (sample,) = [sample for sample in samples(".json") if sample["promise"] == "late"]
        self.assert_nothing_is_lost([self.resume_function(sample)[0]], sample)


if __name__ == "__main__":
    unittest.main()
