"""Formula jobs and fits, from the files to the results."""

import html
import json
import math
import re
import struct
import unittest

from harness import ROOT, ProgramTest, read_rows

GROWTH = "curve,x,y\np,0,1\np,1,2\np,2,4\nq,0,3\nq,2,6\nq,4,12\n"
GROWTH_JOB = """fit:
  data: data.csv
  formula: a*exp(b*x)
  by: curve
  parameters: {a: [0, 10], b: [-2, 2]}
"""


class FormulaJobs(ProgramTest):
    def job(self, formula, parameters, more=""):
        text = f"minimize:\n  formula: {formula}\n  parameters: {parameters}\n{more}"
        return self.write("job.yaml", text)

    def test_operators_are_as_in_mathematics(self):
        for formula, value in [
            ("-x^2", -9),
            ("x**2", 9),
            ("2^-x", 0.125),
            ("2^3^2", 512),
            ("1/2", 0.5),
            ("(-2)^2", 4),
            ("1e-3*x", 0.003),
        ]:
            with self.subTest(formula):
                (row,) = self.rows("run", self.job(formula, "{x: 3}"))
                self.assertAlmostEqual(float(row["cost"]), value, 12)

    def test_names_that_yaml_knows_are_parameters(self):
        job = self.job("(y - 0.5)^2 + n + on + null", "{y: [1e-3, 1], n: 1, on: 2, null: 4}")
        (row,) = self.rows("run", job)
        self.assertEqual(list(row)[:6], ["status", "cost", "y", "n", "on", "null"])
        self.assertAlmostEqual(float(row["cost"]), 7)

    def test_a_caret_stands_under_the_place(self):
        for formula, place in [("x + 2x", "x"), ("x + speeed*2", "speeed*2")]:
            job = self.job(formula, "{x: [0, 1], speed: 1}")
            message = self.swarmfit("run", job, code=2).stderr
            self.assertIn("job.yaml:2: minimize.formula", message)
            shown, caret = re.search(r"(.*)\n( *)\^", message).groups()
            self.assertEqual(shown[len(caret) :], place)

    def test_wrong_parameters_are_refused_by_name(self):
        for parameters, cause in [
            ("{x: [0, 1], cost: [0, 1]}", "job.yaml:3: minimize.parameters.cost"),
            ("{x: [1, 0]}", "minimize.parameters.x = [1, 0]"),
            ("{x: {min: -10, max: 10, start: 11}}", "job.yaml:3: minimize.parameters.x"),
        ]:
            self.assertIn(cause, self.swarmfit("run", self.job("x", parameters), code=2).stderr)

    def test_a_swarm_beyond_memory_is_exit_1(self):
        job = self.job("sum(x)", "{x: {min: 0, max: 1, size: 1000}}", "swarm: {particles: 2e9}")
        self.assertIn("memory", self.swarmfit("run", job, "--device", "cpu", code=1).stderr)

    def test_an_impossible_problem_says_so_everywhere(self):
        job = self.job("x", "{x: [0, 1]}", "  constraints: x >= 2\nswarm: {iterations: 5}")
        (row,) = self.rows("run", job, "--report", "r.html", "--trace", "t.csv", code=3)
        self.assertEqual((row["status"], row["x"]), ("infeasible", ""))
        self.assertIn("no feasible point", (self.folder / "r.html").read_text())
        self.assertEqual(read_rows((self.folder / "t.csv").read_text())[0]["best_cost"], "")


