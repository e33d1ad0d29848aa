"""Public constrained problems at the defaults, with and without integers, beside SCIP."""

import argparse
import importlib
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from constrained_problems import Problem, is_solved, job_of, load
from jobs import run_job

SCIP_SECONDS = 3


@dataclass(frozen=True)
class Run:
    problem: Problem
    seed: int
    is_solved: bool
    status: str
    doubt: str
    cost: float | None
    seconds: float

    @property
    def is_trusted(self) -> bool:
        return self.status in ("ok", "at_bound") and not self.doubt


def run(problem: Problem, seed: int, threads: int) -> Run:
    done = run_job({**job_of(problem), "seed": seed, "threads": threads, "device": "cpu"})
    row = done.rows[0]
    solved = is_solved(problem, row)
    return Run(
        problem, seed, solved, row["status"], row["doubt"], row["cost"], done.process_seconds
    )


def kind_of(problem: Problem) -> str:
    return str(problem.get("kind", "CEC 2006"))


def report(runs: list[Run]) -> None:
    for miss in (each for each in runs if not each.is_solved):
        print(
            f"missed {miss.problem['name']}, seed {miss.seed}: {miss.cost} for "
            f"{miss.problem['best']}, {miss.status}, doubt: {miss.doubt or 'none'}"
        )
    by_kind = defaultdict(list)
    for each in runs:
        by_kind[kind_of(each.problem)].append(each)
    for kind, own in [*sorted(by_kind.items()), ("all", runs)]:
        seconds = [each.seconds for each in own]
        print(
            f"{kind}: {sum(each.is_solved for each in own)} of {len(own)} runs; a process takes "
            f"{statistics.median(seconds):.3f} s at the median and {max(seconds):.2f} s at most"
        )
    first = [each for each in runs if each.seed == runs[0].seed and "kind" in each.problem]
    print(f"MINLPLib with the first seed: {sum(each.is_solved for each in first)} of {len(first)}")
    print(f"misses without a doubt: {sum(each.is_trusted and not each.is_solved for each in runs)}")
    print(f"right answers with one: {sum(each.is_solved and not each.is_trusted for each in runs)}")


def report_scip(problems: list[Problem]) -> None:
    scip = importlib.import_module("peers.scip")
    own = [problem for problem in problems if "kind" in problem]
    missed = [problem["name"] for problem in own if not scip.solves(problem, SCIP_SECONDS)]
    print(f"SCIP in {SCIP_SECONDS} s: {len(own) - len(missed)} of {len(own)}; it missed {missed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="as in docs/reference/constraints.md")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peers", action="store_true", help="also run SCIP")
    arguments = parser.parse_args()
    problems = load(arguments.problems)
    report([run(each, seed, arguments.threads) for each in problems for seed in arguments.seeds])
    if arguments.peers:
        report_scip(problems)


if __name__ == "__main__":
    main()
