"""Noisy 5 x 5 Gaussian spots, and local least squares on them."""

import time

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import curve_fit

Array = NDArray[np.float64]

FORMULA = "a*exp(-((x - x0)^2 + (y - y0)^2)/(2*s^2)) + b"
BOUNDS = {"a": [0, 2000], "x0": [0, 4], "y0": [0, 4], "s": [0.3, 3], "b": [0, 200]}
TRUE_RANGES = np.array([[100, 500], [1, 3], [1, 3], [0.7, 1.5], [10, 50]])
Y, X = np.divmod(np.arange(25.0), 5)


def model(_: object, a: Array, x0: Array, y0: Array, s: Array, b: Array) -> Array:
    return a * np.exp(-((X - x0) ** 2 + (Y - y0) ** 2) / (2 * s * s)) + b


def slopes(_: object, a: Array, x0: Array, y0: Array, s: Array, _b: Array) -> Array:
    dx, dy = X - x0, Y - y0
    squared = dx * dx + dy * dy
    shape = np.exp(-squared / (2 * s * s))
    pull = a * shape / (s * s)
    result = np.ones((*shape.shape, 5))
    result[..., 0], result[..., 1], result[..., 2] = shape, pull * dx, pull * dy
    result[..., 3] = pull * squared / s
    return result


def generate(count: int) -> tuple[Array, Array]:
    """The true parameters, and photon counts drawn from them."""
    random = np.random.default_rng(1)
    truth = random.uniform(TRUE_RANGES[:, 0], TRUE_RANGES[:, 1], (count, 5))
    return truth, random.poisson(model(None, *truth.T[..., None])).astype(np.float64)


def costs(parameters: Array, counts: Array) -> Array:
    return np.asarray(((model(None, *parameters.T[..., None]) - counts) ** 2).sum(axis=1))


def costs_from_truth(truth: Array, counts: Array) -> Array:
    """Levenberg-Marquardt on all spots at once, inside the same bounds."""
    lower, upper = np.array(list(BOUNDS.values())).T
    now, cost, damping = truth.copy(), costs(truth, counts), np.full(len(truth), 1e-4)
    for _ in range(25):
        jacobian = slopes(None, *now.T[..., None])
        transposed = jacobian.transpose(0, 2, 1)
        normal = transposed @ jacobian * (1 + damping[:, None, None] * np.eye(5))
        misses = counts - model(None, *now.T[..., None])
        step = np.linalg.solve(normal, transposed @ misses[..., None])[..., 0]
        trial = np.clip(now + step, lower, upper)
        better = (trial_cost := costs(trial, counts)) < cost
        now[better], cost[better] = trial[better], trial_cost[better]
        damping *= np.where(better, 0.1, 10)
    return cost


def scipy_seconds(truth: Array, counts: Array, exact_slopes: bool) -> float:
    """For one spot, from guesses within a tenth of the truth, by unbounded MINPACK."""
    guesses = truth * np.random.default_rng(2).uniform(0.9, 1.1, truth.shape)
    jacobian = slopes if exact_slopes else None
    start = time.perf_counter()
    found = [
        curve_fit(model, X, spot, guess, jac=jacobian, check_finite=False)[0]
        for guess, spot in zip(guesses, counts, strict=True)
    ]
    seconds = time.perf_counter() - start
    assert np.mean(costs(np.array(found), counts) <= costs(truth, counts)) > 0.99
    return seconds / len(truth)
