"""A program after -- as a black box."""

import json
import os
import shutil
import signal
import subprocess
import sys
import unittest

from harness import BUILD, MPIRUN, PROGRAM, ProgramTest, has_ended, read_rows, wait_until

BOWL = "minimize: {parameters: {a: [-5, 5], b: [-5, 5]}}\nstop: {evaluations: 40}\n"
AWK = ["awk", "-v", "a={a}", "-v", "b={b}", "BEGIN { print 1 + (a - 1)^2 + (b + 2)^2 }"]
BEAM = """
minimize:
  outputs: {mass: 1, stress: 2}
  formula: mass
  constraints: [stress <= 4]
  parameters:
    t: [0.1, 9]
    ribs: {min: 1, max: 3, integer: true}
    alloy: {values: ["<b>x", "it's \\"$(touch hacked)\\"; {t}", 1.50]}
    v: {min: 7, max: 7, size: 2}
stop: {evaluations: 40}
"""
SIMULATE = """
import json, os, sys
p = json.load(sys.stdin)
assert sys.argv[1:5] == [f"--ribs={p['ribs']}", "7,7", "7", "{t}"], sys.argv
assert sys.argv[5] == (p["alloy"] if p["alloy"] != 1.5 else "1.50") and not os.listdir(sys.argv[6])
open(sys.argv[6] + "/mesh", "w")
open("scratches", "a").write(sys.argv[6] + "\\n")
print("meshing", {"mass": 0})
mass = p["t"] + p["ribs"] + ("hacked" not in str(p["alloy"]))
print(json.dumps({"mass": mass, "stress": [1, 4 / p["t"]], "note": "x", "Gap": float("nan")}))
print(" \\r")
"""


