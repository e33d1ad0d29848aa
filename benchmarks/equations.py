"""Times differential equations, beside SciPy, COPASI, pyPESTO with AMICI, and diffrax.

fits FILE     a JSON list of problems: see equation_problems.py
petab FILE    a JSON list of `problems`, each with its `name`, `yaml` and `nllh_best_seen`
solves        how many solutions of the Lotka-Volterra equations a plain swarm makes in a second
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from equation_problems import read_problems
from peers import equations as peers

PROGRAM = Path(__file__).resolve().parent.parent / "build/swarmfit"
NEAR_BEST_NLLH = 0.1


def timed(job: Path, seed: int, flags: str) -> tuple[Any, float]:
    """The results, and the seconds of the whole process."""
    output = job.with_name("results.npz")
    command = [PROGRAM, "run", job, "--seed", seed, "--output", output, "--quiet", *flags.split()]
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), check=False)
    return dict(np.load(output)), time.perf_counter() - began


def summary(seconds: list[float]) -> str:
    """A miss took for ever."""
    hits = [each for each in seconds if each < math.inf]
    span = f" in {np.median(hits):.2f} s ({min(hits):.2f} to {max(hits):.2f})" if hits else ""
    return f"{len(hits)} of {len(seconds)}{span}"


def fits(options: argparse.Namespace, job: Path) -> None:
    for problem in read_problems(options.file):
        job.write_text(json.dumps(problem.job()))
        runs = [timed(job, seed, options.flags) for seed in options.seeds]
        row = [[seconds if problem.is_solved(rows["cost"]) else math.inf for rows, seconds in runs]]
        descents = [peers.scipy_descent] + [peers.copasi_descent] * (not problem.doses)
        for descent in descents if options.peers else []:
            row.append(
                [
                    peers.seconds_to_best(problem, descent, seed, options.limit)
                    for seed in options.seeds
                ]
            )
        print(f"| {problem.name} |", " | ".join(map(summary, row)), "|", flush=True)


def petab(options: argparse.Namespace, job: Path) -> None:
    for model in json.loads(options.file.read_text())["problems"]:
        if options.only and not model["name"].startswith(tuple(options.only)):
            continue
        file, hit = options.file.parent / model["yaml"], model["nllh_best_seen"] + NEAR_BEST_NLLH
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "swarmfit.petab", file, job.parent], check=True)
        row = [f"{time.perf_counter() - began:.2f} s to translate"]
        runs = [timed(job, seed, options.flags) for seed in options.seeds]
        row.append(summary([s if rows["nllh"].sum() <= hit else math.inf for rows, s in runs]))
        if options.peers:
            compiling, fitting = peers.pypesto_seconds(file, hit, options.seeds[0], options.limit)
            row.append(f"pyPESTO: {compiling:.1f} s to compile, then {summary([fitting])}")
        print(f"| {model['name']} |", " | ".join(row), "|", flush=True)


def solves(options: argparse.Namespace, job: Path) -> None:
    times, low, high = np.linspace(0.5, 10, 20), 0.5, 3.0
    formula = (
        f"x' = a*x - b*x*y; y' = d*x*y - c*y; x(0) = 1; y(0) = 1; sum((x({times.tolist()}) - 1)^2)"
    )
    keys = {
        "formula": formula,
        "parameters": dict.fromkeys("abcd", (low, high)),
        "ode": {"tolerance": 1e-6},
    }
    # The particles hardly move, and so stay spread over the whole box.
    swarm = {
        "strategy": "plain",
        "particles": options.particles,
        "iterations": options.iterations,
        "max_velocity": 1e-9,
    }
    job.write_text(json.dumps({"minimize": keys, "swarm": swarm, "polish": False}))
    for seed in options.seeds:
        rows, seconds = timed(job, seed, options.flags)
        print(f"{rows['evaluations'][0] / seconds:.3g} a second, over a process of {seconds:.2f} s")
    if options.peers:
        print(f"diffrax: {peers.diffrax_solves_a_second(times, low, high, options.particles):.3g}")


def main() -> None:
    tasks = {"fits": fits, "petab": petab, "solves": solves}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--flags", default="--threads 2", help="for swarmfit run")
    parser.add_argument("--only", nargs="+", help="the beginnings of PEtab models' names")
    parser.add_argument("--peers", action="store_true", help="run them too")
    parser.add_argument("--limit", type=float, default=60, help="of a peer's seconds")
    parser.add_argument("--particles", type=int, default=16_384)
    parser.add_argument("--iterations", type=int, default=10)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        tasks[options.task](options, Path(folder, "job.yaml"))


if __name__ == "__main__":
    main()
