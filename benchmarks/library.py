"""Times the Python package: what a call adds to a solve, and a NumPy objective beside pyswarms."""

import logging
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmfit

Floats = NDArray[np.float64]
INERTIA, PULL, MOST_SPEED, EDGE = 0.7298, 1.49618, 0.2, 5.12


def rastrigin(x: Floats) -> Floats:
    return np.asarray(np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x), axis=1))


def sphere(x: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", x, x))


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def report_overhead(name: str, call: Callable[[], Any]) -> None:
    """A result's `total_ms` is the C++ library's whole call."""
    totals, added = [], []
    for _ in range(2000):
        result, seconds = timed(call)
        totals.append(1e3 * result.timing["total_ms"])
        added.append(1e6 * seconds - totals[-1])
    print(
        f"{name}: Python adds {statistics.median(added):.0f} us "
        f"to the library's {statistics.median(totals):.0f} us"
    )


def measure_overheads() -> None:
    least: dict[str, Any] = {"strategy": "plain", "particles": 1, "iterations": 1, "polish": False}
    vector = {"x": {"min": -5, "max": 5, "size": 30}}
    box = [(-5, 5)] * 10
    example = os.path.join(os.path.dirname(__file__), "../data/faces.csv")
    face = np.loadtxt(example, delimiter=",", skiprows=1, usecols=range(1, 137))[0].reshape(68, 2)
    t = np.arange(20.0)
    decay = ("a*exp(-t/tau)", {"t": t}, 3 * np.exp(-t / 7), {"a": (0, 10), "tau": (0.1, 50)})
    report_overhead("a formula", lambda: swarmfit.minimize("sum(x^2)", vector, **least))
    report_overhead("a function", lambda: swarmfit.minimize(sphere, box, vectorized=True, **least))
    report_overhead("one face", lambda: swarmfit.pose(face, (640, 480), focal_px=600))
    report_overhead("one curve", lambda: swarmfit.fit(*decay))


def by_swarmfit(cost: Callable[[Floats], Floats], size: tuple[int, int, int], seed: int) -> float:
    particles, dimensions, iterations = size
    swarm = {"strategy": "plain", "particles": particles, "iterations": iterations - 1}
    swarm |= {"inertia": INERTIA, "cognitive": PULL, "social": PULL}
    swarm |= {"max_velocity": MOST_SPEED, "boundary": "clamp"}
    box = [(-EDGE, EDGE)] * dimensions
    result = swarmfit.minimize(
        cost, box, vectorized=True, swarm=swarm, stall=False, polish=False, threads=1, seed=seed
    )
    assert result.nfev == particles * iterations
    return result.fun


def by_pyswarms(cost: Callable[[Floats], Floats], size: tuple[int, int, int], seed: int) -> float:
    import pyswarms

    particles, dimensions, iterations = size
    np.random.seed(seed)
    edges, speed = np.full(dimensions, EDGE), 2 * EDGE * MOST_SPEED
    swarm = pyswarms.single.GlobalBestPSO(
        particles,
        dimensions,
        {"w": INERTIA, "c1": PULL, "c2": PULL},
        bounds=(-edges, edges),
        bh_strategy="nearest",
        velocity_clamp=(-speed, speed),
    )
    return float(swarm.optimize(cost, iterations, verbose=False)[0])


def compare(cost: Callable[[Floats], Floats], size: tuple[int, int, int]) -> None:
    runs = [
        [timed(partial(solver, cost, size, seed)) for solver in (by_swarmfit, by_pyswarms)]
        for seed in range(7)
    ]
    (our_cost, ours), (their_cost, theirs) = np.median(runs, axis=0)
    print(
        f"{cost.__name__}, {size[0]} x {size[1]}, {size[2]} iterations: "
        f"{1e3 * ours:.1f} ms against pyswarms' {1e3 * theirs:.1f}, {theirs / ours:.1f}x; "
        f"costs {our_cost:.3g} and {their_cost:.3g}"
    )


def main() -> None:
    measure_overheads()
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # pyswarms leaves a log there
        for cost in (sphere, rastrigin):
            for size in ((30, 10, 1000), (1024, 32, 200)):
                compare(cost, size)


if __name__ == "__main__":
    main()
