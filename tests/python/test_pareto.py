"""Pareto fronts of formulas on every device, and of black boxes."""

import json
import os
import pickle
import unittest
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from harness import ROOT, ProgramTest, devices, read_rows
from numpy.testing import assert_allclose, assert_array_equal

import swarmfit

DATA = Path(os.environ.get("SWARMFIT_DATA", "/nowhere"))
DEVICES = devices()
BOWLS = {"f": "a^2 + b^2", "g": "(a - 1)^2 + (b - 1)^2"}
PLANE = {"a": (-3, 4), "b": (-2, 5)}


def columns(table, names):
    return np.column_stack([table[name] for name in names])


def dominated(points, others=None):
    others = points if others is None else others
    no_worse = (others[None] <= points[:, None]).all(axis=2)
    return (no_worse & (others[None] < points[:, None]).any(axis=2)).any(axis=1)


def hypervolume(points, reference=1.1):
    points = points[(points < reference).all(axis=1)]
    points = points[np.argsort(points[:, -1])]
    heights = np.diff([*points[:, -1], reference])
    if points.shape[1] == 2:
        return heights @ (reference - np.minimum.accumulate(points[:, 0]))
    return sum(h * hypervolume(points[: k + 1, :-1], reference) for k, h in enumerate(heights))


def bowls(p):
    return p["a"] ** 2 + p["b"] ** 2, (p["a"] - 1) ** 2 + (p["b"] - 1) ** 2


def every_way(objectives, parameters, **keys):
    """A black box that returns nothing of use leaves the same formulas to the other search."""
    tables = [swarmfit.pareto(objectives, parameters, device=d, **keys) for d in DEVICES]
    box = {"function": lambda _: {"unused": 0}, "evaluations": 20_000}
    return [*tables, swarmfit.pareto(objectives, parameters, **box, **keys)]


