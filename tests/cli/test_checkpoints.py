import random
import resource
import shutil
import signal
import subprocess
import time
import unittest

from harness import PROGRAM, ROOT, ProgramTest, read_rows, wait_until
from long_jobs import JOBS, write_jobs

SAVING = ["--checkpoint", "work.ckpt", "--output", "out.csv"]
ENDLESS = """minimize: {function: rastrigin, dimensions: 20}
swarm: {strategy: plain, iterations: 2000000000}
stop: {stall: off}
"""


class CheckpointTest(ProgramTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def start(self, *arguments):
        process = subprocess.Popen([PROGRAM, "run", *arguments, "--quiet"], cwd=self.folder)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def start_and_save(self, job):
        process = self.start(job, *SAVING)
        path = self.folder / "work.ckpt"
        wait_until(lambda: path.exists() and path.stat().st_size > 2000)
        return process

    def finished_faces(self):
        shutil.copy(ROOT / "data/faces.csv", self.folder)
        self.write("job.yaml", "pose: {landmarks: faces.csv, camera: {width: 640, height: 480}}")
        self.swarmfit("run", "job.yaml", *SAVING)
        return self.read("work.ckpt")

    def assert_refused(self, cause, *arguments):
        before = self.read("work.ckpt"), self.read("out.csv")
        error = self.swarmfit("run", "job.yaml", *SAVING, "--resume", *arguments, code=2).stderr
        self.assertRegex(error, f"work.ckpt.*{cause}")
        self.assertEqual((self.read("work.ckpt"), self.read("out.csv")), before)


class Kills(CheckpointTest):
    def test_each_is_resumed_to_the_same_bytes(self):
        write_jobs(self.folder)
        draws = random.Random(1)
        for name in JOBS:
            began = time.monotonic()
            self.swarmfit("run", f"{name}.yaml", "--output", "unbroken.csv")
            seconds = time.monotonic() - began
            for trial in range(3):
                with self.subTest(name, trial=trial):
                    (self.folder / "work.ckpt").unlink(missing_ok=True)
                    process = self.start(f"{name}.yaml", *SAVING)
                    time.sleep(draws.uniform(0, seconds))
                    process.kill()
                    process.wait()
                    threads = ["--threads", "1"] if trial == 2 else []
                    self.swarmfit("run", f"{name}.yaml", *SAVING, "--resume", *threads)
                    self.assertEqual(self.read("out.csv"), self.read("unbroken.csv"))
                    self.assertEqual(list(self.folder.glob(".*")), [])

    def test_a_full_disk_harms_no_earlier_file(self):
        write_jobs(self.folder)
        self.swarmfit("run", "faces.yaml", "--output", "unbroken.csv")
        self.write("out.csv", "earlier")
        for limit, output in ((10, "out.csv"), (1 << 20, "out.csv"), (3 << 19, "/dev/null")):
            failed = subprocess.run(
                [PROGRAM, "run", "faces.yaml", *SAVING[:2], "--resume", "--output", output],
                cwd=self.folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda n=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)),
            )
            self.assertEqual(failed.returncode, 1, failed.stderr)
            self.assertIn("cannot write", failed.stderr)
            self.assertEqual(self.read("out.csv"), b"earlier")
            self.assertEqual(list(self.folder.glob(".*")), [])
        self.swarmfit("run", "faces.yaml", *SAVING, "--resume")
        self.assertEqual(self.read("out.csv"), self.read("unbroken.csv"))


class Refusals(CheckpointTest):
    def test_any_damage(self):
        whole = self.finished_faces()
        damaged = [b"", whole[:30], whole[:64], whole[:-1], whole + b"x", b"id,x\n1,2\n"]
        for place in [*range(0, 96, 5), len(whole) // 2, len(whole) - 1]:
            damaged.append(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        for content in damaged:
            (self.folder / "work.ckpt").write_bytes(content)
            self.assert_refused("damaged")

    def test_another_job_or_input(self):
        self.finished_faces()
        self.assert_refused("another job: it does not have seed: 2", "--seed", "2")
        self.assert_refused("it has pose.camera.width: 640", "--set", "pose.camera.width=641")
        self.assert_refused("it has device: cpu", "--device", "reference")
        self.assert_refused("it has precision: float32", "--precision", "float64")
        self.write("faces.csv", self.read("faces.csv").decode().replace("7", "8", 20))
        self.assert_refused("faces.csv is different")

    def test_work_is_neither_shared_nor_overwritten(self):
        self.write("job.yaml", ENDLESS)
        process = self.start_and_save("job.yaml")
        process.send_signal(signal.SIGSTOP)
        self.assertRegex(
            self.swarmfit("run", "job.yaml", *SAVING, code=2).stderr, "another run|unf"
        )
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), 130)
        saved = self.read("work.ckpt")
        self.assertIn("unfinished", self.swarmfit("run", "job.yaml", *SAVING, code=2).stderr)
        self.assertEqual(self.read("work.ckpt"), saved)

    def test_wrong_names(self):
        self.finished_faces()
        for name, cause in [
            ("faces.csv", "not a swarmfit checkpoint"),
            ("out.csv", "cannot share"),
            ("nowhere/work.ckpt", "cannot write"),
            ("-", "must be a file"),
        ]:
            failed = self.swarmfit("run", "job.yaml", "-o", "out.csv", "--checkpoint", name, code=2)
            self.assertIn(cause, failed.stderr)
        self.assertIn("--checkpoint", self.swarmfit("run", "job.yaml", "--resume", code=2).stderr)


class Resuming(CheckpointTest):
    def test_a_moved_job_gives_its_rows_and_their_report(self):
        self.finished_faces()
        (self.folder / "moved").mkdir()
        for name in ("job.yaml", "faces.csv"):
            (self.folder / name).rename(self.folder / "moved" / name)
        flags = ["--checkpoint", "work.ckpt", "--resume", "--report", "report.html"]
        rows = self.rows("run", "moved/job.yaml", *flags)
        self.assertEqual(rows, read_rows(self.read("out.csv").decode()))
        self.assertEqual(self.read("report.html").count(b"<figure"), len(rows) + 1)  # and a chart

    def test_a_long_polish_heeds_an_interrupt(self):
        formula = "sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)"
        vector = "x: {min: -5, max: 5, size: 20000}"
        job = f"minimize:\n  formula: {formula}\n  parameters:\n    {vector}\n"
        flags = ["--set", "swarm={iterations: 1, particles: 2}", "--trace", "trace.csv"]
        process = self.start(self.write("job.yaml", job), *SAVING, *flags)
        wait_until(lambda: (self.folder / "work.ckpt").exists())
        time.sleep(0.5)
        process.terminate()
        self.assertEqual(process.wait(timeout=30), 130)
        (row,) = read_rows(self.read("out.partial.csv").decode())
        self.assertLess(int(row["evaluations"]), 100_000, "of the 400,000 that it would take")


if __name__ == "__main__":
    unittest.main()
