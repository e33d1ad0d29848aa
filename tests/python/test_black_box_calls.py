"""How a function's calls are made and kept: workers, failures, the history, and ask and tell."""

import os
import pickle
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import numpy as np
from harness import ProgramTest, has_ended, read_rows, wait_until

import swarmfit

BOX = [(-5, 5)] * 3
NAMED = {"a": (-5, 5), "k": {"min": 1, "max": 900, "integer": True, "scale": "log"}}
NAMED |= {"b": {"min": 1e-3, "max": 9, "scale": "log"}, "way": {"values": ["=up, 'x'", "down"]}}


def ripples(x):
    return np.sum((x - 1.3) ** 2 + 3 * (1 - np.cos(4 * (x - 1.3))), axis=-1)


def named(p):
    size = ripples(np.array([p["a"], p["b"]])) + abs(p["k"] - 70) + (p["way"] == "down")
    return {"size": size, "pair": [p["a"], p["b"]], "seconds": 3}


def calls_of(history):
    return {name: history[name].tolist() for name in history if name != "seconds"}


class Workers(ProgramTest):
    def test_a_seed_and_a_batch_repeat_however_the_calls_end(self):
        def uneven(p):
            time.sleep(int.from_bytes(os.urandom(1), "big") / 1e5)
            return named(p)

        keys = {"formula": "size", "evaluations": 120}
        wanted = calls_of(swarmfit.minimize(named, NAMED, **keys, batch=4).history)
        for form in ({"workers": 4}, {"workers": 3, "batch": 4}, {"workers": map, "batch": 4}):
            r = swarmfit.minimize(uneven, NAMED, **keys, **form)
            self.assertEqual(calls_of(r.history), wanted)

    def test_each_worker_draws_its_own_numbers(self):
        r = swarmfit.minimize(lambda x: np.random.rand(), BOX, workers=3, batch=3, evaluations=9)
        self.assertEqual(len(set(r.history["cost"])), 9)

    def test_idle_workers_are_told_of(self):
        with self.assertWarnsRegex(UserWarning, "set batch to 8") as caught:
            r = swarmfit.minimize(lambda x: ripples(x), BOX, workers=8, evaluations=100)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(r.fun, swarmfit.minimize(ripples, BOX, evaluations=100).fun)

    def test_asynchronous_calls_pass_a_slow_one(self):
        def waits_for_others(x):
            (self.folder / str(x)).touch()
            if not x.any():
                wait_until(lambda: len(os.listdir(self.folder)) > 20)
            return ripples(x)

        r = swarmfit.minimize(waits_for_others, BOX, workers=2, asynchronous=True, evaluations=200)
        self.assertEqual((r.nfev, set(r.history["status"])), (200, {"ok"}))

    def test_a_dead_worker_and_a_timeout_are_failed_points(self):
        def unreliable(x):
            if x[0] < -1:
                os.kill(os.getpid(), signal.SIGKILL)
            if not x.any():
                child = subprocess.Popen(["sleep", "600"])
                self.write("child", str(child.pid))
                child.wait()
            return ripples(x)

        with self.assertWarnsRegex(UserWarning, "calls failed"):
            r = swarmfit.minimize(unreliable, BOX, workers=3, batch=3, timeout=1, evaluations=80)
        self.assertEqual((r.history["status"][0], r.nfev, r.success), ("timeout", 80, True))
        messages = set(r.history["message"][r.history["x[0]"] < -1])
        self.assertEqual(messages, {"its worker died: signal 9 (Killed)"})
        wait_until(lambda: has_ended(int((self.folder / "child").read_text())))

    def test_seconds_end_a_call_that_hangs(self):
        r = swarmfit.minimize(
            lambda x: time.sleep(600 if x.any() else 0) or 1.0, BOX, workers=2, batch=2, seconds=1
        )
        self.assertEqual((r.stop, r.fun), ("seconds", 1))

    def test_an_exception_has_the_result_so_far(self):
        class Unpicklable(Exception):
            pass

        def breaks(x, kind):
            if ripples(x) < 1:
                raise kind("no licence")
            return ripples(x)

        for kind, keys in [(OSError, {}), (KeyboardInterrupt, {}), (OSError, {"workers": 2})]:
            with self.assertRaisesRegex(kind, "no licence") as caught:
                swarmfit.minimize(breaks, BOX, args=(kind,), **keys, evaluations=3000)
            r = caught.exception.swarmfit_result
            self.assertEqual((r.stop, r.fun), ("interrupted", np.nanmin(r.history["cost"])))
            self.assertEqual(r.fun, ripples(r.x))
        with self.assertRaisesRegex(RuntimeError, "Unpicklable: no licence"):
            swarmfit.minimize(breaks, BOX, args=(Unpicklable,), workers=2, evaluations=3000)

    def test_ctrl_c_ends_the_workers_and_their_children(self):
        self.assertIn("KeyboardInterrupt", self.end_hanging_workers(signal.SIGINT))

    def test_so_does_a_kill(self):
        self.assertEqual(self.end_hanging_workers(signal.SIGKILL), "")

    def end_hanging_workers(self, how):
        script = """if True:
            import os, signal, subprocess, swarmfit
            signal.signal(signal.SIGINT, signal.default_int_handler)
            def hang(p):
                child = subprocess.Popen(["sleep", "600"])
                open(f"{os.getpid()} {child.pid}", "w")
                child.wait()
            swarmfit.minimize(hang, {"a": (0, 1)}, workers=2)"""
        with subprocess.Popen(
            [sys.executable, "-c", script], cwd=self.folder, stderr=subprocess.PIPE, text=True
        ) as run:
            wait_until(lambda: len(os.listdir(self.folder)) == 2)
            run.send_signal(how)
            errors = run.communicate(timeout=60)[1]
        started = " ".join(os.listdir(self.folder)).split()
        wait_until(lambda: all(has_ended(int(number)) for number in started))
        return errors


