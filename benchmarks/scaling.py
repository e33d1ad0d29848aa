"""Times `minimize` at its defaults on more threads and on more MPI ranks, as whole processes.

Each time is the median of three runs, and every run of a job must give the same bytes.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from jobs import PROGRAM
from record_problems import LENNARD_JONES, RANA, Job, pair_energy


def formula(text: str, names: str, size: int, edge: float) -> Job:
    parameters = {name: {"min": -edge, "max": edge, "size": size} for name in names}
    return {"minimize": {"formula": text, "parameters": parameters}}


def cluster(atoms: int) -> Job:
    return formula(pair_energy(LENNARD_JONES, atoms), "xyz", atoms, 0.75 * atoms ** (1 / 3))


def function(name: str, dimensions: int) -> Job:
    return {"minimize": {"function": name, "dimensions": dimensions}}


JOBS = {
    "26 atoms": cluster(26),
    "38 atoms": cluster(38),
    "55 atoms": cluster(55),
    "75 atoms": cluster(75),
    "Rana 100": formula(RANA, "x", 100, 512),
    "Rana 300": formula(RANA, "x", 300, 512),
    "Rana 1000": formula(RANA, "x", 1000, 512),
    "Ackley 60": function("ackley", 60),
    "Rosenbrock 5000": function("rosenbrock", 5000),
    "Rana 50, 30 million evaluations": formula(RANA, "x", 50, 512) | {"stop": {"evaluations": 3e7}},
    "Griewank 20, 8 million evaluations": function("griewank", 20)
    | {"stop": {"evaluations": 8e6, "stall": "off"}},
}


def run(launcher: list[str], job: Path, threads: int, repeats: int) -> tuple[float, bytes]:
    output = job.with_suffix(".csv")
    command = [*launcher, str(PROGRAM), "run", str(job), "--quiet", f"--output={output}"]
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([*command, "--device=cpu", f"--threads={threads}"], check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times), output.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--threads", type=int, nargs="*", default=sorted({2, len(os.sched_getaffinity(0))}))
    add("--ranks", type=int, nargs="*", default=[2], help="each has one thread")
    add("--mpirun", default="mpirun", help="the launcher, with any options")
    add("--only", nargs="+", default=[""], help="the jobs whose names start so")
    add("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    mpirun = [*shlex.split(arguments.mpirun), "--bind-to", "none", "-n"]
    ways: list[tuple[str, list[str], int]] = [(f"{n} threads", [], n) for n in arguments.threads]
    ways += [(f"{n} ranks", [*mpirun, str(n)], 1) for n in arguments.ranks]

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "job.yaml")
        for name, job in JOBS.items():
            if not name.startswith(tuple(arguments.only)):
                continue
            file.write_text(json.dumps(job))
            alone, wanted = run([], file, 1, arguments.repeats)
            line = f"{name}: {alone:.2f} s on one thread"
            for way, launcher, threads in ways:
                seconds, result = run(launcher, file, threads, arguments.repeats)
                assert result == wanted, f"{name} has another result on {way}"
                line += f", {alone / seconds:.2f}x on {way}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