class Programs(ProgramTest):
    def solve(self, job, words, *flags, code=0):
        flags = ["run", self.write("job.yaml", job), "--history", "calls.csv", "-o", "-", *flags]
        self.result = self.swarmfit(*flags, "--", *words, code=code)
        return next(iter(read_rows(self.result.stdout)), None)

    def calls(self):
        return read_rows((self.folder / "calls.csv").read_text())

    def test_a_printed_number_is_the_cost(self):
        row = self.solve(BOWL, AWK)
        self.assertEqual((row["status"], row["cost"], row["evaluations"]), ("ok", "1", "40"))
        self.assertEqual(",".join(self.calls()[0]), "call,status,cost,a,b,seconds,message")

    def test_values_arrive_as_words_and_as_json(self):
        words = ["--ribs={ribs}", "{v}", "{v[1]}", "{{t}}", "{alloy}", "{scratch}"]
        command = [sys.executable, "-S", self.write("simulate.py", SIMULATE), *words]
        row = self.solve(BEAM.replace("40", "90"), command, "--workers", 2, "--report", "r.html")
        self.assertEqual({call["message"] for call in self.calls()}, {""})
        self.assertEqual((row["ribs"], row["alloy"]), ("1", 'it\'s "$(touch hacked)"; {t}'))
        self.assertAlmostEqual(float(row["mass"]), 2, places=3)
        self.assertEqual(list(row)[-5:], ["doubt", "mass", "stress[0]", "stress[1]", "Gap"])
        self.assertFalse((self.folder / "hacked").exists())
        scratches = (self.folder / "scratches").read_text().split()
        self.assertEqual((len(set(scratches)), any(map(os.path.exists, scratches))), (90, False))
        page = (self.folder / "r.html").read_text()
        self.assertIn("0 is &#60;b&#62;x", page)
        self.assertIn("90 of 90 calls had a cost", page)

    def test_each_failure_is_in_the_history(self):
        script = """case $1 in
            0) echo 1; echo one >&2; printf 'two, "too"\\033\\377\\n\\n' >&2; exit 3;;
            1) kill -SEGV $$;;
            2) echo done;;
            3) true;;
            4) echo -nan;;
            5) sleep 600 & echo $! > child; wait;;
            6) sleep 600 & echo $! > left; yes | head -c 9000000; printf '\\n50%%\\r2.5D0\\r\\n';;
            esac"""
        job = "minimize: {parameters: {k: {min: 0, max: 6, integer: true}}, timeout: 2}"
        row = self.solve(job, ["sh", "-c", script, "sh", "{k}"], "--workers", 3)
        self.assertEqual((row["k"], row["cost"], row["evaluations"]), ("6", "2.5", "7"))
        calls = sorted(self.calls(), key=lambda call: call["k"])
        statuses = [call["status"] for call in calls]
        self.assertEqual(statuses, ["failed"] * 4 + ["not_finite", "timeout", "ok"])
        causes = ['exit code 3: one | two, "too" \ufffd', "signal 11", "'done'", "printed nothing"]
        for call, cause in zip(calls, causes, strict=False):
            self.assertIn(cause, call["message"])
        self.assertIn("5 calls failed", self.result.stderr)
        for name in ("child", "left"):
            wait_until(lambda name=name: has_ended(int((self.folder / name).read_text())))

    def test_on_error_raise_keeps_the_result_so_far(self):
        script = "test -e once && { echo no licence >&2; exit 1; }; touch once; echo 4"
        flags = ["--set", "minimize.on_error=raise"]
        row = self.solve(BOWL, ["sh", "-c", script], *flags, code=1)
        self.assertEqual((row["cost"], row["stop"]), ("4", "interrupted"))
        self.assertIn("call 2 failed: exit code 1: no licence", self.result.stderr)

    def test_ctrl_c_ends_whole_process_groups_and_a_resume_goes_on(self):
        self.solve(BOWL, AWK, "--workers", 2)
        wanted = sorted((int(call["call"]), call["cost"]) for call in self.calls())
        (self.folder / "calls.csv").unlink()
        hang = """if [ $(wc -l < calls.csv) -gt 9 ]; then
            trap "" TERM; sleep 600 & echo $! >> child; wait; fi"""
        flags = ["--workers", "2", "--checkpoint", "work.ckpt"]
        words = ["sh", "-c", hang + '; exec "$@"', "sh", *AWK]
        command = [PROGRAM, "run", "job.yaml", "-q", "--history", "calls.csv", *flags, "--", *words]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            wait_until(lambda: (self.folder / "child").exists())
            run.send_signal(signal.SIGINT)
            self.assertEqual(run.wait(60), 130)
        children = (self.folder / "child").read_text().split()
        wait_until(lambda: all(has_ended(int(child)) for child in children))
        self.solve(BOWL, AWK, *flags, "--resume")
        self.assertEqual(sorted((int(call["call"]), call["cost"]) for call in self.calls()), wanted)
        self.assertFalse((self.folder / "calls.1.csv").exists())

    def test_ranks_share_the_calls(self):
        if not shutil.which("mpirun") or not (BUILD / "libswarmfit_mpi.so").exists():
            self.skipTest("MPI is missing")
        wanted = self.solve(BOWL, AWK, "--workers", 4)
        words = ["sh", "-c", 'touch rank$OMPI_COMM_WORLD_RANK; exec "$@"', "sh", *AWK]
        command = [*MPIRUN, "-n", "2", PROGRAM, "run", "job.yaml", "--workers", "2", "-o", "-"]
        text = subprocess.check_output([*command, "--", *words], cwd=self.folder, text=True)
        self.assertEqual(read_rows(text), [wanted])
        self.assertTrue((self.folder / "rank1").exists())

    def test_check_prints_a_job_that_reads_back(self):
        printed = self.swarmfit("check", self.write("job.yaml", BEAM)).stdout
        self.assertEqual(self.swarmfit("check", self.write("again.yaml", printed)).stdout, printed)
        self.swarmfit("run", self.write("bowl.yaml", BOWL), "-o", "best.json", "--", *AWK)
        self.assertIn(
            "noisy", json.loads((self.folder / "best.json").read_text())["job"]["minimize"]
        )

    def test_wrong_input_is_named_before_any_call(self):
        self.write("no-header", "echo 1")
        os.chmod(self.folder / "no-header", 0o755)
        for job, words, cause in [
            (BOWL, ["./absent"], "./absent: cannot start it: No such file"),
            (BOWL, ["./no-header"], "#!/bin/sh"),
            (BEAM, ["{alloy}"], "cannot choose the program"),
            (BEAM, ["touch", "called", "{rib}"], "did you mean {ribs}"),
            (BEAM, ["touch", "called", "{v[2]}"], "0 to 1"),
            (BEAM.replace("formula: mass", "formula: mas"), ["touch", "called"], "job.yaml:4"),
            (BEAM.replace("  formula: mass\n", ""), ["touch", "called"], "'formula' is missing"),
            (BEAM.replace("mass: 1", "t: 1"), ["touch", "called"], "a parameter's name"),
            (BEAM + "device: cuda", ["touch", "called"], "cuda"),
            ("pose: {landmarks: a.csv}", ["touch", "called"], "only minimize and maximize"),
        ]:
            with self.subTest(cause):
                self.solve(job, words, code=2)
                self.assertIn(cause, self.result.stderr)
        self.assertFalse((self.folder / "called").exists())

    def test_a_job_file_starts_nothing(self):
        for job in (BOWL, BEAM):
            self.assertIn("--", self.swarmfit("run", self.write("job.yaml", job), code=2).stderr)
        self.swarmfit("run", "job.yaml", "--set", "minimize.program=date", code=2)
        self.swarmfit("run", "job.yaml", "--history", "job.yaml", "--", "date", code=2)
        self.assertEqual((self.folder / "job.yaml").read_text(), BEAM)
        self.write("-odd", "minimize: {function: sphere}")
        self.swarmfit("run", "--seed", 2, "--", "-odd")


if __name__ == "__main__":
    unittest.main()