class Histories(ProgramTest):
    def solve(self, evaluations, function=named, parameters=NAMED, **keys):
        keys = {"formula": "size", "stall": "off", **keys}
        return swarmfit.minimize(function, parameters, evaluations=evaluations, **keys)

    def test_each_call_is_on_the_disk_before_the_next(self):
        path, counts = self.folder / "calls.csv", []

        def watched(p):
            counts.append(len(read_rows(path.read_text())))
            return named(p) if len(counts) > 2 else 1 / 0

        with self.assertWarns(UserWarning):
            r = self.solve(30, watched, history=path, on_error="skip")
        self.assertEqual(counts, list(range(30)))
        rows = read_rows(path.read_text())
        self.assertEqual(list(rows[0]), list(r.history))
        self.assertEqual(float(rows[29]["pair[1]"]), r.history["b"][29])
        self.assertEqual({row["way"] for row in rows}, {"'=up, 'x'", "down"})
        self.assertEqual(r.outputs["seconds"], 3)

    def test_a_run_goes_on_from_a_history_as_if_unbroken(self):
        path = self.folder / "calls.csv"
        wanted = calls_of(self.solve(150).history)
        first = self.solve(60, history=path)
        for keys in ({"earlier": first.history}, {"earlier": path, "history": path}):
            r = self.solve(90, **keys)
            self.assertEqual((r.nfev, calls_of(r.history)), (90, wanted))
        self.assertEqual(os.listdir(self.folder), ["calls.csv"])
        self.assertEqual(len(read_rows(path.read_text())), 150)

    def test_it_starts_from_the_best_of_other_calls(self):
        def needle(x):
            return min(np.sum((x - 4) ** 2), 0.01)

        earlier = {f"x[{i}]": [4.03, -1, 77] for i in range(3)} | {"cost": [0.0027, 0.01, 0]}
        with self.assertWarnsRegex(UserWarning, "leaves out 1 call"):
            r = swarmfit.minimize(needle, BOX, earlier=earlier, evaluations=30)
        self.assertLess(r.fun, 1e-9)

    def test_another_formula_judges_earlier_calls_anew(self):
        first = self.solve(40)
        r = self.solve(1, earlier=first.history, formula="-size", seed=5)
        np.testing.assert_array_equal(r.history["cost"][:40], -first.history["size"])
        with self.assertRaisesRegex(swarmfit.InputError, "no column is called c"):
            self.solve(1, parameters=NAMED | {"c": (0, 1)}, earlier=first.history)

    def test_a_history_that_a_spreadsheet_has_saved(self):
        parameters = {"a": (0, 2 / 3), "b": 1 / 3, "c": {"values": [0.1 * 3, 1]}}
        parameters |= {"d": {"values": [None, 1.0]}}
        first = swarmfit.minimize(lambda p: p["c"] - p["a"], parameters, evaluations=20).history
        lines = [",".join(first)]
        for row in zip(*(first[name].tolist() for name in first), strict=True):
            cells = [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row]
            lines.append(",".join(cell.removesuffix(".0") for cell in cells))
        path = self.folder / self.write("saved.csv", "\r\n".join(lines))
        r = swarmfit.minimize(lambda p: 9, parameters, earlier=path, evaluations=1)
        self.assertEqual((r.history.rows, r.parameters["a"]), (21, 2 / 3))

    def test_a_function_that_always_fails_is_given_up_and_tried_again(self):
        with self.assertWarnsRegex(UserWarning, "first 50 calls all failed"):
            first = self.solve(999, lambda p: 1 / 0, on_error="skip")
        with self.assertWarnsRegex(UserWarning, "leaves out 50 calls"):
            r = self.solve(9, earlier=first.history)
        self.assertEqual(calls_of(r.history), calls_of(self.solve(9).history))

    def test_a_table_of_another_job_is_refused(self):
        for columns, cause in [("x[0] x[1] cost", r"has the column x\[1\]"), ("x[0]", "cost")]:
            with self.assertRaisesRegex(swarmfit.InputError, cause):
                swarmfit.minimize(np.sum, [(0, 1)], earlier={c: [0] for c in columns.split()})

    def test_no_old_history_is_lost(self):
        path = self.folder / "calls.csv"
        self.solve(20, history=path)
        old = path.read_text()
        with self.assertWarnsRegex(UserWarning, "kept as .*calls.1.csv"):
            self.solve(5, history=path)
        self.assertEqual((self.folder / "calls.1.csv").read_text(), old)
        path.write_text(old[:-60])
        with self.assertWarnsRegex(UserWarning, "calls.csv:21"):
            self.assertEqual(self.solve(1, earlier=path).history.rows, 20)

    def test_a_checkpoint_goes_on_with_a_larger_budget(self):
        for extra in ({}, {"noisy": True}, {"constraints": "pair[0] >= 2", "batch": 5}):
            keys = {"checkpoint": self.folder / f"{len(extra)}.ckpt", "resume": True, **extra}
            with self.assertWarnsRegex(UserWarning, "does not exist yet"):
                first = self.solve(60, **keys)
            again = self.solve(60, lambda p: 1 / 0, **keys)
            self.assertEqual(
                (again.parameters, again.outputs["size"]), (first.parameters, first.fun)
            )
            r = self.solve(150, **keys)
            self.assertEqual((r.nfev, r.history.rows), (150, 150))
            if "noisy" not in extra:
                self.assertEqual(calls_of(r.history), calls_of(self.solve(150, **extra).history))

    def test_a_killed_run_pays_for_nothing_twice(self):
        script = f"""if True:
            import os, sys, time, swarmfit
            sys.path.insert(0, {str(Path(__file__).parent)!r})
            from test_black_box_calls import NAMED, named
            def counted(p):
                with open("paid", "a") as file:
                    if file.tell() == 70 and len(sys.argv) > 1:
                        os._exit(9)
                    file.write(".")
                time.sleep(0.003)
                return named(p)
            swarmfit.minimize(counted, NAMED, formula="size", stall="off", evaluations=100,
                              history="calls.csv", checkpoint="work.ckpt", resume=True)"""
        for words, code in ((["die"], 9), ([], 0)):
            command = [sys.executable, "-W", "ignore", "-c", script, *words]
            self.assertEqual(subprocess.run(command, cwd=self.folder).returncode, code)
        costs = [float(row["cost"]) for row in read_rows((self.folder / "calls.csv").read_text())]
        self.assertEqual(costs, self.solve(100).history["cost"].tolist())
        self.assertEqual((self.folder / "paid").stat().st_size, 100)


