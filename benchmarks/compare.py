#!/usr/bin/env python3
"""Run swarmfit and its peers on the same work, check every answer, and compare the times.

    make build && benchmarks/run.sh                     installs the peers, then runs this script
    python benchmarks/compare.py                        where they are installed already
    python benchmarks/compare.py --only cpu process     the comparisons whose names start so
    python benchmarks/compare.py --quick                tiny sizes, to see that everything runs

It writes results.json, results.md and results.svg. A solver that this machine cannot run is listed
with the reason. The exit code is 1 if one failed or gave a wrong answer.

A time is the median of warm repeats. swarmfit's is the sum of its upload, search, polish and
download timers, the one-block kernel's comes from CUDA events, and the others' is the wall time of
a call that has been compiled and has its data in place. The cold time is the first run with all
set-up and compilation; swarmfit's is a whole process that writes JSON.

The faces are generated with a pixel of noise. The million repeats 16,384 distinct ones, and an even
sample of its answers is checked.

To add a peer, write a module in peers/ and enter it in comparisons.py.
"""

import argparse
import importlib
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from comparisons import Comparison, Entry, comparisons
from measure import Result, UnavailableError, measure, timed
from report import Machine, Report, duration
from work import ROOT


def parse_arguments() -> tuple[argparse.Namespace, list[Comparison]]:
    names = [comparison.name for comparison in comparisons(quick=False)]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--swarmfit", type=Path, default=ROOT / "build/swarmfit", metavar="PATH")
    parser.add_argument("--output", type=Path, default=ROOT / "build/peers", metavar="FOLDER")
    parser.add_argument("--only", nargs="+", default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="tiny sizes; the times mean little")
    arguments = parser.parse_args()

    if not arguments.swarmfit.is_file():
        parser.error(f"{arguments.swarmfit} does not exist: run `make build`, or give --swarmfit")
    for start in arguments.only:
        if not any(name.startswith(start) for name in names):
            parser.error(f"no comparison starts with {start}; there are {', '.join(names)}")
    chosen = [c for c in comparisons(arguments.quick) if c.name.startswith(tuple(arguments.only))]
    return arguments, chosen


def fresh_process(folder: str) -> ProcessPoolExecutor:
    """When it ends, so do the threads and the device memory of whatever ran in it."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.chdir, (folder,))


def measure_all(entries: list[Entry], folder: str) -> dict[Entry, Result]:
    results: dict[Entry, Result] = {}
    for peer in dict.fromkeys(solver.peer for solver, _ in entries):
        with fresh_process(folder) as process:
            for solver, work in dict.fromkeys(entry for entry in entries if entry[0].peer == peer):
                try:
                    result, seconds = timed(process.submit(measure, solver, work).result)
                except BrokenProcessPool:
                    result, seconds = Result("failed", "its process died"), 0
                results[solver, work] = result
                outcome = duration(result.seconds) if result.status == "ok" else result.status
                print(f"{solver.name}, {work.job}: {outcome} ({seconds:.0f} s)", file=sys.stderr)
    return results


def copy_bandwidth() -> float | None:
    try:
        return float(importlib.import_module("gpu").copy_bandwidth())
    except (ModuleNotFoundError, UnavailableError):
        return None


def main() -> int:
    arguments, chosen = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SWARMFIT"] = str(arguments.swarmfit.resolve())
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin
        for cache in ("XDG_CACHE_HOME", "CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR"):
            os.environ[cache] = folder  # empty, so that a first run is really cold
        with fresh_process(folder) as process:
            machine = Machine.describe(arguments.swarmfit, process.submit(copy_bandwidth).result())
        results = measure_all([entry for c in chosen for entry in c.entries], folder)

    report = Report(machine, chosen, results)
    report.write(arguments.output)
    print(report.markdown())
    return int(any(result.status == "failed" for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
