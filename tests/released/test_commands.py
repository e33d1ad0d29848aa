"""Every released command, flag, exit code, status and JSON key."""

import json
import subprocess
import unittest

from harness import PROGRAM, ProgramTest, read_rows, wait_until
from samples import HERE

JOBS = HERE / "jobs"
INPUTS = HERE / "checkpoints/1"
SETTINGS = ["--device", "reference", "--precision", "float64", "--seed", "5", "--threads", "1"]
SETTINGS += ["--set", "swarm.particles=12", "--set", "swarm.restarts=1"]
FACES = ["pose", INPUTS / "frames.csv", "--model", INPUTS / "model.csv"]


def key_paths(value, path=""):
    """Each key as in `timing.total_ms`. The items of a list share its path."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if not isinstance(value, dict):
        return set()
    below = [key_paths(item, f"{path}{key}.") for key, item in value.items()]
    return {path + key for key in value}.union(*below)


class Commands(ProgramTest):
    def read(self, name):
        return (self.folder / name).read_text()

    def assert_has_settings(self, job):
        stated = [job[key] for key in ("device", "precision", "seed", "threads")]
        self.assertEqual(stated, ["reference", "float64", 5, 1])
        self.assertEqual((job["swarm"]["particles"], job["swarm"]["restarts"]), (12, 1))

    def assert_has_keys(self, result, name):
        released = json.loads((HERE / "json_keys.json").read_text())[name]
        paths = {f"{at}.{key}".lstrip(".") for at, keys in released.items() for key in keys.split()}
        self.assertEqual(paths - key_paths(result), set())

    def test_the_flags_of_run_and_pose(self):
        outputs = ["--trace", "trace.csv", "--report", "report.html", "--checkpoint", "work.ckpt"]
        for command, spelling in [
            (["run", JOBS / "function.yaml"], ["--output", "out.json", "--quiet"]),
            ([*FACES, "--image-size", "640x480"], ["-o", "out.json", "-q"]),
        ]:
            with self.subTest(command[0]):
                done = self.swarmfit(*command, *SETTINGS, *outputs, "--resume", *spelling)
                self.assertEqual(done.stderr, "")
                self.assert_has_settings(json.loads(self.read("out.json"))["job"])
                self.assertRegex(self.read("trace.csv"), r"^iteration,best_cost,elapsed_ms.*\n1,")
                self.assertIn("<svg", self.read("report.html"))
                self.assertTrue((self.folder / "work.ckpt").read_bytes().startswith(b"swarmfit"))
                (self.folder / "work.ckpt").unlink()

    def test_the_flags_of_pose_alone(self):
        rows = self.rows(*FACES, "--image-size", "640x480", "--focal", "610", "--track")
        self.assertEqual((float(rows[0]["focal_px"]), rows[0]["person"]), (610, "ann"))
        rows = self.rows(*FACES, "--image-size", "640x480", "--focal", "[700,900]")
        self.assertTrue(700 <= float(rows[0]["focal_px"]) <= 900)
        rows = self.rows(*FACES, "--camera", JOBS / "camera.yml")
        self.assertEqual(float(rows[0]["focal_px"]), 600)

    def test_the_flags_and_keys_of_bench(self):
        command = [
            "bench",
            JOBS / "face.yaml",
            "--rows",
            "2",
            "--repeats",
            "1",
            "--seconds",
            "0.01",
        ]
        flags = ["--no-sweep", "--cycles", "--report", "bench.html", "--quiet"]
        self.swarmfit(*command, *SETTINGS, *flags, "--output", "bench.json")
        result = json.loads(self.read("bench.json"))
        self.assert_has_settings(result["job"])
        stated = [result[key] for key in ("rows", "repeats", "seconds", "sweep")]
        self.assertEqual(stated, [2, 1, 0.01, None])
        self.assertIn("<html", self.read("bench.html"))
        swept = self.swarmfit(*command, "--device", "cpu", "--threads", "1", "-q", "-o", "-")
        self.assert_has_keys(json.loads(swept.stdout), "bench")

    def test_the_keys_of_json_results(self):
        for job in sorted(JOBS.glob("*.yaml")):
            with self.subTest(job.name):
                self.swarmfit("run", job, "--threads", "1", "--output", "out.json")
                result = json.loads(self.read("out.json"))
                self.assert_has_keys(result, "run")
                self.assert_has_keys(result["job"], job.name)
                columns = list(read_rows(job.with_suffix(".csv").read_text())[0])
                self.assertEqual(list(result["results"][0])[: len(columns)], columns)

    def test_check_init_devices_version_and_help(self):
        checked = self.swarmfit("check", JOBS / "function.yaml", *SETTINGS).stdout
        for line in ("seed: 5", "device: reference", "threads: 1", "  particles: 12"):
            self.assertIn(line, checked.splitlines())
        for kind in ("pose", "minimize", "fit"):
            self.assertIn(f"{kind}:", self.swarmfit("init", kind).stdout)
        self.assertRegex(self.swarmfit("devices").stdout, r"(?ms)^reference .*^cpu .*^cuda")
        self.assertRegex(self.swarmfit("--version").stdout, r"^\d+\.\d+\.\d+")
        for flag in ("--help", "-h"):
            self.assertIn("bench", self.swarmfit(flag).stdout)
            self.assertIn("--resume", self.swarmfit("run", flag).stdout)

    def test_the_statuses(self):
        line = "formula: a*t, by: id, sigma: 0.1, parameters: {a: [0, 5]}"
        table = "id,t,y\nok,1,2\nbad_row,1,x\ntoo_few_points,1,\nat_bound,1,9\n"
        self.write("lines.csv", table + "poor_fit,1,0\npoor_fit,1,4\nunidentifiable,0,0\n")
        rows = self.rows("run", self.write("job.yaml", f"fit: {{data: lines.csv, {line}}}"), code=3)
        self.assertEqual([row["status"] for row in rows], [row["id"] for row in rows])
        self.assertEqual(len(rows), 6)
        for status, keys in [("not_finite", "log(-a)"), ("infeasible", "a, constraints: a >= 3")]:
            job = self.write(
                "job.yaml", f"minimize: {{parameters: {{a: [1, 2]}}, formula: {keys}}}"
            )
            (row,) = self.rows("run", job, "--set", "swarm.restarts=0", code=3)
            self.assertEqual((row["status"], row["cost"]), (status, ""))

    def test_the_reasons_to_stop(self):
        job = "minimize: {function: rastrigin, dimensions: 20}\npolish: false\ndevice: reference\n"
        job = self.write("job.yaml", job + "swarm: {strategy: plain, iterations: 2000000000}")
        for key in (
            "swarm.iterations=5",
            "stop.stall=1",
            "stop.target=1e3",
            "stop.evaluations=500",
            "stop.seconds=0.01",
        ):
            (row,) = self.rows("run", job, "--set", "stop.stall=off", "--set", key)
            self.assertIn(f".{row['stop']}=", key)

        flags = ["--set", "stop.stall=off", "--checkpoint", "work.ckpt", "-q", "-o", "out.csv"]
        process = subprocess.Popen([PROGRAM, "run", job, *flags], cwd=self.folder)
        self.addCleanup(process.kill)
        wait_until((self.folder / "work.ckpt").exists)
        process.terminate()
        self.assertEqual(process.wait(60), 130)
        self.assertEqual(read_rows(self.read("out.partial.csv"))[0]["stop"], "interrupted")

    def test_the_exit_codes_of_failures(self):
        job = JOBS / "function.yaml"
        self.assertIn("GPU", self.swarmfit("run", job, "--device", "cuda:999", code=1).stderr)
        self.assertIn("seed", self.swarmfit("run", job, "--seed", "many", code=2).stderr)


if __name__ == "__main__":
    unittest.main()
