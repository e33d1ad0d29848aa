"""Counts wrong fits that have no doubt, and right ones that have one, on generated curves.

The models and the bounds are those of four jobs in configs/. The true values are spread over most
of their bounds, and the noise is 2% of each curve's range. A fit is wrong if its cost is more than
1e-6, relatively, above the cost that NumPy reaches from the truth. Each batch is then fitted again
with most curves replaced by noise, and only the others are counted.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmfit

Array = NDArray[np.float64]
SHARE_OF_NOISE = 0.7
NOISE = 0.02
T = np.linspace(0, 20, 41)
WAVELENGTH = np.linspace(450, 600, 151)
SECONDS = np.linspace(0, 2, 200)
Y, X = (pixels.ravel() for pixels in np.mgrid[0:7, 0:7].astype(float))


@dataclass(frozen=True)
class Model:
    formula: str
    data: dict[str, Array]
    parameters: dict[str, dict[str, Any]]
    curve: Callable[..., Any]  # of each element, as a column

    def elements(self) -> list[dict[str, Any]]:
        return [each for each in self.parameters.values() for _ in range(each.get("size", 1))]

    def curves(self, values: Array) -> Array:
        return np.asarray(self.curve(*values.T[:, :, None]))


def between(low: float, high: float, **more: Any) -> dict[str, Any]:
    return {"min": low, "max": high, **more}


def lines(*p: Array) -> Any:
    peaks = sum(p[k] / (1 + ((WAVELENGTH - p[3 + k]) / p[6 + k]) ** 2) for k in range(3))
    return peaks + p[9] + p[10] * (WAVELENGTH - 450)


MODELS = {
    "decays": Model(
        "a*exp(-t/tau) + offset",
        {"t": T},
        {"a": between(1, 1e4), "tau": between(0.1, 100, scale="log"), "offset": between(0, 200)},
        lambda a, tau, offset: a * np.exp(-T / tau) + offset,
    ),
    "peaks": Model(
        "sum(height / (1 + ((w - centre)/width)^2)) + baseline + slope*(w - 450)",
        {"w": WAVELENGTH},
        {
            "height": between(0, 200, size=3),
            "centre": between(450, 600, size=3),
            "width": between(1, 20, size=3),
            "baseline": between(0, 50),
            "slope": between(-0.5, 0.5),
        },
        lines,
    ),
    "oscillation": Model(
        "a*exp(-t/tau)*cos(2*pi*hertz*t + phase) + offset",
        {"t": SECONDS},
        {
            "a": between(0, 10),
            "tau": between(0.05, 20, scale="log"),
            "hertz": between(0.5, 30),
            "phase": between(0, 2 * np.pi, periodic=True),
            "offset": between(-1, 1),
        },
        lambda a, tau, hertz, phase, offset: (
            a * np.exp(-SECONDS / tau) * np.cos(2 * np.pi * hertz * SECONDS + phase) + offset
        ),
    ),
    "spots": Model(
        "height*exp(-((u - u0)^2 + (v - v0)^2) / (2*width^2)) + background",
        {"u": X, "v": Y},
        {
            "height": between(1, 1000),
            "u0": between(0, 6),
            "v0": between(0, 6),
            "width": between(0.5, 3),
            "background": between(0.1, 100),
        },
        lambda height, x0, y0, width, background: (
            height * np.exp(-((X - x0) ** 2 + (Y - y0) ** 2) / (2 * width**2)) + background
        ),
    ),
}


def generate(model: Model, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """The true values, and the noisy curves."""
    columns = []
    for element in model.elements():
        low, high = element["min"], element["max"]
        shares = random.uniform(0.05, 0.95, count)
        is_log = element.get("scale") == "log"
        columns.append(low * (high / low) ** shares if is_log else low + shares * (high - low))
    truth = np.column_stack(columns)
    clean = model.curves(truth)
    return truth, clean + NOISE * np.ptp(clean, axis=1)[:, None] * random.normal(size=clean.shape)


def costs_from_truth(model: Model, truth: Array, y: Array) -> Array:
    """Levenberg-Marquardt within the bounds, on all curves at once."""
    low, high = (np.array([each[end] for each in model.elements()]) for end in ("min", "max"))
    x, damping = truth.copy(), np.full(len(y), 1e-3)
    cost = np.sum((model.curves(x) - y) ** 2, axis=1)
    for _ in range(15):
        fitted = model.curves(x)
        steps = np.diag(1e-8 * (high - low))
        slopes = np.stack([model.curves(x + step) - fitted for step in steps], axis=1)
        normal = slopes @ slopes.transpose(0, 2, 1)
        normal += (normal * damping[:, None, None] + 1e-300) * np.eye(len(low))
        change = np.linalg.solve(normal, slopes @ (y - fitted)[:, :, None])[:, :, 0]
        trial = np.clip(x + change @ steps, low, high)
        trial_cost = np.sum((model.curves(trial) - y) ** 2, axis=1)
        gains = trial_cost < cost
        x[gains], cost[gains] = trial[gains], trial_cost[gains]
        damping *= np.where(gains, 0.1, 10)
    return np.asarray(cost)


def with_noise_for_most(y: Array, clean: Array, random: np.random.Generator) -> tuple[Array, Any]:
    """The curves, and which of them are unchanged."""
    is_kept = random.random(len(y)) >= SHARE_OF_NOISE
    noise = y - clean + np.median(clean, axis=1)[:, None]
    return np.where(is_kept[:, None], y, noise), is_kept


def report(name: str, model: Model, y: Array, costs: Array, counts: Any, seed: int) -> None:
    start = time.perf_counter()
    table = swarmfit.fit(model.formula, model.data, y, model.parameters, seed=seed)
    seconds = time.perf_counter() - start
    is_wrong = ~(table["cost"] <= costs * (1 + 1e-6)) & counts
    is_doubted = (table["doubt"] != "") & counts
    print(
        f"{name}: {len(y):,} curves in {seconds:.2f} s; {np.sum(is_wrong)} wrong, "
        f"{np.sum(is_wrong & ~is_doubted)} of them without a doubt; right ones with a doubt: "
        f"{dict(Counter(table['doubt'][is_doubted & ~is_wrong].tolist()))}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--curves", type=int, default=25_000, help="of each model")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name, model in MODELS.items():
        random = np.random.default_rng(arguments.seed)
        truth, y = generate(model, arguments.curves, random)
        costs = costs_from_truth(model, truth, y)
        report(name, model, y, costs, True, arguments.seed)
        mixed, is_kept = with_noise_for_most(y, model.curves(truth), random)
        report(f"{name} among noise", model, mixed, costs, is_kept, arguments.seed)


if __name__ == "__main__":
    main()
