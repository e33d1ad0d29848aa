import html
import json
import os
import pty
import re
import select
import signal
import subprocess
import time
import unittest

from harness import BUILD, PROGRAM, ROOT, ProgramTest, has_gpu, read_rows

FACES = ROOT / "data/faces.csv"
CAMERA = ["--image-size", "640x480", "--focal", "600"]
ENDLESS = """minimize: {function: rastrigin, dimensions: 20}
device: cpu
swarm: {iterations: 2000000000}
stop: {stall: off}
"""


class Examples(ProgramTest):
    def test_every_job_in_configs_runs(self):
        jobs = sorted((ROOT / "configs").glob("*.yaml"))
        self.assertIn("classic.yaml", [job.name for job in jobs])
        for job in jobs:
            with self.subTest(job.name):
                self.assertIn("search", self.swarmfit("run", job).stdout)

    def test_the_classic_job_meets_its_landmarks(self):
        for device in ("reference", "cpu"):
            (row,) = self.rows("run", ROOT / "configs/classic.yaml", "--device", device)
            self.assertLess(float(row["rms_px"]), 1)
            self.assertEqual(float(row["tz_mm"]), 1000)

    def test_init_prints_jobs_that_run_as_they_are(self):
        for kind in ("pose", "minimize", "fit"):
            job = self.write("job.yaml", self.swarmfit("init", kind).stdout)
            self.assertEqual({row["status"] for row in self.rows("run", job)}, {"ok"})

    def test_check_prints_a_job_with_the_same_result(self):
        for name in ("faces", "classic", "minimize", "fit", "spots"):
            job = ROOT / f"configs/{name}.yaml"
            full = self.write("full.yaml", self.swarmfit("check", job).stdout)
            self.assertEqual(self.rows("run", full), self.rows("run", job))

    def test_the_data_folder_is_what_its_generators_write(self):
        for script in ("make_face.py", "make_curves.py", "make_assets.py"):
            subprocess.run(["python3", ROOT / "data" / script, self.folder], check=True)
        subprocess.run([BUILD / "src/make_examples", ROOT / "data", self.folder], check=True)
        for stored in [*ROOT.glob("data/*.csv"), *ROOT.glob("data/*.npy")]:
            self.assertEqual((self.folder / stored.name).read_bytes(), stored.read_bytes())


class Outputs(ProgramTest):
    def test_pose_columns_and_json_agree(self):
        rows = self.rows("pose", FACES, *CAMERA)
        self.assertEqual(
            ",".join(list(rows[0])[:19]),
            "id,status,yaw_deg,pitch_deg,roll_deg,tx_mm,ty_mm,tz_mm,rvec_x,rvec_y,rvec_z,"
            "focal_px,cost,rms_px,points,yaw_sd_deg,pitch_sd_deg,roll_sd_deg,shape_jaw_open",
        )
        self.swarmfit("pose", FACES, *CAMERA, "--output", "out.json")
        result = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(set(result), {"results", "timing", "job", "device", "version"})
        self.assertEqual(
            [face["yaw_deg"] for face in result["results"]], [float(r["yaw_deg"]) for r in rows]
        )
        self.assertEqual((result["job"]["seed"], result["job"]["precision"]), (1, "float32"))
        self.assertTrue(result["device"].startswith("cpu"))

    def test_trace_has_a_row_for_each_iteration(self):
        job = ROOT / "configs/classic.yaml"
        (row,) = self.rows("run", job, "--set", "swarm.iterations=30", "--trace", "trace.csv")
        trace = read_rows((self.folder / "trace.csv").read_text())
        self.assertEqual([int(step["iteration"]) for step in trace], list(range(1, 31)))
        self.assertAlmostEqual(float(trace[-1]["best_cost"]) / float(row["cost"]), 1)

    def test_a_broken_row_leaves_the_others_solved(self):
        lines = FACES.read_text().splitlines()
        lines[2] = lines[2].replace(",", ",oops", 1)
        rows = self.rows("pose", self.write("faces.csv", "\n".join(lines)), *CAMERA, code=3)
        self.assertEqual([row["status"] for row in rows], ["ok", "bad_row"] + ["ok"] * 6)
        self.assertEqual(rows[1]["yaw_deg"], "")

    def test_the_report_stays_small_and_shows_the_worst_face_first_as_text(self):
        header, *lines = FACES.read_text().splitlines()
        cells = lines[0].split(",")
        worst = ",".join(["<b>odd</b>", *cells[69:], *cells[1:69]])
        sizes = []
        for copies in (130, 260):
            faces = self.write("faces.csv", "\n".join([header, *lines * copies, worst]))
            self.rows("pose", faces, *CAMERA, "--report", "report.html")
            page = (self.folder / "report.html").read_text()
            sizes.append(len(page))
        captions = re.findall("<figcaption>([^:<]*)", page)
        self.assertEqual(html.unescape(captions[0]), "<b>odd</b>")
        self.assertNotIn("<b>", page)
        self.assertIn("Convergence", page)
        self.assertLess(sizes[1], 1.05 * sizes[0])

    def test_the_default_focal_length_is_stated(self):
        self.assertIn("554 px", self.swarmfit("pose", FACES, "--image-size", "640x480").stderr)


