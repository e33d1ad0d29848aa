"""Measures what many workers gain on a slow function, and swarmfit's own time for a call.

The gain is counted in turns, in each of which every worker makes one call of the same length. It
is the turns that one worker needs for the cost that it ends at, over those that many need for it.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from bbob_trial import TARGETS, Array, Task, Trial
from jobs import PROGRAM
from peers import bbob_swarmfit

import swarmfit

DRIVER = PROGRAM.with_name("bbob_driver")
BOX = [(-5, 5)] * 10
CALLS = 2000
SECONDS = 0.05


def sleeper(trial: Trial, is_uneven: bool, x: Array) -> float:
    """An uneven call takes from a fifth to 1.8 times the mean."""
    share = np.random.default_rng(abs(hash(x.tobytes()))).uniform(0.2, 1.8) if is_uneven else 1
    time.sleep(SECONDS * share)
    return trial(x)


def report_busy(name: str, workers: int, is_uneven: bool, **keys: Any) -> None:
    function = partial(sleeper, Trial(Task(15, len(BOX), 31, CALLS)), is_uneven)
    start = time.perf_counter()
    result = swarmfit.minimize(function, BOX, workers=workers, evaluations=CALLS, **keys)
    seconds = time.perf_counter() - start
    busy = result.history["seconds"].sum() / workers / seconds
    print(f"{name}: {result.nfev} calls in {seconds:.2f} s, workers busy {busy:.1%}")


def report_program(workers: int) -> None:
    job = "minimize: {parameters: {x: {min: -5, max: 5, size: 10}}}\nstop: {stall: off}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.yaml").write_text(job)
        flags = [f"--workers={workers}", f"--set=stop.evaluations={CALLS}", "--history=calls.csv"]
        words = ["sh", "-c", f"sleep {SECONDS}; echo $0", "{x[0]}"]
        start = time.perf_counter()
        command = [str(PROGRAM), "run", "job.yaml", "-q", *flags, "--", *words]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        calls = np.genfromtxt(Path(folder, "calls.csv"), delimiter=",", names=True)
    busy = calls["seconds"].sum() / workers / seconds
    print(f"a program: {len(calls)} calls in {seconds:.2f} s, workers busy {busy:.1%}")


def gain(workers: int, task: Task) -> tuple[float, int]:
    """Also returns the calls that the many took. They may take as many turns as the one."""
    alone = Trial(task)
    bbob_swarmfit.run(DRIVER, "default", alone)
    # The last digits of a cost are rounding.
    aim = max(min(alone.excesses) * (1 + 1e-6), TARGETS[-1])
    turns = np.argmax(np.array(alone.excesses) <= aim) + 1
    many = Trial(Task(task.function, task.dimensions, task.instance, task.budget * workers))
    bbob_swarmfit.run(DRIVER, "default", many, workers)
    reached = np.flatnonzero(np.array(many.excesses) <= aim) + 1
    return (turns / math.ceil(reached[0] / workers), reached[0]) if len(reached) else (0, 0)


def report_gain(workers: int, instances: list[int]) -> None:
    tasks = [Task(f, len(BOX), instance, CALLS) for f in range(1, 25) for instance in instances]
    with ProcessPoolExecutor() as pool:
        gains, calls = np.array(list(pool.map(partial(gain, workers), tasks))).T
    low, median, high = np.percentile(gains, [25, 50, 75])
    print(f"{workers} workers are {median:.1f} times sooner (quartiles {low:.1f} and {high:.1f})")
    print(f"  within {CALLS} calls of their own, {np.mean((calls > 0) & (calls <= CALLS)):.0%} are")


def report_own_time() -> None:
    shares = []
    for function in range(1, 25):
        trial = Trial(Task(function, len(BOX), 31, 1000))
        start = time.perf_counter()
        result = swarmfit.minimize(trial, BOX, evaluations=1000, stall="off")
        own = time.perf_counter() - start - result.history["seconds"].sum()
        shares.append(1e3 * own / result.nfev)
    print(f"own time for a call: {statistics.median(shares):.3f} ms, at most {max(shares):.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--instances", type=int, nargs="+", default=list(range(31, 36)))
    arguments = parser.parse_args()
    workers = arguments.workers
    report_own_time()
    report_busy("equal calls", workers, False, batch=workers)
    report_busy("uneven calls", workers, True, batch=workers)
    report_busy("uneven calls, asynchronous", workers, True, asynchronous=True)
    report_program(workers)
    report_gain(workers, arguments.instances)


if __name__ == "__main__":
    main()
