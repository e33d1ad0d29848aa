"""Runs the peers on the hard problems, with a process and one thread for each case."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.metadata import version
from multiprocessing import get_context

import numpy as np
from peers import record_peers
from record_costs import Circles
from record_problems import Problem
from record_trial import Outcome, Trial, TrialOver, reached, summary
from report import duration, table

Peer = Callable[[Trial, np.random.Generator], None]
# Each name's package, and its function. JAX's function is compiled for each problem.
ON_ONE_CORE: dict[str, tuple[str, Peer]] = {
    "basinhopping": ("scipy", record_peers.basinhopping),
    "dual_annealing": ("scipy", record_peers.dual_annealing),
    "pagmo": ("pygmo", record_peers.pagmo),
}
PEERS = [*ON_ONE_CORE, "jax"]
LEGEND = """
A cell has the median time if most seeds reached the target, and otherwise the median value after
{seconds:g} s. The times leave out Python's start, the imports and JAX's compilation. JAX's starts
are independent, so its seeds end at the first miss. The versions are {versions}."""


def run_trial(peer: Peer, problem: Problem, seed: int, seconds: float) -> Outcome:
    random, trial = np.random.default_rng(seed), Trial(problem, seconds)
    with suppress(TrialOver), np.errstate(all="ignore"):
        while True:
            peer(trial, random)
    return trial.outcome()


def run_on_one_core(name: str, problem: Problem, seed: int, seconds: float) -> Outcome:
    package, peer = ON_ONE_CORE[name]
    import_module(package)
    return run_trial(peer, problem, seed, seconds)


def run_jax(seeds: range, seconds: float, problem: Problem) -> list[str]:
    import jax
    from peers import jax_multistart

    device = jax.devices()[0].device_kind
    start = time.perf_counter()
    peer = jax_multistart.compiled(problem)
    compiling = time.perf_counter() - start
    outcomes: list[Outcome] = []
    for seed in seeds:
        if reached(problem, outcomes) == outcomes:
            outcomes.append(run_trial(peer, problem, seed, seconds))
    return [summary(problem, outcomes), f"{duration(compiling)} on {device}"]


def compare(
    problems: list[Problem], peers: list[str], seeds: range, seconds: float, cores: int, device: str
) -> None:
    # The new processes read these as they start.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if device != "auto":
        os.environ["JAX_PLATFORMS"] = "cuda" if device.startswith("cuda") else "cpu"
    names, has_jax = [name for name in peers if name != "jax"], "jax" in peers
    pool = partial(ProcessPoolExecutor, mp_context=get_context("spawn"))

    # JAX has the device to itself, and keeps one core to drive it.
    with pool(max(cores - has_jax, 1)) as cpu, pool(1) as gpu:
        on_gpu = [gpu.submit(run_jax, seeds, seconds, p) for p in problems if has_jax]
        runs = {
            (name, p.name): [cpu.submit(run_on_one_core, name, p, seed, seconds) for seed in seeds]
            for p in problems
            for name in names
            if not (name == "dual_annealing" and isinstance(p.cost, Circles))
        }
        header = ["problem", "best known", *names, *(["JAX", "its compilation"] if has_jax else [])]
        print(table(header, []), flush=True)
        for number, problem in enumerate(problems):
            cells = [problem.name, f"{problem.best:.8g}"]
            for name in names:
                outcomes = [run.result() for run in runs.get((name, problem.name), [])]
                cells.append(summary(problem, outcomes) if outcomes else "takes no constraints")
            cells += on_gpu[number].result() if has_jax else []
            print(f"| {' | '.join(cells)} |", flush=True)

    packages = dict.fromkeys(ON_ONE_CORE[name][0] if name != "jax" else name for name in peers)
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    print(LEGEND.format(seconds=seconds, versions=versions))
