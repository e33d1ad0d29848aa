import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, MPIRUN, PROGRAM, ROOT, ProgramTest, wait_until
from long_jobs import JOBS, write_jobs

HAS_MPI = (BUILD / "libswarmfit_mpi.so").exists() and shutil.which("mpirun")
FACES = ROOT / "configs/faces.yaml"


@unittest.skipUnless(HAS_MPI, "built without MPI")
class Ranks(ProgramTest):
    def start(self, ranks, *arguments):
        command = [*MPIRUN, "-n", str(ranks), PROGRAM, "run", *arguments]
        return subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)

    def mpirun(self, ranks, *arguments, code=0):
        with self.start(ranks, *arguments) as process:
            errors = process.communicate(timeout=300)[1]
        self.assertEqual(process.returncode, code, errors)
        return errors

    def assert_same(self, first, second):
        self.assertEqual((self.folder / first).read_bytes(), (self.folder / second).read_bytes())

    def test_one_two_and_three_give_the_same_bytes(self):
        write_jobs(self.folder)
        for name in JOBS:
            with self.subTest(name):
                for ranks in (1, 2, 3):
                    self.mpirun(ranks, f"{name}.yaml", "--output", f"{ranks}.csv")
                    self.assert_same("1.csv", f"{ranks}.csv")

    def test_a_failed_rank_ends_the_job_and_it_is_resumed(self):
        write_jobs(self.folder)
        # Long enough that the rank still has work when the first save shows.
        job = ["curves.yaml", "--set", "swarm.iterations=2500", "--checkpoint", "work.ckpt"]
        self.swarmfit("run", *job[:3], "--output", "alone.csv")
        with self.start(3, *job, "--output", "out.csv") as process:
            path = self.folder / "work.ckpt"
            wait_until(lambda: path.exists() and path.stat().st_size > 2000)
            ranks = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            os.kill(int(ranks[-1]), signal.SIGKILL)
            errors = process.communicate(timeout=60)[1]
        self.assertNotEqual(process.returncode, 0)
        self.assertRegex(errors, "rank 2.*signal 9")
        self.assertFalse((self.folder / "out.csv").exists())
        self.mpirun(2, *job, "--resume", "--output", "out.csv")
        self.assert_same("alone.csv", "out.csv")

    def test_wrong_input_is_told_once(self):
        errors = self.mpirun(3, FACES, "--set", "swarm.particels=3", code=2)
        self.assertEqual(errors.count("did you mean"), 1)

    def test_ranks_with_different_jobs_are_refused(self):
        other = [":", "-n", "1", PROGRAM, "run", FACES, "--seed", "5"]
        self.assertIn("rank 1: rank 0 runs another job", self.mpirun(1, FACES, *other, code=2))


class Alone(ProgramTest):
    def test_a_plain_run_loads_nothing_of_mpi(self):
        loading = os.environ | {"LD_DEBUG": "files"}
        done = subprocess.run([PROGRAM, "run", FACES], env=loading, capture_output=True, text=True)
        self.assertIn("libyaml-cpp", done.stderr)
        self.assertNotIn("libmpi", done.stderr)

    def test_under_another_launcher_the_first_process_warns(self):
        for size, rank in ("PMI_SIZE", "PMI_RANK"), ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"):
            for number in "0", "1":
                launched = os.environ | {size: "4", rank: number}
                done = subprocess.run([PROGRAM, "run", FACES], env=launched, capture_output=True)
                self.assertEqual(done.returncode, 0)
                self.assertEqual(b"each solves its whole job" in done.stderr, number == "0")

    def test_without_its_module_it_refuses_to_be_a_rank(self):
        program = shutil.copy(PROGRAM, self.folder)
        as_rank = os.environ | {"OMPI_COMM_WORLD_SIZE": "2"}
        done = subprocess.run([program, "run", FACES], env=as_rank, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot run under mpirun", done.stderr)


if __name__ == "__main__":
    unittest.main()
