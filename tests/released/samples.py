"""The released checkpoints, and what resuming one must give. README.md explains the manifest."""

import json
import math
import shutil
from pathlib import Path

from harness import ProgramTest, read_rows

HERE = Path(__file__).resolve().parent
EFFORT = ("evaluations", "searches", "agreeing")


def samples(job_suffix):
    for manifest in sorted(HERE.glob("checkpoints/*/manifest.json")):
        for name, sample in json.loads(manifest.read_text()).items():
            job = manifest.parent / sample["job"]
            if job.suffix == job_suffix:
                rows = read_rows(job.with_suffix(".csv").read_text())
                yield sample | {"file": manifest.parent / name, "job": job, "rows": rows}


def number(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


class SampleTest(ProgramTest):
    def copy(self, sample):
        """Resuming writes to a checkpoint."""
        return shutil.copy(sample["file"], self.folder / "work.ckpt")

    def assert_same(self, row, released):
        """Later releases may add columns."""
        self.assertEqual(
            {name: number(row[name]) for name in released},
            {name: number(cell) for name, cell in released.items()},
        )

    def assert_close(self, row, released, tolerance):
        for name in released.keys() - EFFORT:
            got, wanted = number(row[name]), number(released[name])
            if isinstance(wanted, float):
                delta = tolerance * max(1, abs(wanted) / 10)
                self.assertAlmostEqual(got, wanted, delta=delta, msg=name)
            else:
                self.assertEqual(got, wanted, name)

    def assert_no_worse(self, row, cost, sign=1):
        """The slack is for a cost that was saved in float32, or is computed in another order."""
        self.assertLessEqual(sign * float(row["cost"]), sign * cost + 1e-5 * abs(cost) + 1e-12)

    def assert_nothing_is_lost(self, rows, sample):
        for point in sample.get("best", {}).values():
            self.assert_no_worse(rows[0], point["cost"], -1 if sample.get("maximize") else 1)
        for name, count in sample.get("counts", {}).items():
            self.assertGreaterEqual(int(rows[0][name]), count, name)
        for place in sample.get("finished_rows", []):
            self.assert_same(rows[place], sample["rows"][place])
        for place, held in sample.get("open_rows", {}).items():
            row = rows[int(place)]
            self.assert_no_worse(row, held["cost"])
            for name in held.keys() & EFFORT:
                self.assertGreaterEqual(int(row[name]), held[name], name)

    def assert_promise_is_kept(self, rows, sample):
        promise = sample["promise"]
        for row, released in zip(rows, sample["rows"], strict=True):
            if promise == "same":
                self.assert_same(row, released)
            elif promise == "close":
                self.assert_close(row, released, sample["tolerance"])
            else:
                self.assertIn(row["status"], ("ok", "at_bound"))
                self.assertLessEqual(int(row["evaluations"]), sample.get("budget", math.inf))
        if promise == "late":
            self.assert_no_worse(rows[0], float(sample["rows"][0]["cost"]))
        else:
            self.assert_nothing_is_lost(rows, sample)
