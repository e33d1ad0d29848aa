"""The command resumes the checkpoints of every release. Those of functions: test_python.py."""

import unittest

from harness import read_rows
from samples import HERE, SampleTest, samples


class Checkpoints(SampleTest):
    def resume(self, sample, *flags):
        has_unsolved_rows = any(row["cost"] == "" for row in sample["rows"])
        flags = ["--checkpoint", "work.ckpt", "--resume", "--threads", "1", *flags]
        return self.rows("run", sample["job"], *flags, code=3 if has_unsolved_rows else 0)

    def iterations_of_resuming(self, sample):
        self.copy(sample)
        self.resume(sample, "--trace", "trace.csv")
        return len(read_rows((self.folder / "trace.csv").read_text()))

    def chosen(self, condition):
        chosen = [sample for sample in samples(".yaml") if condition(sample)]
        self.assertGreater(len(chosen), 2)
        return chosen

    def test_the_manifests_list_every_file(self):
        listed = [sample["file"] for suffix in (".yaml", ".json") for sample in samples(suffix)]
        self.assertCountEqual(listed, HERE.glob("checkpoints/*/*.ckpt"))

    def test_every_released_format_opens(self):
        for sample in self.chosen(lambda _: True):
            with self.subTest(sample["file"].name):
                self.copy(sample)
                rows = self.resume(sample)
                self.assert_promise_is_kept(rows, sample)
                if sample["promise"] != "late":
                    self.assertEqual(self.resume(sample), rows, "from the file that it left")

    def test_a_finished_job_does_not_search_again(self):
        # A clip's checkpoint does not hold the fits from which each person's identity comes.
        for sample in self.chosen(
            lambda s: s["stage"] == "finished" and "person" not in s["rows"][0]
        ):
            with self.subTest(sample["file"].name):
                self.assertEqual(self.iterations_of_resuming(sample), 0)

    def test_a_plain_swarm_flies_only_the_rest_of_its_iterations(self):
        for sample in self.chosen(lambda s: "iterations_left" in s):
            with self.subTest(sample["file"].name):
                self.assertEqual(self.iterations_of_resuming(sample), sample["iterations_left"])

    def test_a_search_in_flight_counts_when_no_time_is_left(self):
        for sample in self.chosen(lambda s: s["promise"] == "late"):
            with self.subTest(sample["file"].name):
                self.copy(sample)
                self.assert_nothing_is_lost(self.resume(sample), sample)


if __name__ == "__main__":
    unittest.main()