class Fits(ProgramTest):
    def job(self, table, text=GROWTH_JOB):
        (self.folder / "data.csv").write_bytes(table.encode())
        return self.write("job.yaml", text)

    def assert_near(self, row, **expected):
        for name, value in expected.items():
            self.assertAlmostEqual(float(row[name]), value, 5, name)

    def test_each_curve_has_its_own_x(self):
        p, q = self.rows("run", self.job(GROWTH))
        self.assertEqual(list(p)[:7], ["id", "status", "cost", "a", "a_sd", "b", "b_sd"])
        self.assert_near(p, a=1, b=0.693147)
        self.assert_near(q, a=3, b=0.346574)

    def test_a_spreadsheets_file_gives_the_clean_result(self):
        table = "\ufeffGrowth, 2024;;\r\nCurve;X;Y\r\n\r\np;0,0;1\r\nq;0;3,0\r\np;1;2\r\np;2;4\r\n"
        table += ";;\r\nq;2;6\r\nq;3;\r\nq;NaN;1\r\nq;4;12\r\n"
        p, q = self.rows("run", self.job(table))
        self.assert_near(p, a=1, b=0.693147)
        self.assert_near(q, a=3, b=0.346574)

    def test_ids_stay_text(self):
        ids = ["007", "7", "a,b", "=1+1", "<b>"]
        lines = [f'"{name}",{x},{2**x}' for name in ids for x in range(3)]
        job = self.job("\n".join(["curve,x,y", *lines]))
        rows = self.rows("run", job, "--report", "r.html")
        self.assertEqual([row["id"] for row in rows], ["007", "7", "a,b", "'=1+1", "<b>"])
        page = (self.folder / "r.html").read_text()
        self.assertNotIn("<b>", page)
        self.assertIn("<b>: ok", html.unescape(page))
        self.swarmfit("run", job, "--output", "r.json")
        result = json.loads((self.folder / "r.json").read_text())
        self.assertEqual([row["id"] for row in result["results"]], ids)
        self.assertEqual(result["job"]["fit"]["y"], "y")
        self.assertEqual(result["job"]["fit"]["parameters"], {"a": [0, 10], "b": [-2, 2]})

    def test_a_bad_curve_leaves_the_others_solved(self):
        table = "curve,x,y,s\n" + "".join(
            f"good,{x},{2**x},1\nzero,{x},1,{x}\nbroken,{x},{'oops' if x == 1 else 1},1\n"
            for x in range(3)
        )
        job = self.job(table + "short,0,1,1\n", GROWTH_JOB + "  sigma: s\n")
        result = self.swarmfit("run", job, "--output", "-", code=3)
        good, zero, broken, short = read_rows(result.stdout)
        self.assert_near(good, a=1, b=0.693147)
        self.assertEqual((broken["status"], short["status"]), ("bad_row", "too_few_points"))
        self.assertEqual((zero["a"], broken["a"], short["a"]), ("", "", ""))
        self.assertIn("data.csv:7: column y: 'oops'", result.stderr)
        self.assertRegex(self.swarmfit("check", job).stderr, "data.csv:7(.|\n)*bad_row: 1")

    def test_timestamps_keep_their_digits(self):
        table = "t,y\n" + "".join(f"{1_700_000_000 + t},{3 * t + 1}\n" for t in range(9))
        text = "fit: {data: data.csv, formula: a*(t - 1.7e9) + b, "
        (row,) = self.rows("run", self.job(table, text + "parameters: {a: [0, 9], b: [0, 9]}}"))
        self.assert_near(row, a=3, b=1)

    def test_a_product_of_parameters_is_unidentifiable(self):
        job = self.job("x,y\n1,2.1\n2,3.9\n3,6\n", GROWTH_JOB.replace("a*exp(b*x)", "a*b*x"))
        (row,) = self.rows("run", job, "--set", "fit.by=")
        self.assertEqual(row["status"], "unidentifiable")

    def test_an_unknown_column_is_named_with_the_nearest(self):
        job = self.job(GROWTH.replace(",x,", ",time,"), GROWTH_JOB.replace("b*x", "b*tmie"))
        self.assertRegex(self.swarmfit("run", job, code=2).stderr, "job.yaml:3: .*tmie.*time")

    def test_the_data_is_never_an_output(self):
        job = self.job(GROWTH)
        for flag in ("--output", "--trace"):
            self.assertIn("data.csv", self.swarmfit("run", job, flag, "data.csv", code=2).stderr)
        self.assertEqual((self.folder / "data.csv").read_text(), GROWTH)

    def test_the_report_has_the_worst_curves_first(self):
        lines = [f"c{c},{x},{2**x + (x == 1) * c / 20}" for c in range(30) for x in range(4)]
        self.rows("run", self.job("\n".join(["curve,x,y", *lines])), "--report", "r.html")
        page = (self.folder / "r.html").read_text()
        self.assertEqual(re.findall(r"caption>c(\d+):", page), [str(c) for c in range(29, 9, -1)])
        self.assertIn("Convergence", page)

    def test_the_report_of_a_long_curve_is_small_and_keeps_its_outlier(self):
        values = [900 if x == 7777 else math.sin(x) for x in range(20_000)]
        header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (20000,)}"
        start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header
        (self.folder / "a.npy").write_bytes(start + struct.pack("<20000f", *values))
        text = "fit: {data: a.npy, formula: a*x, parameters: {a: [-1, 1]}}\n"
        job = self.write("job.yaml", text + "swarm: {particles: 2, iterations: 2, restarts: 0}")
        self.rows("run", job, "--report", "r.html")
        page = (self.folder / "r.html").read_text()
        self.assertLess(len(page), 80_000)
        self.assertIn(">1000</text>", page)


class Examples(ProgramTest):
    def values(self, name, *columns):
        rows = self.rows("run", ROOT / f"configs/{name}.yaml")
        self.assertLessEqual({row["status"] for row in rows}, {"ok", "at_bound"})
        return [float(row[column]) for row in rows for column in columns]

    def test_they_find_what_their_data_was_made_from(self):
        centres = sorted(self.values("peaks", "centre[0]", "centre[1]", "centre[2]"))
        for found, true, slack in [
            (self.values("vessel", "cost"), [6059.714], 1e-5),
            (self.values("cluster", "cost"), [-44.326801], 1e-7),
            (self.values("portfolio", "cost"), [0.08445412], 1e-4),
            (self.values("decays", "tau"), range(2, 17, 2), 0.05),
            (self.values("oscillation", "hertz", "phase"), [7.3, 1], 0.03),
            (centres, [486, 532, 547], 1e-3),
            (self.values("spots", "width"), [1.2] * 12, 0.2),
        ]:
            for value, expected in zip(found, true, strict=True):
                self.assertAlmostEqual(value / expected, 1, delta=slack)


if __name__ == "__main__":
    unittest.main()
