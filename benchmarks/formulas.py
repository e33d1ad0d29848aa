"""Times formulas and curve fits: beside the built-in function, and beside SciPy's curve_fit."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import spots
from jobs import Finished, has_gpu, run_job

CHECKED_SPOTS = 100_000
REPEATS = 3


def median_of(measure: Callable[[], float]) -> float:
    return statistics.median(measure() for _ in range(REPEATS))


def compare_rastrigin(device: str, precision: str, particles: int, size: int, steps: int) -> None:
    built_in = {"function": "rastrigin", "dimensions": size}
    typed = {
        "formula": "10*len(x) + sum(x^2 - 10*cos(2*pi*x))",
        "parameters": {"x": {"min": -5.12, "max": 5.12, "size": size}},
    }

    def run(problem: dict[str, Any], cache: str) -> Finished:
        swarm = {"strategy": "plain", "particles": particles, "iterations": steps}
        job = {"minimize": problem, "swarm": swarm, "stop": {"stall": "off"}, "polish": False}
        done = run_job(
            job | {"device": device, "threads": 1, "precision": precision}, 1, Path(cache)
        )
        x = np.array([done.rows[0][f"x[{i}]"] for i in range(size)])
        assert np.isclose(done.rows[0]["cost"], np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x)))
        return done

    with tempfile.TemporaryDirectory() as cache:
        ours = median_of(lambda: run(built_in, cache).timing["per_iteration_us"])
        runs = [run(typed, cache).timing for _ in range(REPEATS)]
    theirs = statistics.median(timing["per_iteration_us"] for timing in runs)
    print(
        f"Rastrigin {particles} x {size}, {device}, {precision}: built in {ours:.2f} us, "
        f"formula {theirs:.2f} us, {theirs / ours:.2f}x; "
        f"compiling {runs[0]['compile_ms']:.0f} ms, cached {runs[-1]['compile_ms']:.1f} ms"
    )


def fit_spots(folder: Path, count: int, settings: dict[str, Any]) -> float:
    """Returns the seconds for one spot, of the whole job with its files."""
    truth, counts = spots.generate(count)
    np.save(folder / "spots.npy", counts.astype(np.uint16).reshape(-1, 5, 5))
    fit = {"data": str(folder / "spots.npy"), "formula": spots.FORMULA, "parameters": spots.BOUNDS}
    rows = run_job({"fit": fit, **settings}, CHECKED_SPOTS).rows
    truth, counts = truth[: len(rows)], counts[: len(rows)]
    found = spots.costs(np.array([[row[name] for name in spots.BOUNDS] for row in rows]), counts)
    assert np.allclose(found, [row["cost"] for row in rows], rtol=1e-9)
    missed = np.count_nonzero(found > spots.costs_from_truth(truth, counts) * (1 + 1e-6))

    runs = [run_job({"fit": fit, **settings}) for _ in range(REPEATS)]
    solving = statistics.median(run.solving_seconds for run in runs)
    process = statistics.median(run.process_seconds for run in runs)
    setup = statistics.median(run.timing["setup_ms"] for run in runs)
    print(
        f"{count:,} spots on {runs[0].device}: {count / solving:,.0f} a second by its timers; "
        f"whole process {process:.2f} s, of which set-up {setup:.0f} ms; "
        f"{missed} of {len(rows):,} above the cost reached from the truth"
    )
    return process / count


def fit_long_curve(folder: Path) -> None:
    t = np.linspace(0, 100, 1_000_000)
    noise = np.random.default_rng(1).normal(0, 0.5, t.size)
    np.save(folder / "t.npy", t)
    np.save(folder / "v.npy", 3 * np.exp(-t / 40) * np.cos(1.7 * t + 1) + noise)
    phase = {"min": 0, "max": "2*pi", "periodic": True}
    fit = {
        "data": {name: str(folder / f"{name}.npy") for name in "tv"},
        "formula": "a*exp(-t/tau)*cos(w*t + phase)",
        "y": "v",
        "parameters": {"a": [0, 100], "tau": [1, 1000], "w": [0.01, 10], "phase": phase},
    }
    runs = [run_job({"fit": fit}) for _ in range(REPEATS)]
    assert runs[0].rows[0]["cost"] <= np.sum(noise**2)
    seconds = statistics.median(run.process_seconds for run in runs)
    print(f"one curve of a million points on {runs[0].device}: whole process {seconds:.2f} s")


def main() -> None:
    for precision in ("float32", "float64"):
        compare_rastrigin("cpu", precision, 1024, 32, 1000)
        for size in [(1024, 32, 20000), (16384, 64, 5000), (2**20, 64, 200)] if has_gpu() else []:
            compare_rastrigin("cuda", precision, *size)

    with tempfile.TemporaryDirectory() as name:
        ours = fit_spots(Path(name), CHECKED_SPOTS, {"device": "cpu", "threads": 1})
        sample = spots.generate(2000)
        for exact in (False, True):
            seconds = statistics.median(spots.scipy_seconds(*sample, exact) for _ in range(REPEATS))
            print(
                f"SciPy {scipy.__version__} curve_fit, {'exact' if exact else 'estimated'} slopes: "
                f"{seconds * 1e6:.0f} us a spot, {seconds / ours:.1f} times our {ours * 1e6:.1f} us"
            )
        fit_long_curve(Path(name))


if __name__ == "__main__":
    main()