class AskAndTell(unittest.TestCase):
    def test_any_points_in_any_order_through_a_pickle(self):
        random = np.random.default_rng(0)
        for keys in ({}, {"strategy": "plain", "particles": 6}, {"noisy": True}):
            swarm = swarmfit.Swarm(BOX, evaluations=900, integrality=[0, 0, 1], **keys)
            waiting = swarm.ask(9)
            while not swarm.done:
                waiting = random.permutation(waiting)
                swarm.tell(ripples(waiting[:3]), points=waiting[:3])
                if swarm.nfev % 60 == 0:
                    copy = pickle.loads(pickle.dumps(swarm))
                    self.assertEqual((copy.fun, copy.nfev), (swarm.fun, swarm.nfev))
                    fresh = copy.ask(3)
                    np.testing.assert_array_equal(fresh, swarm.ask(3))
                    swarm = copy
                else:
                    fresh = swarm.ask(3)
                waiting = np.vstack([waiting[3:], fresh])
                self.assertEqual(len(waiting), 9)
            self.assertEqual((swarm.nfev, swarm.x[2] % 1), (900, 0))
            if not keys:
                self.assertAlmostEqual(swarm.fun, ripples(np.array([1.0])))

    def test_it_asks_for_what_a_batch_of_minimize_does(self):
        swarm = swarmfit.Swarm(BOX, evaluations=64)
        while not swarm.done:
            swarm.tell(ripples(swarm.ask(8)))
        self.assertEqual(swarm.fun, swarmfit.minimize(ripples, BOX, evaluations=64, batch=8).fun)

    def test_mistakes_change_nothing(self):
        swarm = swarmfit.Swarm(BOX)
        points = swarm.ask(4)
        for wrong in (points[[0, 0]], points[:2] + 1, points):
            self.assertRaises(swarmfit.InputError, swarm.tell, [1, 2], points=wrong)
        self.assertRaises(swarmfit.InputError, swarm.tell, [1, 2])
        self.assertRaises(swarmfit.InputError, swarm.ask, -1)
        np.testing.assert_array_equal(swarm.ask(), points)
        swarm.tell(0.5, points=points[2])
        self.assertEqual((swarm.nfev, swarm.x.tolist()), (1, points[2].tolist()))
        state = swarm.__getstate__()
        state["_swarm"] = state["_swarm"][:-1]
        self.assertRaisesRegex(swarmfit.InputError, "damaged", swarm.__setstate__, state)


if __name__ == "__main__":
    unittest.main()