class Refusals(ProgramTest):
    def test_wrong_input_is_exit_2_and_names_the_cause(self):
        faces = self.write("faces.csv", FACES.read_text())
        typo = self.write("typo.yaml", "minimize: {function: sphere}\nswarm:\n  particels: 4\n")
        seven = self.write("seven.csv", ",".join(map(str, range(100, 114))))
        for arguments, cause in [
            (["run", typo], "typo.yaml:3"),
            (["run", "absent.yaml"], "absent.yaml"),
            (["pose", faces], "--image-size"),
            (["pose", faces, "--image-size", "640"], "WIDTHxHEIGHT"),
            (["pose", faces, "--image-size", "640x480", "--focal", "4.2"], "millimetres"),
            (["pose", seven, *CAMERA], "7 landmarks"),
            (["pose", faces, *CAMERA, "--set", "pose.shape=99"], "pose.shape"),
            (["pose", faces, *CAMERA, "--output", faces], faces),
            (["pose", faces, *CAMERA, "--output", "no/such.csv"], "no/such.csv"),
            (["pose", faces, *CAMERA, "--output", "a.csv", "--trace", "./a.csv"], "share"),
            (["pose", faces, "--fokal", "1"], "--fokal"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.swarmfit(*arguments, code=2).stderr)
        self.assertEqual((self.folder / faces).read_text(), FACES.read_text())

    def test_a_missing_gpu_is_one_sentence(self):
        device = "cuda:999" if has_gpu() else "cuda"
        result = self.swarmfit("pose", FACES, *CAMERA, "--device", device, "-o", "a.csv", code=1)
        self.assertEqual(len(result.stderr.splitlines()), 1)
        self.assertIn("GPU", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])


class Interrupts(ProgramTest):
    def interrupt(self, *arguments):
        """Sends Ctrl-C once the progress bar shows on a terminal."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, stderr=terminal)
        self.addCleanup(process.kill)
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 120
        while b"%" not in shown and time.monotonic() < deadline:
            if select.select([screen], [], [], 1)[0]:
                shown += os.read(screen, 4096)
        self.assertIn(b"%", shown)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 130)

    def test_one_problem_writes_its_best_so_far_beside_an_older_result(self):
        self.write("out.csv", "older")
        self.interrupt("run", self.write("job.yaml", ENDLESS), "--output", "out.csv")
        (row,) = read_rows((self.folder / "out.partial.csv").read_text())
        self.assertEqual(row["stop"], "interrupted")
        self.assertGreater(int(row["iterations"]), 0)
        self.assertEqual((self.folder / "out.csv").read_text(), "older")

    def test_a_batch_writes_only_finished_rows(self):
        header, *lines = FACES.read_text().splitlines()
        arguments = ["pose", self.write("many.csv", "\n".join([header, *lines * 2000])), *CAMERA]
        arguments += ["--device", "reference", "--set", "swarm.iterations=100"]
        self.interrupt(*arguments, "--output", "out.csv")
        rows = read_rows((self.folder / "out.partial.csv").read_text())
        self.assertLess(len(rows), 16000)
        self.assertLessEqual({row["status"] for row in rows}, {"ok"})


if __name__ == "__main__":
    unittest.main()
