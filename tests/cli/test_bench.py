"""`swarmfit bench` as a user runs it. Nothing here depends on how long anything takes."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SWARMFIT_BUILD", ROOT / "build")).resolve() / "swarmfit"
FACES = ROOT / "configs" / "faces.yaml"
WITHOUT_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
QUICK = ["--repeats", "2", "--threads", "2"]
SMALL_JOB = """\
maximize: {function: sphere, dimensions: 5}
swarm: {strategy: plain, particles: 20, iterations: 30}
"""


def bench(*arguments):
    command = [BINARY, "bench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=WITHOUT_GPU, check=False)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.job = cls.folder / "<script>&amp;.yaml"
        cls.job.write_text(SMALL_JOB)

    def findings(self, *arguments):
        result = bench(*arguments, *QUICK, "--output", "-")
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)


class EveryDevice(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        output, report = cls.folder / "bench.json", cls.folder / "bench.html"
        flags = ["--seconds", 60, "--no-sweep", "--cycles", "--quiet"]
        cls.result = bench(cls.job, *QUICK, *flags, "--output", output, "--report", report)
        assert cls.result.returncode == 0, cls.result.stderr
        cls.found = json.loads(output.read_text())
        cls.devices = {device["name"]: device for device in cls.found["devices"]}
        cls.page = Page(report.read_text())

    def test_all_pass_their_checks(self):
        self.assertEqual(list(self.devices), ["reference", "cpu-1", "cpu"])
        self.assertEqual(self.found["failures"], [])
        for device in self.devices.values():
            self.assertLess(device["check"]["step_error"], 1e-11)
            self.assertGreaterEqual(device["check"]["median_cost"], self.found["cost_limit"])

    def test_it_times_the_answer_that_run_gives(self):
        output = self.folder / "run.json"
        command = [BINARY, "run", self.job, "--device", "reference", "--quiet", "--output", output]
        subprocess.run(command, check=True)
        cost = json.loads(output.read_text())["results"][0]["cost"]
        self.assertEqual(self.devices["reference"]["warm"]["median_cost"], cost)

    def test_equal_work_is_equal(self):
        for device in self.devices.values():
            work = device["equal_work"]
            self.assertEqual(work["ran"], {"rows": 1, "particles": 20, "iterations": 30})
            self.assertEqual(work["iterations"], 30)
            self.assertFalse(work["scaled"])

    def test_every_device_reaches_the_target(self):
        for device in self.devices.values():
            self.assertEqual(device["same_quality"]["reached"], 1)
            self.assertGreaterEqual(device["same_quality"]["median_cost"], self.found["target"])

    def test_ratios_follow_from_the_times(self):
        reference, cpu = self.devices["reference"], self.devices["cpu"]
        speed_up = reference["warm"]["total_ms"] / cpu["warm"]["total_ms"]
        self.assertAlmostEqual(cpu["warm"]["over_reference"], speed_up)
        self.assertEqual(cpu["warm"]["over_cpu"], 1)
        traffic = 31 * 20 * 5 * 40 / (cpu["equal_work"]["search_ms"] / 1e3)
        bandwidth = max(cpu["limits"][f"{loop}_bytes_per_second"] for loop in ("add", "copy"))
        self.assertAlmostEqual(cpu["throughput"]["bandwidth_share"], traffic / bandwidth)

    def test_the_table_says_what_was_not_measured(self):
        for words in ("No GPU is usable", "is an estimate", "Only a GPU counts cycles"):
            self.assertIn(words, self.result.stdout)
        self.assertIsNone(self.found["sweep"])
        self.assertEqual(self.result.stderr, "")

    def test_the_report_stands_alone_and_names_stay_text(self):
        self.assertIn("svg", self.page.tags)
        self.assertNotIn("script", self.page.tags)
        self.assertFalse(self.page.attributes & {"src", "href"})
        self.assertIn(self.job.name, self.page.text)


class LargeJobs(InFolder):
    def test_a_large_batch_is_scaled_and_swept(self):
        found = self.findings(FACES, "--device", "cpu", "--rows", 10**8, "--seconds", 0.02)
        self.assertEqual([device["name"] for device in found["devices"]], ["cpu-1", "cpu"])
        warm = found["devices"][1]["warm"]
        self.assertTrue(warm["scaled"])
        self.assertEqual(warm["whole"]["rows"], 10**8)
        self.assertLess(warm["share"], 1)
        self.assertIsNone(warm["over_reference"])
        sizes = [point["size"] for point in found["sweep"]["points"]]
        self.assertEqual(sizes, [4**i for i in range(len(sizes))])
        self.assertEqual({point["auto"] for point in found["sweep"]["points"]}, {"cpu"})
        self.assertIsNone(found["sweep"]["gpu_wins_from"])

    def test_formulas_and_fits_are_verified_and_timed(self):
        for name in ("minimize", "spots"):
            found = self.findings(ROOT / "configs" / f"{name}.yaml", "--seconds", 0.05)
            self.assertEqual(found["failures"], [])
            self.assertEqual(len(found["devices"]), 3)

    def test_a_long_search_is_marked_as_scaled(self):
        endless = ["--set", "swarm.iterations=1000000000", "--set", "stop.stall=off"]
        result = bench(self.job, *QUICK, *endless, "--device", "reference", "--seconds", 0.01)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("* reference is scaled up from", result.stdout)

    def test_an_interrupt_leaves_a_partial_file(self):
        output = self.folder / "stopped.json"
        flags = ["--rows", "100000000", "--seconds", "3600", "--output", output]
        with subprocess.Popen(
            [BINARY, "bench", FACES, *flags],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=WITHOUT_GPU,
        ) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), 130)
        self.assertFalse(output.exists())
        self.assertTrue(json.loads(output.with_suffix(".partial.json").read_text())["interrupted"])


class Refusals(InFolder):
    def test_a_device_that_fails_is_not_timed(self):
        result = bench(self.job, "--device", "cuda", "--output", "-", "--quiet")
        self.assertEqual(result.returncode, 1)
        self.assertIn("no GPU is usable", result.stderr)
        found = json.loads(result.stdout)
        self.assertEqual(found["devices"], [])
        self.assertEqual([failure["name"] for failure in found["failures"]], ["cuda:0"])

    def test_wrong_flags(self):
        for flags, words in (
            (["--rows", 10], "swarm.particles"),
            (["--repeats", 0], "--repeats"),
            (["--seconds", "nan"], "--seconds"),
            (["--output", self.folder / "times.csv"], ".json"),
            (["--report", self.folder / "missing" / "times.html"], "times.html"),
        ):
            with self.subTest(flags[0]):
                result = bench(self.job, *flags)
                self.assertEqual(result.returncode, 2)
                self.assertIn(words, result.stderr)

    def test_no_face_can_be_solved(self):
        landmarks = self.folder / "empty.csv"
        header = ",".join(f"x{i},y{i}" for i in range(5))
        landmarks.write_text(f"id,{header}\na,100,100{',' * 8}\n")
        result = bench(FACES, "--set", f"pose.landmarks={landmarks}")
        self.assertEqual(result.returncode, 2)
        self.assertIn("no face to time", result.stderr)


if __name__ == "__main__":
    unittest.main()
