"""Scores Pareto fronts by their hypervolume, beside pymoo and pygmo.

The argument is a JSON list of problems: see `Problem` in front_problems.py. Every solver returns up
to 100 points, which NumPy evaluates anew. The peers and the black box get 25,000 evaluations.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from front_problems import Problem, read_problems
from peers import fronts as peers

import swarmfit

PROGRAM = Path(__file__).resolve().parent.parent / "build/swarmfit"
# The parameters' values at the points of a front, and the seconds that it took.
Found = tuple[dict[str, Any], float]


def as_formula(problem: Problem, seed: int, flags: list[str]) -> Found:
    """Times the whole process."""
    with tempfile.TemporaryDirectory() as folder:
        job, output = Path(folder, "job.yaml"), Path(folder, "front.npz")
        job.write_text(json.dumps(problem.job()))
        command = [PROGRAM, "run", job, "--seed", str(seed), "--output", output, "--quiet", *flags]
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True)
        seconds = time.perf_counter() - began
        return problem.values_in(np.load(output)), seconds


def as_black_box(problem: Problem, seed: int) -> Found:
    def function(values: dict[str, Any]) -> dict[str, Any]:
        objectives, below, equal = problem.evaluate(values)
        return {"f": objectives, "below": below, "equal": equal}

    has_equalities = any("==" in line for line in problem.constraints)
    has_others = any("==" not in line for line in problem.constraints)
    began = time.perf_counter()
    table = swarmfit.pareto(
        {name: f"f[{i}]" for i, name in enumerate(problem.objectives)},
        problem.parameters,
        function=function,
        vectorized=True,
        batch=peers.POINTS // 4,
        constraints=["below <= 0"] * has_others + ["equal == 0"] * has_equalities,
        evaluations=peers.EVALUATIONS,
        seed=seed,
    )
    return problem.values_in(table), time.perf_counter() - began


def score(
    problem: Problem, variants: list[Callable[..., Found]], seeds: int
) -> tuple[float, float]:
    """The mean ratio and the median seconds of the variant that has the best ratio."""
    scores = [(np.nan, np.nan)] if not variants else []
    for solve in variants:
        runs = [solve(problem, seed) for seed in range(1, seeds + 1)]
        ratio = np.mean([problem.ratio(values) for values, _ in runs])
        scores.append((float(ratio), float(np.median([seconds for _, seconds in runs]))))
    return max(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--solvers", nargs="+", default=["formula", "black_box", "pymoo", "pygmo"])
    parser.add_argument("--flags", default="--threads 2", help="for swarmfit run")
    options = parser.parse_args()
    solvers: dict[str, Callable[[Problem], list[Callable[..., Found]]]] = {
        "formula": lambda _: [partial(as_formula, flags=options.flags.split())],
        "black_box": lambda _: [as_black_box],
        "pymoo": peers.pymoo_variants,
        "pygmo": peers.pygmo_variants,
    }
    print("| problem |", " | ".join(options.solvers), "|")
    without_equalities = []
    for problem in read_problems(options.problems):
        row = [score(problem, solvers[name](problem), options.seeds) for name in options.solvers]
        print(
            f"| {problem.name} |",
            " | ".join(f"{r:.4f}, {s:.3f} s" for r, s in row),
            "|",
            flush=True,
        )
        if not any("==" in line for line in problem.constraints):
            without_equalities.append(row)
    for name, scores in zip(
        options.solvers, np.transpose(without_equalities, (1, 2, 0)), strict=True
    ):
        print(
            f"{name}: a mean ratio of {np.nanmean(scores[0]):.4f} in a median of "
            f"{np.nanmedian(scores[1]):.3f} s, on {np.isfinite(scores[0]).sum()} problems "
            "without equalities"
        )


if __name__ == "__main__":
    main()
