"""NIST's certified regressions from bounds alone, beside global optimisers."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jobs import Finished, run_job
from matplotlib import rc_context
from matplotlib.figure import Figure
from nist_trial import Problem, Trial
from peers import nist_peers

SEEDS = range(1, 6)
BUDGETS = [100, 300, 1000, 3000, 10_000, 30_000, 100_000]
Case = tuple[Problem, int]


def run_swarmfit(settings: dict[str, Any], case: Case) -> tuple[bool, Finished]:
    """Solved or not is judged from the printed parameters."""
    problem, seed = case
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        table = np.array(list(problem["data"].values())).T
        np.savetxt(data, table, delimiter=",", header=",".join(problem["data"]), comments="")
        ranges = zip(problem["lower"], problem["upper"], strict=True)
        fit = {"data": str(data), "formula": problem["model"], "y": problem["response"]}
        fit["parameters"] = dict(zip(problem["parameters"], ranges, strict=True))
        done = run_job({"fit": fit, "seed": seed, "threads": 2, **settings})
    trial = Trial(problem, seed, 1)
    trial(np.array([done.rows[0][name] for name in problem["parameters"]], dtype=np.float64))
    return trial.solved_at == 1, done


def report(title: str, settings: dict[str, Any], cases: list[Case]) -> None:
    runs = [run_swarmfit(settings, case) for case in cases]
    seconds = [done.process_seconds for _, done in runs]
    evaluations = statistics.median(done.rows[0]["evaluations"] for _, done in runs)
    print(
        f"{title}: {sum(solved for solved, _ in runs)} of {len(runs)}; a process takes "
        f"{statistics.median(seconds) * 1e3:.0f} ms at the median and {max(seconds) * 1e3:.0f} ms "
        f"at most; median evaluations {evaluations:,.0f}"
    )


def run_peer(peer: Callable[[Trial], str], case: Case) -> tuple[str, float]:
    trial = Trial(*case, BUDGETS[-1])
    return peer(trial), trial.solved_at


def save_chart(solved: dict[str, list[int]], cases: int, path: Path) -> None:
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.add_subplot()
    for number, (solver, counts) in enumerate(solved.items()):
        axes.semilogx(BUDGETS, counts, "o-", label=solver, lw=1.3 if number else 2.6, ms=4)
    axes.set(xlabel="evaluations allowed", ylabel=f"solved, of {cases}", ylim=(0, cases * 1.03))
    axes.set_title("NIST regressions from bounds alone: higher is better", fontweight="bold")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "swarmfit"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="a JSON file, as in docs/reference/fits.md")
    parser.add_argument("--chart", type=Path, help="also run the peers, and draw them here")
    arguments = parser.parse_args()
    problems = json.loads(arguments.problems.read_text())["problems"]
    cases = [(problem, seed) for problem in problems for seed in SEEDS]
    report("defaults", {}, cases)
    report("one search", {"swarm": {"restarts": 0}}, cases)
    report("strategy: plain", {"swarm": {"strategy": "plain"}}, cases)
    if not arguments.chart:
        return

    solved: dict[str, list[int]] = {"swarmfit": []}
    with ProcessPoolExecutor() as pool:
        for budget in BUDGETS:
            runs = list(pool.map(partial(run_swarmfit, {"stop": {"evaluations": budget}}), cases))
            assert all((done.rows[0]["evaluations"] or 0) <= budget for _, done in runs)
            solved["swarmfit"].append(sum(is_solved for is_solved, _ in runs))
        for peer in (nist_peers.pycma, nist_peers.scipy_de, nist_peers.pagmo_pso):
            names, firsts = zip(*pool.map(partial(run_peer, peer), cases), strict=True)
            solved[names[0]] = [sum(first <= budget for first in firsts) for budget in BUDGETS]
    for solver, counts in solved.items():
        print(f"{solver}: {dict(zip(BUDGETS, counts, strict=True))}")
    save_chart(solved, len(cases), arguments.chart)


if __name__ == "__main__":
    main()
