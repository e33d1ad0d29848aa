import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import ProgramTest, has_gpu

import swarmfit

BOX = [(-5, 5)] * 4
VECTOR = {"x": {"min": -5, "max": 5, "size": 30}}
ENDLESS = {"strategy": "plain", "iterations": 2e9, "stall": False, "device": "cpu"}


def bowl(x, centre=1.0):
    return np.sum((x - centre) ** 2, axis=-1)


def solve_large():
    return swarmfit.minimize("sum(x^2)", VECTOR, particles=4096, iterations=5, restarts=0).fun


class Formulas(ProgramTest):
    def test_the_result_is_shaped_like_scipys(self):
        r = swarmfit.minimize("sum(x^2)", VECTOR, seed=1)
        self.assertEqual((r.x.shape, r.success, r.status), ((30,), True, "ok"))
        self.assertLess(r["fun"], 1e-12)
        self.assertGreater(r.nfev, r.nit)
        self.assertEqual(pickle.loads(pickle.dumps(r)).nit, r.nit)
        self.assertFalse(hasattr(r, "jac"))

    def test_it_equals_the_command(self):
        job = (
            "minimize: {formula: sum(x^2 - cos(5*x)), parameters: {x: {min: -5, max: 5, size: 4}}}"
        )
        (row,) = self.rows("run", self.write("job.yaml", job), "--seed", 3)
        r = swarmfit.minimize("sum(x^2 - cos(5*x))", BOX, seed=3)
        self.assertEqual([float(row[f"x[{i}]"]) for i in range(4)], r.x.tolist())

    def test_named_parameters_and_constraints(self):
        parameters = {
            "k": {"min": 3, "max": 10, "integer": True},
            "v": {"min": -2, "max": np.float32(2), "size": 2},
            "a": {"values": np.array([500, 3000])},
            "g": 9.81,
        }
        r = swarmfit.minimize("(k - 6.4)^2 + sum(v^2) - a", parameters, constraints="sum(v) == 2")
        self.assertEqual([r.parameters[name] for name in "kag"], [6, 3000, 9.81])
        np.testing.assert_allclose(r.parameters["v"], [1, 1], atol=1e-5)

    def test_an_impossible_problem_is_no_success(self):
        with self.assertWarnsRegex(UserWarning, "no point was found") as caught:
            r = swarmfit.minimize("a", {"a": (0, 1)}, constraints=["a >= 2"], evaluations=500)
        self.assertEqual((r.success, r.status, caught.filename), (False, "infeasible", __file__))

    def test_on_the_gpu(self):
        if not has_gpu():
            self.assertRaises(swarmfit.MachineError, swarmfit.minimize, "x[0]", BOX, device="cuda")
            self.skipTest("no GPU is usable")
        r = swarmfit.minimize("sum((x - 1)^2)", VECTOR, device="cuda")
        self.assertRegex(r.device, "cuda.*block kernel")
        np.testing.assert_allclose(r.x, 1, atol=1e-6)


