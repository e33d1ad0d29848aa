"""Tables of problems, from Python and from files."""

import unittest
import warnings

import numpy as np
from harness import ROOT, ProgramTest

import swarmfit

X = {"x": (-5, 5)}
JOB = "minimize: {formula: (x - a)^2 + b, each: rows.csv, parameters: {x: [-5, 5]}}"


class Frame:
    """What a data frame offers."""

    def __init__(self, **columns):
        self.columns, self.values = list(columns), columns

    def __getitem__(self, name):
        return self.values[name]


class FromPython(unittest.TestCase):
    def test_the_columns_are_an_id_and_those_of_one_minimum(self):
        job = {"formula": "(x - a)^2", "parameters": X}
        one = swarmfit.run({"minimize": {**job, "data": {"a": 1}}})
        table = swarmfit.run({"minimize": {**job, "each": {"a": [1, 2, 9]}}})
        self.assertEqual(list(table), ["id", *one])
        self.assertEqual(table["id"].tolist(), ["0", "1", "2"])
        self.assertEqual(table["status"].tolist(), ["ok", "ok", "at_bound"])
        np.testing.assert_allclose(table["x"], [1, 2, 5])

    def test_a_frame_with_ids_gaps_and_columns_that_are_not_used(self):
        days = np.arange(4).astype("datetime64[D]")
        frame = Frame(id=[7, 7, 5, 3], a=[1, None, "two", "-2.5"], day=days, **{"x.y": days})
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            table = swarmfit.maximize("3 - abs(x - a)", X, each=frame)
        self.assertIn("maximize.each.a: row 1", str(caught[0].message))
        self.assertEqual(table["id"].tolist(), ["7", "7", "5", "3"])
        self.assertEqual(table["status"].tolist(), ["ok", "bad_row", "bad_row", "ok"])
        np.testing.assert_allclose(table["cost"], [3, np.nan, np.nan, 3])

    def test_a_vector_for_each_row(self):
        centres = np.random.default_rng(1).uniform(-1, 1, (300, 7))
        formula = "sum((x[i] - c[6 - i])^2 for i in range(7)) + c[2]"
        table = swarmfit.minimize(formula, [(-2, 2)] * 7, each={"c": centres})
        np.testing.assert_allclose(table["x[1]"], centres[:, 5], atol=1e-6)
        np.testing.assert_allclose(table["cost"], centres[:, 2], atol=1e-12)

    def test_portfolios_meet_the_conditions_of_a_minimum(self):
        random = np.random.default_rng(2)
        factors = random.normal(0, 0.1, (30, 4))
        cov, mu = factors @ factors.T + np.diag(random.uniform(0.01, 0.05, 30)), random.random(30)
        appetite = np.geomspace(0.001, 1, 200)
        table = swarmfit.minimize(
            "w @ cov @ w - appetite*dot(mu, w)",
            {"w": {"min": 0, "max": 1, "size": 30}},
            data={"cov": cov, "mu": mu},
            constraints=["sum(w) == 1"],
            each={"appetite": appetite},
        )
        w = np.column_stack([table[f"w[{i}]"] for i in range(30)])
        slopes = 2 * w @ cov - appetite[:, None] * mu
        np.testing.assert_allclose(w.sum(axis=1), 1, atol=1e-7)
        # No shift of weight to another asset would gain.
        self.assertLess(((slopes * w).sum(axis=1) - slopes.min(axis=1)).max(), 1e-5)

    def test_a_callback_and_a_deadline_end_it(self):
        wavy = ("sum(x^2/100 - cos(a*x))", [(-50, 50)] * 8)
        each = {"a": np.linspace(2, 3, 20000)}
        table = swarmfit.minimize(*wavy, each=each, device="cpu", callback=lambda _: True)
        self.assertTrue(table.interrupted)
        table = swarmfit.minimize(*wavy, each=each, device="cpu", seconds=0.05)
        self.assertEqual((table.rows, table["stop"][-1]), (20000, "seconds"))
        self.assertTrue(np.isfinite(table["cost"]).all())

    def test_what_cannot_work_is_refused(self):
        for cause, formula, arguments in [
            ("each.b: it has 1 row, and a has 2", "x*a", {"each": {"a": [1, 2], "b": [1]}}),
            ("each.a: it has no rows", "x*a", {"each": {"a": []}}),
            ("goes under data", "x*a", {"each": {"a": 3}}),
            (r"shape is \(2, 2, 2\)", "x*a", {"each": {"a": np.ones((2, 2, 2))}}),
            ("each: expected a dict", "x*a", {"each": [1, 2]}),
            ("unknown name 'gian'.*gain", "x*gian", {"each": {"gain": [1]}}),
            ("'x' names both a column and a parameter", "x", {"each": {"x": [1]}}),
            ("swarm.strategy: with `each`", "x*a", {"each": {"a": [1]}, "strategy": "plain"}),
            ("precision: with `each`", "x*a", {"each": {"a": [1]}, "precision": "float32"}),
            ("each needs a formula", sum, {"each": {"a": [1]}}),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(swarmfit.InputError, cause):
                swarmfit.minimize(formula, X, **arguments)


class FromFiles(ProgramTest):
    def test_bad_rows_are_told_and_do_not_stop_the_others(self):
        self.write("rows.csv", 'note,a,ID,b\nx,1,"p, q",2\n,,r,2\n,oops,s,2\ny,3\n,-4,t,0.5\n')
        job = self.write("job.yaml", JOB)
        done = self.swarmfit("run", job, "--output", "out.csv", "--report", "out.html", code=3)
        self.assertRegex(done.stderr, "rows.csv:3: column a is empty(.|\n)*rows.csv:4.*oops")
        self.assertIn("were not solved", (self.folder / "out.html").read_text())
        rows = self.rows("run", job, code=3)
        self.assertEqual([row["id"] for row in rows], ["p, q", "r", "s", "", "t"])
        self.assertEqual([row["status"] for row in rows], ["ok", *["bad_row"] * 3, "ok"])
        self.assertAlmostEqual(float(rows[4]["x"]), -4)

    def test_a_changed_table_is_another_job(self):
        saving = ["run", self.write("job.yaml", JOB), "--checkpoint", "work.ckpt"]
        self.write("rows.csv", "a,b\n1,2\n")
        self.swarmfit(*saving)
        self.write("rows.csv", "a,b\n1,3\n")
        self.assertIn("another job", self.swarmfit(*saving, "--resume", code=2).stderr)

    def test_the_arm_reaches_all_that_it_can(self):
        costs = [float(row["cost"]) for row in self.rows("run", ROOT / "configs/arm.yaml")]
        np.testing.assert_allclose(costs, [0, 0, 0, 0, 0, 0.5], atol=1e-9)


if __name__ == "__main__":
    unittest.main()
