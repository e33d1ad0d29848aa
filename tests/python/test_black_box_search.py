"""What the searches make of a function with few calls: its rounding, noise, holes and kinds."""

import itertools
import time
import unittest
from types import SimpleNamespace

import numpy as np

import swarmfit

BOX = [(-5, 5)] * 4
BEAM = {
    "t": {"min": 1e-3, "max": 1, "scale": "log"},
    "ribs": {"min": 2, "max": 9, "integer": True},
    "alloy": {"values": ["steel", "titanium"]},
}
DENSITY = {"steel": 7.8, "titanium": 4.5}
STRESS = {"steel": 30, "titanium": 40}


def beam(p):
    mass = DENSITY[p["alloy"]] * (10 * p["t"] + 0.01 * p["ribs"])
    return {"mass": mass, "stress": STRESS[p["alloy"]] / (p["t"] * (2 + p["ribs"]) ** 1.5)}


def lightest_beam():
    def mass(alloy, ribs):
        t = STRESS[alloy] / 200 / (2 + ribs) ** 1.5
        return beam({"t": t, "ribs": ribs, "alloy": alloy})["mass"]

    return min((mass(*choice), *choice) for choice in itertools.product(DENSITY, range(2, 10)))


def valley(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ripples(x):
    return np.sum((x - 1.3) ** 2 + 10 * (1 - np.cos(2 * np.pi * (x - 1.3))))


def points_of(history):
    return np.column_stack([history[name] for name in history if name.startswith("x[")])


class ImperfectCosts(unittest.TestCase):
    def test_a_printed_cost_still_has_a_slope(self):
        for text in ("{:.6g}", "{:.5f}"):
            r = swarmfit.minimize(
                lambda x, text=text: float(text.format(1 + np.sum((x - 1) ** 2))),
                [(-5, 5)] * 6,
                x0=[1.2] * 6,
                evaluations=300,
            )
            self.assertLessEqual(r.fun, 1.00001)

    def test_a_rounded_valley_is_followed_to_its_end(self):
        for rounded in (lambda cost: float(f"{cost:.6g}"), np.float32):
            r = swarmfit.minimize(lambda x, f=rounded: f(valley(x)), BOX, evaluations=1500)
            self.assertLess(r.fun, 1e-10)

    def test_a_staircase_needs_no_slope(self):
        r = swarmfit.minimize(lambda x: np.sum(np.floor(4 * abs(x - 2.2))), BOX, evaluations=300)
        self.assertEqual(r.fun, 0)

    def test_under_noise_the_cost_is_an_estimate(self):
        for seed in range(5):
            random = np.random.default_rng(seed)
            r = swarmfit.minimize(
                lambda x, random=random: np.sum((x - 1) ** 2) + 0.1 * random.normal(),
                [(-5, 5)] * 6,
                evaluations=1000,
                noisy=True,
                seed=seed,
            )
            true = np.sum((r.x - 1) ** 2)
            self.assertLess(true, 0.04)
            self.assertAlmostEqual(r.fun, true, delta=0.05)
            self.assertEqual(r.nfev, 1000)

    def test_under_noise_an_earlier_result_is_kept(self):
        random = np.random.default_rng(0)

        def noisy(x):
            return np.sum((x - 1) ** 2) + 0.1 * random.normal()

        first = swarmfit.minimize(noisy, BOX, evaluations=600, noisy=True)
        for calls in (5, 200):
            r = swarmfit.minimize(noisy, BOX, evaluations=calls, noisy=True, seed=9, earlier=first)
            self.assertLess(np.sum((r.x - 1) ** 2), 0.06)
            self.assertAlmostEqual(r.fun, 0, delta=0.1)

    def test_a_noisy_constraint_is_judged_within_its_error(self):
        random = np.random.default_rng(0)

        def noisy(x):
            return {"c": x @ x + 0.1 * random.normal(), "g": x[0] + 0.1 * random.normal()}

        keys = {"formula": "c", "constraints": "g >= 1", "noisy": True, "evaluations": 600}
        for seed in range(10):
            r = swarmfit.minimize(noisy, [(-2, 2)] * 3, **keys, seed=seed)
            self.assertAlmostEqual(r.x[0], 1.05, delta=0.3)

    def test_a_cost_in_steps_is_searched_widely_and_by_the_seed(self):
        def steps(x):
            return np.sum(np.round(x - 2.2) ** 2)

        runs = [swarmfit.minimize(steps, BOX, evaluations=30, seed=seed) for seed in (1, 2)]
        self.assertGreater(np.mean(points_of(runs[0].history) != points_of(runs[1].history)), 0.3)

    def test_it_works_around_a_region_that_fails(self):
        def holed(x):
            if np.linalg.norm(x) < 2 or x[0] > 3:
                raise RuntimeError("the mesh\nbroke")
            return np.sum((x - 2) ** 2)

        with self.assertWarnsRegex(UserWarning, "call 1 failed: RuntimeError: the mesh broke"):
            r = swarmfit.minimize(holed, BOX, evaluations=400, on_error="skip")
        self.assertLess(r.fun, 1e-9)
        failed = r.history["status"] == "failed"
        self.assertEqual(set(r.history["message"][failed]), {"RuntimeError: the mesh broke"})
        self.assertTrue(np.all(np.isnan(r.history["cost"]) == failed))

    def test_many_dimensions(self):
        weights = np.linspace(1, 30, 300)
        r = swarmfit.minimize(
            lambda x: (x - 1) ** 2 @ weights, [(-5, 0.5)] + [(-5, 5)] * 299, evaluations=30000
        )
        self.assertAlmostEqual(r.fun, 0.25, places=6)


class Budgets(unittest.TestCase):
    def test_a_budget_is_spent_and_no_point_is_paid_twice(self):
        for budget, batch in itertools.product((1, 7, 100, 1500), (None, 16)):
            r = swarmfit.minimize(ripples, BOX, evaluations=budget, batch=batch)
            self.assertEqual((r.nfev, r.stop), (budget, "evaluations"))
            self.assertEqual(len(np.unique(points_of(r.history), axis=0)), budget)
            self.assertEqual(r.history["call"].tolist(), list(range(1, budget + 1)))
            self.assertEqual(r.fun, r.history["cost"].min())

    def test_a_small_space_is_exhausted(self):
        table = np.random.default_rng(1).random((5, 7, 3))
        bounds = [(0, 4), (0, 6), (0, 2)]
        for keys in ({}, {"evaluations": 999, "stall": "off"}, {"batch": 16, "stall": "off"}):
            r = swarmfit.minimize(
                lambda x: table[tuple(x.astype(int))], bounds, integrality=True, **keys
            )
            self.assertEqual(r.fun, table.min())
            self.assertLessEqual(r.nfev, table.size)
            if "evaluations" in keys:
                self.assertEqual((r.nfev, r.doubt), (table.size, ""))

    def test_a_target_ends_it_with_that_batch(self):
        for batch in (1, 8):
            r = swarmfit.minimize(valley, BOX, target=0.5, batch=batch)
            first = np.argmax(r.history["cost"] <= 0.5) + 1
            self.assertEqual(r.stop, "target")
            self.assertLess(r.nfev - first, batch)

    def test_a_plain_swarm_reports_its_share(self):
        seen = []
        swarmfit.minimize(valley, BOX, strategy="plain", iterations=4, callback=seen.append)
        self.assertEqual([now.share_done for now in seen[:4]], [0, 0.25, 0.5, 0.75])

    def test_seconds_lead_the_same_way_as_evaluations(self):
        timed = swarmfit.minimize(lambda x: time.sleep(0.002) or valley(x), BOX, seconds=0.5)
        counted = swarmfit.minimize(valley, BOX, evaluations=timed.nfev)
        self.assertEqual((timed.stop, timed.fun), ("seconds", counted.fun))


class Kinds(unittest.TestCase):
    def test_names_integers_outputs_and_a_constraint(self):
        mass, alloy, ribs = lightest_beam()
        for seed, (batch, calls) in itertools.product((1, 2, 3), [(1, 300), (16, 1000)]):
            keys = {"formula": "mass", "constraints": ["stress <= 200"], "evaluations": calls}
            r = swarmfit.minimize(beam, BEAM, **keys, seed=seed, batch=batch)
            self.assertEqual([r.parameters["alloy"], r.parameters["ribs"]], [alloy, ribs])
            self.assertAlmostEqual(r.fun, mass, delta=1e-3 * mass)
        self.assertEqual(r.outputs, beam(r.parameters))
        self.assertEqual(r.x.tolist(), [r.parameters["t"], ribs, 1])
        columns = "call status cost t ribs alloy mass stress seconds message"
        self.assertEqual(list(r.history), columns.split())
        is_ok = r.history["status"] == "ok"
        self.assertTrue(np.all(is_ok == (r.history["stress"] <= 200 + 1e-6)))

    def test_a_function_gets_what_was_listed(self):
        parameters = {
            "depth": {"values": [None, 3, 7]},
            "gate": {"values": [True, False], "start": False},
            "size": {"values": [64, 16, 32]},
            "share": {"values": [0.5, 1.0]},
            "turn": {"values": ["pi/2", 1]},
            "v": {"min": 0, "max": 3, "size": 2, "integer": True},
            "way": {"values": ["up", "down"], "size": 2},
            "rate": {"min": 1e-6, "max": 1, "scale": "log", "start": 1e-3},
            "fixed": 5,
        }
        seen = []

        def cost(p):
            seen.append(p)
            wrong = [p["depth"] is not None, not p["gate"], p["share"] != 1, p["turn"] < 1.5]
            return sum(wrong) + p["size"] + p["v"].sum() + (p["way"] == "up").sum()

        r = swarmfit.minimize(cost, parameters, evaluations=400)
        self.assertEqual((seen[0]["gate"], seen[0]["rate"]), (False, 1e-3))
        self.assertEqual(r.fun, 16)
        kinds = {name: type(value) for name, value in r.parameters.items()}
        wanted = {"depth": type(None), "gate": bool, "size": int, "share": float, "fixed": int}
        self.assertEqual(kinds, kinds | wanted)
        self.assertEqual(r.parameters["way"].tolist(), ["down", "down"])

    def test_names_have_no_order(self):
        costs = dict(zip("abcdefghijkl", np.random.default_rng(2).permutation(12), strict=True))
        parameters = {name: {"values": list(costs)} for name in "pqr"} | {"x": (-5, 5)}
        r = swarmfit.minimize(
            lambda p: sum(costs[p[name]] for name in "pqr") + (p["x"] - 1) ** 2,
            parameters,
            evaluations=200,
        )
        self.assertLess(r.fun, 1e-9)

    def test_vector_outputs_data_and_a_maximum(self):
        def shape(p):
            return {
                "loads": p["w"] ** 2,
                "cost": np.sum(p["w"], axis=-1),
                "log": p["w"].astype(str),
            }

        for vectorized in (False, True):
            r = swarmfit.maximize(
                shape,
                {"w": {"min": 0, "max": 9, "size": 3}},
                formula="cost + e",
                data={"limit": [1, 4, 9]},
                constraints="loads <= limit",
                evaluations=150,
                vectorized=vectorized,
            )
            self.assertAlmostEqual(r.fun, 6 + np.e, places=5)
            np.testing.assert_allclose(r.outputs["loads"], [1, 4, 9], atol=1e-5)
            self.assertEqual(list(r.outputs), ["loads", "cost"])

    def test_scipys_constraints(self):
        def volume(x):
            return x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2]

        # Problem 71 of Hock and Schittkowski.
        both = SimpleNamespace(fun=lambda x: [np.prod(x), x @ x], lb=[25, 40], ub=[np.inf, 40])
        old = [{"type": "ineq", "fun": lambda x: np.prod(x) - 25}]
        old += [{"type": "eq", "fun": lambda x, r: x @ x - r, "args": (40,)}]
        for constraints in (both, old):
            r = swarmfit.minimize(volume, [(1, 5)] * 4, constraints=constraints, evaluations=200)
            self.assertAlmostEqual(r.fun, 17.0140173, places=4)

    def test_linear_constraints_and_integrality_for_functions_and_formulas(self):
        rows = SimpleNamespace(A=[[-1, 1], [3, 2], [2, 3]], lb=-np.inf, ub=[1, 12, 12])
        one = SimpleNamespace(A=[1, 0], lb=0, ub=1.5)
        for fun in (lambda x: x[1] + x[0] / 10, "x[1] + x[0]/10"):
            keys = {"constraints": [rows, one], "integrality": [False, True], "evaluations": 500}
            r = swarmfit.maximize(fun, [(0, 9), (0, 9)], **keys)
            np.testing.assert_allclose(r.parameters["x"], [1.5, 2], atol=1e-5)

    def test_an_output_may_be_called_e_and_a_failure_may_be_nan(self):
        def squared(x):
            return {"e": np.sum((x - 1) ** 2)} if x.any() else np.nan

        r = swarmfit.minimize(squared, BOX, formula="e", evaluations=300)
        self.assertEqual(r.history["status"][0], "not_finite")
        self.assertLess(r.fun, 1e-9)

    def test_an_impossible_constraint_is_named(self):
        with self.assertWarnsRegex(UserWarning, "misses this one by 1"):
            r = swarmfit.minimize(np.sum, [(0, 1)], constraints="x[0] >= 2", evaluations=50)
        self.assertEqual((r.success, r.status), (False, "infeasible"))

    def test_bounds_that_may_be_lower_and_upper(self):
        for bounds in ((np.zeros(2), np.ones(2)), (np.array([0, 1]), np.array([2, 3]))):
            with self.assertWarnsRegex(UserWarning, r"read as \(min, max\)"):
                swarmfit.minimize(np.sum, bounds, evaluations=5)

    def test_wrong_input_is_named(self):
        for function, keys, cause in [
            (beam, {"formula": "mas"}, "did you mean 'mass'"),
            (beam, {}, "must say what the cost is"),
            (beam, {"formula": "mass +"}, "formula"),
            (beam, {"formula": "mass[3]"}, "formula"),
            (beam, {"formula": "mas", "outputs": ["mass"]}, "did you mean 'mass'"),
            (lambda p: 1.0, {"formula": "mass"}, "need the output mass"),
            (beam, {"formula": "mas", "on_error": "skip"}, "call 3 failed"),
            (beam, {"x0": [1]}, "start"),
            (beam, {"on_error": "ignore"}, "on_error"),
            (beam, {"timeout": 0}, "timeout"),
            (beam, {"timeout": 1, "workers": map}, "count of workers"),
            (beam, {"batch": 0}, "batch"),
            (beam, {"constraints": [3]}, "constraints"),
        ]:
            with self.subTest(keys), self.assertRaisesRegex(swarmfit.InputError, cause):
                swarmfit.minimize(function, BEAM, **keys, evaluations=20)


if __name__ == "__main__":
    unittest.main()
