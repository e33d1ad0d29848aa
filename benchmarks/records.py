"""Hard problems with best known values. Each mode prints a Markdown table.

target    whole processes, with the best known value as the target, and a time limit
defaults  whole processes with no `stop` at all
ablation  the swarm of minima by itself, and with each of its parts left out
peers     SciPy, pagmo and a multi-start in JAX, with the same target and time limit
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import record_comparison
from jobs import PROGRAM, run_job
from record_problems import GROUPS, Job, Problem
from record_trial import Outcome, median_value, reached
from report import duration, table

DRIVER = PROGRAM.parent / "minima_driver"
VARIANTS = [
    *("whole", "no-neighbours", "no-borrowing", "no-pulls"),
    *("fixed-shares", "fixed-reach", "no-islands", "no-restarts"),
]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def verified_run(problem: Problem, job: Job, cache: Path) -> tuple[Outcome, str]:
    """The cost is computed again from the printed parameters. It also returns the device."""
    done = run_job(job, cache=cache)
    (row,) = done.rows
    if row["status"] == "infeasible":
        return Outcome(math.inf, done.process_seconds), done.device
    x = np.array([row[column] for column in problem.columns()], float)
    cost, (lower, upper) = float(problem.cost.value(np, x)), problem.bounds()
    assert math.isclose(problem.sign * cost, row["cost"], rel_tol=1e-9), f"{cost} is not {row}"
    assert np.all((lower <= x) & (x <= upper)), f"{problem.name} is out of bounds"
    assert problem.meets_constraints(x), f"{problem.name} misses a constraint"
    return Outcome(cost, done.process_seconds), done.device


def time_processes(jobs: list[tuple[Problem, Job]], seeds: range) -> None:
    header = ["problem", "best known", "median value", "reached", "median time", "spread", "cold"]
    print(table([*header, "device"], []))
    for problem, job in jobs:
        with tempfile.TemporaryDirectory() as cache:
            # The first run fills the empty cache of kernels, and the second has the same seed.
            (cold, _), *runs = [
                verified_run(problem, job | {"seed": seed}, Path(cache))
                for seed in (seeds[0], *seeds)
            ]
        outcomes = [outcome for outcome, _ in runs]
        times = [outcome.seconds for outcome in outcomes]
        print_row(
            problem.name,
            f"{problem.best:.8g}",
            median_value(problem, outcomes),
            f"{len(reached(problem, outcomes))} of {len(outcomes)}",
            duration(statistics.median(times)),
            f"{duration(min(times))} to {duration(max(times))}",
            duration(cold.seconds),
            ", ".join(dict.fromkeys(device for _, device in runs)),
        )
    print(
        "\nThe times include the runs that missed. *Cold* is the first seed, with no kernel cached."
    )


def ablate(
    jobs: list[tuple[Problem, Job]], seeds: range, variants: list[str], driver: Path
) -> None:
    print(table(["problem", *variants, f"gradients a second, {variants[0]}"], []))
    for problem, job in jobs:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "job.yaml")
            file.write_text(json.dumps(job))
            lines = subprocess.check_output([driver, file, str(len(seeds)), *variants])
        runs = [json.loads(line) for line in lines.splitlines()]
        cells, rates = [], []
        for variant in variants:
            hits, seconds, gradients = (
                sum(run[key] for run in runs if run["variant"] == variant)
                for key in ("reached", "seconds", "gradients")
            )
            expected = duration(seconds / hits) if hits else f"over {duration(seconds)}"
            cells.append(f"{expected} ({hits})")
            rates.append(gradients / seconds)
        print_row(problem.name, *cells, f"{rates[0]:.2g}")
    print(f"\nA cell has the total time divided by the hits, and the hits of {len(seeds)} seeds.")
    print("A hit is judged by the swarm's own cost, with no polish or check of constraints.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("mode", choices=["target", "defaults", "ablation", "peers"])
    add("--only", nargs="+", default=[""], help=f"starts of names, or groups: {', '.join(GROUPS)}")
    add("--seeds", type=int, default=5)
    add("--seconds", type=float, default=10, help="the limit of each run; `defaults` has none")
    add("--device", default="auto", help="swarmfit's, or JAX's")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="or the peers' processes")
    add("--variants", nargs="+", choices=VARIANTS, default=VARIANTS)
    add("--peers", nargs="+", choices=record_comparison.PEERS, default=record_comparison.PEERS)
    add("--driver", type=Path, default=DRIVER)
    arguments = parser.parse_args()
    problems = [
        problem
        for group, members in GROUPS.items()
        for problem in members
        if group in arguments.only or problem.name.startswith(tuple(arguments.only))
    ]
    seeds, seconds = range(1, arguments.seeds + 1), arguments.seconds
    if not (problems and seeds):
        parser.error("--only and --seeds leave nothing to run")

    def job(problem: Problem) -> Job:
        settings = {"device": arguments.device, "threads": arguments.threads}
        if arguments.mode != "defaults":
            settings["stop"] = {"target": problem.sign * problem.target_cost, "seconds": seconds}
        return problem.job() | settings

    jobs = [(problem, job(problem)) for problem in problems]
    if arguments.mode == "peers":
        cores, device = arguments.threads, arguments.device
        record_comparison.compare(problems, arguments.peers, seeds, seconds, cores, device)
    elif arguments.mode != "ablation":
        time_processes(jobs, seeds)
    elif arguments.driver.exists():
        ablate(jobs, seeds, arguments.variants, arguments.driver)
    else:
        parser.error(f"no {arguments.driver}: run `cmake --build build --target minima_driver`")


if __name__ == "__main__":
    main()