class Fronts(unittest.TestCase):
    def check(self, table, names):
        points = columns(table, names)
        self.assertTrue(np.isfinite(points).all())
        self.assertFalse(dominated(points).any())
        self.assertEqual(len(np.unique(points, axis=0)), table.rows)
        self.assertLessEqual(set(table["status"]), {"ok", "at_bound"})
        self.assertEqual(sorted(table["knee"]), [0] * (table.rows - 1) + [1])
        return points

    def test_two_bowls(self):
        for table in every_way(BOWLS, PLANE):
            points = self.check(table, "fg")
            self.assertEqual(list(table), ["status", "f", "g", "a", "b", "knee"])
            self.assertEqual(table.rows, 100)
            self.assertTrue((np.diff(table["f"]) > 0).all())
            assert_allclose(points, np.transpose(bowls(table)), rtol=1e-14)
            assert_allclose(table["a"], table["b"], atol=0.01)
            assert_allclose(points[[0, -1]], [[0, 2], [2, 0]], atol=1e-3)
            assert_allclose(points[table["knee"] == 1], 0.5, atol=0.03)
            self.assertGreater(hypervolume(points / 2), 0.996 * (1.21 - 1 / 6))

    def test_units_do_not_matter(self):
        scaled = {"f": "1e12*(a^2 + b^2)", "g": "5 + 1e-5*((a - 1)^2 + (b - 1)^2)"}
        for table in every_way(scaled, PLANE):
            self.assertGreater(hypervolume(np.transpose(bowls(table)) / 2), 0.996 * (1.21 - 1 / 6))

    def test_a_maximum_keeps_its_sign_and_its_column_rises(self):
        objectives = {"stiffness": {"maximize": "w*h^3"}, "mass": "7.8*area"}
        sizes = {"w": (1, 5), "h": (1, 9)}
        for table in every_way(objectives, sizes, formula="area = w*h", constraints="mass <= 200"):
            self.assertTrue((np.diff(columns(table, objectives), axis=0) > 0).all())
            assert_allclose(table["stiffness"][[0, -1]], [1, 200 / 7.8 * 81], rtol=1e-4)
        job = {"objectives": {"x": "x", "y": {"minimize": "x^2"}}, "parameters": {"x": [-1, 1]}}
        table = swarmfit.run({"maximize": job})
        self.assertEqual(list(table), ["status", "x", "y", "knee"])
        assert_allclose(table["x"][[0, -1]], [0, 1], atol=1e-5)

    def test_a_hollow_front_under_an_equality(self):
        for table in every_way(
            ["a", "b"], {"a": (0, 2), "b": (0, 2)}, constraints="a^2 + b^2 == 1"
        ):
            points = self.check(table, "ab")
            assert_allclose(np.sum(points**2, axis=1), 1, atol=1e-6)
            self.assertGreater(hypervolume(points), 0.99 * (1.21 - np.pi / 4))

    def test_it_leaves_local_fronts(self):
        ripples = "g = 1 + sum(y^2 + 10 - 10*cos(4*pi*y))"
        bounds = {"x": (0, 1), "y": {"min": -3.3, "max": 5.6, "size": 5}}
        for table in every_way({"x": "x", "f": "g*(1 - sqrt(x/g))"}, bounds, formula=ripples):
            self.assertGreater(hypervolume(self.check(table, "xf")), 0.99 * (1.21 - 1 / 3))

    def test_three_objectives_cover_a_sphere_whose_parameters_are_crowded(self):
        shared = "a = x[:2]^40*pi/2; r = 1 + sum((x[2:] - 0.3)^2)"
        sphere = {"u": "r*cos(a[0])*cos(a[1])", "v": "r*cos(a[0])*sin(a[1])", "w": "r*sin(a[0])"}
        for table in every_way(sphere, [(0, 1)] * 6, formula=shared):
            points = self.check(table, "uvw")
            assert_allclose(points.min(axis=0), 0, atol=1e-6)
            self.assertGreater(hypervolume(points), 0.935 * (1.331 - np.pi / 6))

    def test_ten_objectives(self):
        names = {f"f{i}": f"sum(x^2) - 2*x[{i}] + 1" for i in range(10)}
        table = swarmfit.pareto(names, [(-2, 2)] * 10, front=40)
        points = self.check(table, names)
        self.assertEqual(table.rows, 40)
        assert_allclose(points.min(axis=0), 0, atol=1e-5)
        # The front is the simplex between the objectives' minima.
        assert_allclose(columns(table, [f"x[{i}]" for i in range(10)]).sum(axis=1), 1, atol=0.1)

    def test_whole_numbers_and_lists_give_the_exact_front(self):
        listed = [0.5, 1.5, 4, 7]
        bounds = {"n": {"min": 1, "max": 20, "integer": True}, "v": {"values": listed}}
        grid = np.array([(n * v, 9 / n + 5 / v) for n, v in product(range(1, 21), listed)])
        grid = grid[grid[:, 0] <= 60]
        for table in every_way({"f": "n*v", "g": "9/n + 5/v"}, bounds, constraints="f <= 60"):
            assert_allclose(self.check(table, "fg"), np.unique(grid[~dominated(grid)], axis=0))

    def test_other_kinds_of_parameter(self):
        bounds = {
            "k": {"min": 1e-6, "max": 1e6, "scale": "log"},
            "p": {"min": 0, "max": "2*pi", "periodic": True},
            "c": 3,
        }
        objectives = {"f": "log10(k)^2 - cos(p)", "g": "(log10(k) - c*s[1])^2 - cos(p)"}
        for table in every_way(objectives, bounds, data={"s": [5, 1]}):
            assert_allclose(table["k"][[0, -1]], [1, 1000], rtol=0.01)
            assert_allclose(np.cos(table["p"]), 1, atol=1e-3)

    def test_a_small_front_has_its_ends(self):
        for size in (2, 3, 7):
            table = swarmfit.pareto(BOWLS, PLANE, front=size)
            self.assertEqual(table.rows, size)
            assert_allclose(self.check(table, "fg")[[0, -1]], [[0, 2], [2, 0]], atol=1e-4)
        assert_allclose(swarmfit.pareto(BOWLS, PLANE, front=1)["a"], [0.5], atol=0.02)

    def test_a_large_front_is_the_same_on_any_threads(self):
        one, three = (swarmfit.pareto(BOWLS, PLANE, front=2000, threads=n) for n in (1, 3))
        self.assertEqual(len(self.check(one, "fg")), 2000)
        assert_array_equal(columns(one, "ab"), columns(three, "ab"))

    def test_objectives_that_do_not_conflict_give_one_row(self):
        cases = [
            ({"f": "(a - 1)^2 + b^2", "g": "3 + (a - 1)^2 + 50*b^2"}, {}),
            ({"f": "a^2 + b^2", "g": "a^2 + 5*b^2 + a*b"}, {}),
            ({"f": "(a - 1)^2", "g": "7"}, {}),
            ({"f": "a + b", "g": "a + 2*b"}, {"constraints": ["a >= 1", "a + 3*b >= 1", "b >= 0"]}),
        ]
        for objectives, keys in cases:
            for table in every_way(objectives, PLANE | {"idle": (0, 1)}, **keys):
                self.assertEqual(table["knee"].tolist(), [1], objectives)
        self.assertEqual({t.rows for t in every_way(BOWLS, {"a": 1, "b": 2})}, {1})

    def test_no_nan_enters(self):
        for table in every_way({"f": "sqrt(a)", "g": "log(2 - a)", "h": "1/b"}, PLANE):
            self.check(table, "fgh")

    def test_one_row_says_that_nothing_was_found(self):
        cases = [(BOWLS, "a + b >= 20", "infeasible"), (["a", "sqrt(b - 9)"], None, "not_finite")]
        for objectives, rule, status in cases:
            with self.assertWarnsRegex(UserWarning, "no point was found"):
                tables = every_way(objectives, PLANE, constraints=rule)
            for table in tables:
                self.assertEqual((list(table["status"]), list(table["knee"])), ([status], [0]))
                self.assertTrue(np.isnan(table["a"][0]))

    def test_budgets_and_the_callback(self):
        for budget in (1, 40, 3000):
            seen = []
            table = swarmfit.pareto(BOWLS, PLANE, evaluations=budget, callback=seen.append)
            self.assertEqual(seen[-1].nfev, budget)
            self.assertEqual(seen[-1].fun, table["f"][0])
        table = swarmfit.pareto(BOWLS, PLANE, callback=lambda progress: progress.nit == 3)
        self.assertTrue(table.interrupted)
        self.check(table, "fg")

    def test_messages(self):
        for words, objectives, keys in [
            ("`formula`", {"f": "a"}, {}),
            ("`formula`", {}, {}),
            ("up to 10", [f"a + {i}" for i in range(11)], {}),
            ("objectives.g: unknown name 'c'", {"f": "a", "g": "c"}, {}),
            ("did you mean 'maximize'", {"f": "a", "g": {"maximise": "b"}}, {}),
            ("a parameter has this name", {"f": "a", "b": "2*b"}, {}),
            ("already have a column", {"f": "a", "knee": "b"}, {}),
            ("only names values", BOWLS, {"formula": "a + b"}),
            ("front", BOWLS, {"front": 0}),
            ("no one cost", BOWLS, {"target": 1}),
            ("swarm.particles", BOWLS, {"particles": 9}),
            ("stop.stall", BOWLS, {"stall": "off"}),
            ("no objectives", BOWLS, {"each": "table.csv"}),
            ("noisy", BOWLS, {"function": bowls, "noisy": True}),
            ("gave 2 values for f, g, h", ["f", "g", "h"], {"function": bowls}),
        ]:
            with self.subTest(words), self.assertRaisesRegex(swarmfit.InputError, words):
                swarmfit.pareto(objectives, PLANE, **keys)

    @unittest.skipUnless((DATA / "pareto").exists(), "SWARMFIT_DATA has no pareto")
    def test_published_problems(self):
        for p in json.loads((DATA / "pareto/problems.json").read_text()):
            if len(p["objectives"]) > 3:
                continue
            keys = {"formula": p["definitions"], "constraints": p["constraints"]}
            table = swarmfit.pareto(p["objectives"], p["parameters"], **keys)
            points = self.check(table, p["objectives"]) - p["ideal"]
            volume = hypervolume(points / np.subtract(p["nadir"], p["ideal"]))
            least = max(p["pymoo_ratio"] - 0.005, 0.93)
            self.assertGreater(volume / p["reference_hypervolume"], least, p["name"])


