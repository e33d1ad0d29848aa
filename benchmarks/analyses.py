"""Times whole analyses: shared lifetimes, an image of convolved decays, and three beside lmfit.

It also counts how often the 95% bands and intervals hold the truth.
"""

import argparse
import statistics
import subprocess
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import swarmfit

HERE = Path(__file__).resolve().parent
TWO_DECAYS = "a1*exp(-t/t1) + a2*exp(-t/t2)"


def timed(action: Callable[[], Any], repeats: int) -> tuple[Any, float]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return result, statistics.median(times)


def shared(options: argparse.Namespace, settings: dict[str, Any]) -> None:
    t = np.linspace(0, 20, 100)
    bounds = {"a1": (0, 20), "t1": (0.05, 50), "a2": (0, 20), "t2": (0.05, 50)}
    for count in (1000, 10_000, 100_000):
        random = np.random.default_rng(1)
        y = random.uniform(1, 5, (count, 2)) @ np.exp(-t / np.array([[0.8], [4]]))
        y += random.normal(0, 0.05, y.shape)
        fit = partial(
            swarmfit.fit, TWO_DECAYS, {"t": t}, y, bounds, shared=["t1", "t2"], **settings
        )
        table, seconds = timed(fit, options.repeats)
        print(f"{count} shared decays: {seconds:.3f} s, {table['t1'][0]:.4f}, {table['t2'][0]:.4f}")


def image(options: argparse.Namespace, settings: dict[str, Any]) -> None:
    """About 20,000 photons a pixel, with lifetimes that vary across the image."""
    t = np.arange(256) * 12.5 / 256
    response = np.exp(-(((t - 1) / 0.15) ** 2))
    response /= response.sum()
    down, across = np.mgrid[0 : 1 : options.side * 1j, 0 : 1 : options.side * 1j][..., None]
    slow = 2 + 1.5 * down
    decays = 500 * np.exp(-t / (0.3 + 0.4 * across)) + 300 * np.exp(-t / slow)
    curves = np.fft.irfft(np.fft.rfft(decays, 512) * np.fft.rfft(response, 512))[..., :256] + 2
    counts = np.random.default_rng(1).poisson(curves).astype(np.uint16)
    bounds = {"a1": (0, 5000), "t1": (0.05, 10), "a2": (0, 5000), "t2": (0.05, 10), "c": (0.01, 50)}
    formula, data = f"convolve({TWO_DECAYS}, irf) + c", {"t": t, "irf": response}
    for call in ("first", "second"):
        fit = partial(
            swarmfit.fit, formula, data, counts, bounds, axis=-1, loss="poisson", **settings
        )
        table, seconds = timed(fit, 1)
        held = np.mean(np.abs(table["t2"] - slow[..., 0]) < 1.96 * table["t2_sd"])
        print(f"{options.side}^2 decays, {call} call: {seconds:.2f} s on {table.device}")
    print(
        f"  {dict(Counter(table['status'].ravel().tolist()))}, {held:.1%} of t2 within 1.96 errors"
    )
    print(f"  {table['searches'].mean():.1f} searches a pixel; {table.timing}")


def coverage(_: argparse.Namespace, settings: dict[str, Any]) -> None:
    dose = np.geomspace(1, 1000, 12).repeat(2)
    new = np.geomspace(1, 1000, 50)
    y = (
        1
        + 3 / (1 + (dose / 40) ** 1.5)
        + np.random.default_rng(1).normal(0, 0.1, (1000, dose.size))
    )
    bounds = {"low": (0, 9), "high": (0, 9), "ec50": (1, 1000), "h": (0.1, 9)}
    formula, derived = "low + (high - low)/(1 + (dose/ec50)^h)", {"ec10": "ec50/9^(1/h)"}
    table = swarmfit.fit(formula, {"dose": dose}, y, bounds, derived=derived, **settings)
    low, high = table.band({"dose": new})
    truth = 1 + 3 / (1 + (new / 40) ** 1.5)
    held = np.mean((low < truth) & (truth < high), axis=0)
    within = np.mean(np.abs(table["ec10"] - 40 / 9 ** (1 / 1.5)) < 1.96 * table["ec10_sd"])
    print(f"bands hold {held.mean():.1%} ({held.min():.1%} to {held.max():.1%}); ec10 {within:.1%}")


def lmfit(options: argparse.Namespace, settings: dict[str, Any]) -> None:
    from peers.lmfit_analyses import cost_of

    flags = [f"--{key}={value}" for key, value in settings.items()]
    for name in ("herbicides", "battery", "lifetime"):
        job = options.measurements / f"{name}.yaml"
        commands = (
            [HERE.parent / "build/swarmfit", "run", job, *flags],
            [sys.executable, HERE / "peers/lmfit_analyses.py", name, options.measurements],
        )
        whole = [
            timed(partial(subprocess.check_output, each), options.repeats)[1] for each in commands
        ]
        table, ours = timed(partial(swarmfit.run, job, **settings), options.repeats)
        cost, theirs = timed(partial(cost_of, name, options.measurements), options.repeats)
        print(
            f"{name}: whole process {whole[0]:.3f} s, lmfit {whole[1]:.3f} s; one call "
            f"{ours:.4f} s, lmfit {theirs:.4f} s; cost {table['cost'].sum():.7g}, lmfit {cost:.7g}"
        )


def main() -> None:
    parts = {part.__name__: part for part in (shared, image, coverage, lmfit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--side", type=int, default=256, help="of the image, in pixels")
    parser.add_argument(
        "--measurements", type=Path, default=Path(), help="for lmfit: jobs and tables"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.parts:
        parts[name](options, {"device": options.device, "threads": options.threads})


if __name__ == "__main__":
    main()