class Callables(ProgramTest):
    def test_every_form_searches_alike(self):
        wanted = swarmfit.minimize(bowl, BOX, args=(2.0,), evaluations=600)
        np.testing.assert_allclose(wanted.x, 2, atol=1e-5)
        with ThreadPoolExecutor(2) as pool:

            def like_dask(function, points):
                return [pool.submit(function, x) for x in points]

            for form in ({"vectorized": True}, *({"workers": w} for w in (2, pool.map, like_dask))):
                r = swarmfit.minimize(bowl, BOX, args=(2.0,), evaluations=600, **form)
                self.assertEqual((r.x.tolist(), r.nfev), (wanted.x.tolist(), wanted.nfev))

    def test_it_may_keep_and_change_its_points(self):
        kept = []

        def careless(points):
            kept.append((points, costs := bowl(points)))
            points -= 1
            return costs

        self.assertLess(swarmfit.minimize(careless, BOX, vectorized=True).fun, 1e-12)
        for points, costs in kept:
            np.testing.assert_allclose(bowl(points, 0), costs)

    def test_scipys_habits_and_odd_costs(self):
        r = swarmfit.minimize(bowl, BOX, args=2.0, workers=None, constraints=(), evaluations=600)
        self.assertAlmostEqual(r.x[0], 2, places=4)
        r = swarmfit.minimize(lambda x: 10**30 if x[0] < 0 else bowl(x)[None], BOX, evaluations=600)
        self.assertLess(r.fun, 1e-8)
        r = swarmfit.minimize(lambda x: np.ma.log(x[:, 0]) ** 2 + 1, BOX, vectorized=True)
        self.assertAlmostEqual(r.fun, 1)

    def test_its_exception_is_passed_on(self):
        self.assertRaises(ZeroDivisionError, swarmfit.minimize, lambda x: 1 / 0, BOX)
        self.assertRaises(KeyError, swarmfit.minimize, bowl, BOX, callback=lambda p: {}[p.nit])

    def test_wrong_input_is_named(self):
        for arguments, keys, cause in [
            ((bowl, [1, 2]), {}, "bounds"),
            ((bowl, [(0, np.inf)]), {}, r"x\[0\]"),
            ((bowl, BOX), {"x0": [1]}, "x0"),
            ((bowl, BOX), {"particles": 0}, "swarm.particles = 0"),
            ((bowl, BOX), {"particels": 4}, "particels"),
            ((np.sum, BOX), {"vectorized": True}, "one number for each point"),
            ((lambda x: None, BOX), {}, "real number"),
            (("2x", BOX), {}, r"\^"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(swarmfit.InputError, cause):
                swarmfit.minimize(*arguments, **keys)

    def test_a_callback_stops_it_and_a_checkpoint_goes_on(self):
        saving = {"checkpoint": self.folder / "work.ckpt", "vectorized": True}
        seen = []
        cut = swarmfit.minimize(
            bowl, BOX, callback=lambda p: seen.append(p) or p.nit == 7, **saving
        )
        self.assertEqual((cut.stop, cut.nit, cut.fun), ("interrupted", 7, bowl(seen[-1].x)))
        resumed = swarmfit.minimize(bowl, BOX, resume=True, **saving)
        self.assertEqual(resumed.x.tolist(), swarmfit.minimize(bowl, BOX).x.tolist())

    def test_ask_and_tell(self):
        swarm = swarmfit.Swarm(BOX, seed=2)
        self.assertRaises(swarmfit.InputError, swarm.tell, [1.0])
        while not swarm.done:
            swarm.tell(bowl(swarm.ask()))
        self.assertEqual(swarm.nfev, swarmfit.minimize(bowl, BOX, seed=2).nfev)
        np.testing.assert_allclose(swarm.x, 1, atol=1e-6)
        np.testing.assert_array_equal(swarm.ask(), swarm.ask())


class TheInterpreter(unittest.TestCase):
    def test_another_thread_runs_and_its_ctrl_c_arrives(self):
        def interrupt():
            time.sleep(0.2)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        with self.assertRaises(KeyboardInterrupt):
            swarmfit.minimize("sum(x^2)", VECTOR, **ENDLESS)

    def test_it_can_exit_during_a_solve_and_in_a_forked_child(self):
        script = """if True:
            import os, sys, threading, time, swarmfit
            swarm = swarmfit.Swarm([(0, 1)])
            if os.fork() == 0:
                sys.exit(0)
            assert os.wait()[1] == 0
            keys = {"strategy": "plain", "iterations": 2e9, "stall": False, "callback": lambda p: 0}
            for f in ("x[0]", lambda x: sum(range(999))):
                arguments = {"args": (f, [(0, 1)]), "kwargs": keys, "daemon": True}
                threading.Thread(target=swarmfit.minimize, **arguments).start()
            time.sleep(0.2)"""
        self.assertEqual(subprocess.run([sys.executable, "-c", script], timeout=60).returncode, 0)

    def test_a_forked_child_can_solve_after_its_parent(self):
        wanted = solve_large()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.apply_async(solve_large).get(timeout=60), wanted)


if __name__ == "__main__":
    unittest.main()
