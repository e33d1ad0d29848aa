"""Runs swarmfit and its peers on the 24 BBOB functions, and prints the share of targets reached.

Finished runs are kept in the results folder and not repeated; swarmfit's, until it is rebuilt.
"""

import argparse
import hashlib
import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

from bbob_report import GROUPS, Record, save_chart, table
from bbob_trial import BOXES, Task, Trial
from peers import bbob_peers, bbob_swarmfit

BUILD = Path(__file__).resolve().parents[1] / "build"
PEERS = {
    "pycma": bbob_peers.pycma,
    "slsqp": bbob_peers.slsqp,
    "optuna_tpe": bbob_peers.optuna_tpe,
    "scipy_de": bbob_peers.scipy_de,
    "pagmo_pso": bbob_peers.pagmo_pso,
}


def attempt(solve: Callable[[Trial], str], task: Task) -> Record:
    trial = Trial(task)
    return Record(task, solve(trial), trial.hits)


def measure(solve: Callable[[Trial], str], tasks: list[Task], store: Path) -> list[Record]:
    known: dict[Task, Record] = {}
    for line in store.read_text().splitlines() if store.exists() else []:
        fields = json.loads(line)
        solver, hits = fields.pop("solver"), fields.pop("hits")
        known[Task(**fields)] = Record(Task(**fields), solver, hits)
    missing = [task for task in tasks if task not in known]
    with ProcessPoolExecutor() as pool, store.open("a", buffering=1) as file:
        for task, record in zip(missing, pool.map(partial(attempt, solve), missing), strict=True):
            known[task] = record
            fields = {**asdict(task), "solver": record.solver, "hits": record.hits}
            print(json.dumps(fields), file=file)
    return [known[task] for task in tasks]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--dimensions", type=int, default=10)
    add("--instances", type=int, nargs="+", default=list(range(31, 46)))
    add("--evaluations", type=int, nargs="+", default=[10_000], help="a dimension; a run for each")
    add("--peers", nargs="*", choices=PEERS, default=[])
    add("--variants", nargs="*", choices=bbob_swarmfit.VARIANTS, default=["default"])
    add("--ablation", action="store_true", help="every variant of swarmfit")
    add("--box", choices=BOXES, default="standard", help="few peers take any but that")
    add("--driver", type=Path, default=BUILD / "bbob_driver")
    add("--results", type=Path, default=BUILD / "bbob")
    add("--chart", type=Path, help="an .svg or .png file to draw")
    arguments = parser.parse_args()
    if not arguments.driver.exists():
        parser.error(f"no {arguments.driver}: run `cmake --build build --target bbob_driver`")
    if arguments.ablation:
        arguments.variants = list(bbob_swarmfit.VARIANTS)
    return arguments


def main() -> None:
    arguments = parse_arguments()
    build = hashlib.sha256(arguments.driver.read_bytes()).hexdigest()[:12]
    solvers: dict[str, Callable[[Trial], str]] = {
        f"swarmfit_{build}_{variant}": partial(bbob_swarmfit.run, arguments.driver, variant)
        for variant in arguments.variants
    }
    solvers |= {name: PEERS[name] for name in arguments.peers}
    arguments.results.mkdir(parents=True, exist_ok=True)
    for budget in (each * arguments.dimensions for each in arguments.evaluations):
        tasks = [
            Task(function, arguments.dimensions, instance, budget, arguments.box)
            for instance in arguments.instances
            for function in GROUPS["all"]
        ]
        runs = [
            measure(solve, tasks, arguments.results / f"{name}.jsonl")
            for name, solve in solvers.items()
        ]
        print(f"{arguments.dimensions} dimensions, {budget:,} evaluations, {BOXES[arguments.box]}")
        print(f"\n{table(runs)}\n")
    if arguments.chart:
        save_chart(runs, arguments.chart)


if __name__ == "__main__":
    main()
