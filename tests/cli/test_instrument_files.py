import json
import math
import unittest
from pathlib import Path

from harness import ProgramTest, read_rows

TIMES = range(12)
DECAY = {"formula": "a*exp(-t/tau)", "y": "counts", "parameters": {"a": [0, 9], "tau": [0.1, 9e3]}}


def count(t, tau=4):
    return f"{3 * math.exp(-t / tau):.9f}"


def table(tau=4, separator=","):
    return f"t{separator}counts\n" + "".join(f"{t}{separator}{count(t, tau)}\n" for t in TIMES)


class InstrumentFiles(ProgramTest):
    def fit(self, text, code=0, **keys):
        (self.folder / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        job = {"fit": {"data": "data.csv", **DECAY, **keys}}
        self.write("job.yaml", json.dumps(job, ensure_ascii=False))
        result = self.swarmfit("run", "job.yaml", "--output", "-", code=code)
        self.messages = result.stderr
        return read_rows(result.stdout)

    def expect(self, rows, *taus):
        self.assertEqual([round(float(row["tau"]), 4) for row in rows], list(taus), self.messages)

    def test_a_footer_is_skipped_with_a_note(self):
        self.expect(self.fit(table() + "\nEnd of run\nOperator: none, 3 warnings\n"), 4)
        self.assertRegex(self.messages, "skipped.*15")

    def test_a_last_row_of_totals_is_left_out(self):
        rows = "".join(f"well {t},{t},{count(t)}\n" for t in TIMES)
        self.expect(self.fit(f"name,t,counts\n{rows}Total,66,12.9\n"), 4)
        self.assertRegex(self.messages, "skipped.*14")

    def test_a_broken_row_among_good_ones_is_not_skipped(self):
        rows = self.fit(table().replace(count(5), "oops"), code=3)
        self.assertEqual(rows[0]["status"], "bad_row")

    def test_a_long_preamble(self):
        self.expect(self.fit("".join(f"setting {i},{i}\n" for i in range(300)) + table()), 4)

    def test_a_header_that_is_wider_than_its_rows(self):
        self.expect(self.fit(table().replace("counts", "counts,Start,Increment")), 4)

    def test_a_table_from_r_has_row_names(self):
        rows = "".join(f'"{t + 1}" {t} {count(t)}\n' for t in TIMES)
        self.expect(self.fit(f'"t" "counts"\n{rows}'), 4)

    def test_a_repeated_header_makes_blocks(self):
        self.expect(self.fit(table(4) + table(7), by="block"), 4, 7)
        self.fit(table(4) + table(7))
        self.assertIn("add block to fit.by", self.messages)

    def test_a_curve_in_each_column(self):
        rows = "".join(f"{t},{count(t, 2)},{count(t, 5)}\n" for t in TIMES)
        fitted = self.fit(f"t,A1,A2\n{rows}", layout="columns", y=None)
        self.expect(fitted, 2, 5)
        self.assertEqual([row["id"] for row in fitted], ["A1", "A2"])

    def test_a_curve_in_each_row(self):
        lines = [["well", *map(str, TIMES)]]
        lines += [[f"w{tau}", *(count(t, tau) for t in TIMES)] for tau in (2, 5)]
        text = "".join(",".join(line) + "\n" for line in lines)
        fitted = self.fit(text, layout="rows", by="well", y=None)
        self.expect(fitted, 2, 5)
        self.assertEqual([row["id"] for row in fitted], ["w2", "w5"])

    def test_fortran_exponents_and_windows_gaps(self):
        rows = "".join(f"{t}.0D+00,{count(t)}D0\n" for t in TIMES)
        self.expect(self.fit(f"t,counts\n{rows}"), 4)
        self.expect(self.fit(table().replace(count(5), "-1.#IND").replace(count(6), "1.#QNAN")), 4)

    def test_clock_times_and_dates_are_seconds(self):
        for day in ("", "2024-05-17T"):
            rows = "".join(f"{day}00:{t:02}:00,{count(t)}\n" for t in TIMES)
            self.expect(self.fit(f"t,counts\n{rows}"), 240)

    def test_a_word_for_a_gap_needs_the_key_missing(self):
        text = table().replace(count(5), "BLQ")
        self.fit(text, code=3)
        self.assertIn("missing", self.messages)
        self.expect(self.fit(text, missing=["BLQ"]), 4)

    def test_another_encoding_matters_only_in_a_name_that_is_used(self):
        self.expect(self.fit(("in °C\n" + table()).encode("latin1")), 4)
        text = table().replace("counts", "größe").encode("latin1")
        self.fit(text, code=2, y="größe")
        self.assertIn("encoding", self.messages)
        self.expect(self.fit(text, y="größe", encoding="latin1"), 4)

    def test_points_that_may_group_thousands_are_refused(self):
        self.fit("t;counts\n1;300\n2;600\n3;900\n4;1.200\n5;1.500\n", code=2)
        self.assertIn("ambiguous", self.messages)

    def test_a_sigma_of_zero_names_its_line_and_the_poisson_loss(self):
        self.fit(table().replace(count(5), "0"), code=3, sigma="sqrt(counts)")
        self.assertRegex(self.messages, r"7.*loss: poisson")

    def test_a_column_that_hides_a_constant(self):
        rows = "".join(f"{t},{count(t)},2\n" for t in TIMES)
        self.fit(f"t,counts,e\n{rows}", formula="a*e^(-t/tau)")
        self.assertIn("constant", self.messages)

    def test_yaml_merges_and_no_break_spaces(self):
        job = "minimize:\n  formula: a + b\n  parameters:\n    a: &r {min: 1, max: 2}\n"
        rows = self.rows("run", self.write("job.yaml", job + "    b: {<<: *r, min: -1}\n"))
        self.assertEqual(float(rows[0]["cost"]), 0)
        spaced = self.write("job.yaml", (job + "    b: *r\n").replace("  ", "\u00a0\u00a0"))
        self.assertEqual(float(self.rows("run", spaced)[0]["cost"]), 2)

    @unittest.skipUnless(Path("/dev/full").exists(), "there is no /dev/full")
    def test_a_full_disk_under_the_trace_keeps_the_result(self):
        self.write("job.yaml", "minimize: {formula: (x - 1)^2, parameters: {x: [-5, 5]}}")
        self.swarmfit("run", "job.yaml", "--trace", "/dev/full", "--output", "best.csv", code=1)
        self.assertEqual(read_rows((self.folder / "best.csv").read_text())[0]["status"], "ok")


if __name__ == "__main__":
    unittest.main()