class BlackBoxes(ProgramTest):
    def test_every_row_is_a_call_that_no_other_beats(self):
        def simulate(p):
            density = {"steel": 8, "foam": 1, "lead": 20}[p["stuff"]]
            return {"mass": density * p["t"], "k": np.sqrt(p["t"]) * min(density, 8)}

        bounds = {"t": {"min": 0.01, "max": 10, "scale": "log"}}
        bounds["stuff"] = {"values": ["lead", "steel", "foam"]}
        objectives = {"cost": "2*mass", "k": {"maximize": "k"}}
        table = swarmfit.pareto(objectives, bounds, function=simulate, evaluations=900, front=30)
        calls = table.history
        self.assertEqual((table.rows, calls.rows), (30, 900))
        self.assertEqual(set(table["stuff"]), {"steel", "foam"})
        self.assertLessEqual(set(table["t"]), set(calls["t"]))
        points, all_calls = columns(table, objectives), columns(calls, ["mass", "k"])
        self.assertFalse(dominated(points * [1, -1], all_calls * [2, -1]).any())
        self.assertEqual(pickle.loads(pickle.dumps(table)).history.rows, 900)

    def test_the_forms_of_a_function_agree(self):
        keys = {"evaluations": 400, "batch": 4}
        expected = swarmfit.pareto(["f", "g"], PLANE, function=bowls, **keys)["f"]
        for form in ({"workers": 2}, {"vectorized": True}, {"workers": map}):
            table = swarmfit.pareto(["f", "g"], PLANE, function=bowls, **keys, **form)
            assert_allclose(table["f"], expected)
        listed = swarmfit.pareto(["f", "g"], [(0, 1)], function=lambda x: [x[0], 1 - x[0] ** 2])
        self.assertEqual(list(listed), ["status", "f", "g", "x[0]", "knee"])

    def test_it_resumes_and_starts_from_earlier_calls(self):
        keys = {"function": bowls, "evaluations": 600}
        whole = swarmfit.pareto(["f", "g"], PLANE, **keys)
        saving = {"checkpoint": self.folder / "work", **keys}
        part = swarmfit.pareto(["f", "g"], PLANE, callback=lambda p: p.nfev > 200, **saving)
        self.assertLess(part.history.rows, 300)
        assert_array_equal(
            swarmfit.pareto(["f", "g"], PLANE, resume=True, **saving)["f"], whole["f"]
        )
        more = swarmfit.pareto(
            ["f", "g"], PLANE, function=bowls, earlier=whole, evaluations=5, seed=9
        )
        volumes = [hypervolume(columns(table, "fg"), 2.2) for table in (whole, more)]
        self.assertGreater(volumes[1], volumes[0] - 1e-3)

    def test_failures(self):
        def fragile(p):
            if p["a"] > 0.5:
                raise ValueError("no mesh")
            return bowls(p)

        keys = {"function": fragile, "evaluations": 1500}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            table = swarmfit.pareto(["f", "g"], PLANE, on_error="skip", **keys)
            self.assertAlmostEqual(table["g"][-1], 0.25, delta=0.02)
            with self.assertRaisesRegex(ValueError, "no mesh") as caught:
                swarmfit.pareto(["f", "g"], PLANE, **keys)
        self.assertIn("knee", caught.exception.swarmfit_result)

    def test_a_program(self):
        job = "minimize: {outputs: [u, v], objectives: [u, v], parameters: {a: [0, 1]}}"
        script = 'BEGIN { printf "{\\"u\\": %g, \\"v\\": %g}", a, (1 - a)^2 }'
        run = ["run", self.write("job.yaml", job), "--set", "stop.evaluations=150", "--output", "-"]
        rows = read_rows(self.swarmfit(*run, "--", "awk", "-v", "a={a}", script).stdout)
        self.assertGreater(len(rows), 50)
        self.assertEqual((rows[0]["u"], rows[-1]["v"]), ("0", "0"))


class Commands(ProgramTest):
    def test_a_checked_job_gives_the_same_front(self):
        beam = ROOT / "configs/beam.yaml"
        self.write("checked.yaml", self.swarmfit("check", beam).stdout)
        self.assertEqual(self.rows("run", "checked.yaml"), self.rows("run", beam))

    def test_the_report_keeps_names_as_text(self):
        for count, shape in ((2, "<title>"), (3, "<title>"), (5, "<polyline")):
            names = {f"<b>{i}": f"(a - {i})^2 + (b - {i % 2})^2" for i in range(count)}
            job = json.dumps({"minimize": {"objectives": names, "parameters": PLANE}})
            self.swarmfit("run", self.write("job.yaml", job), "--report", "front.html")
            page = (self.folder / "front.html").read_text()
            self.assertNotIn("<b>", page)
            self.assertGreater(page.count(shape), 90)

    def test_no_feasible_point_is_an_unsolved_row(self):
        job = "minimize: {objectives: [a, -a], parameters: {a: [0, 1]}, constraints: a > 2}"
        rows = self.rows("run", self.write("job.yaml", job), code=3)
        self.assertEqual([row["status"] for row in rows], ["infeasible"])


if __name__ == "__main__":
    unittest.main()
