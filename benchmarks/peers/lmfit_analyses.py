"""Three analyses in lmfit, from guesses that are 20% off the answer.

As a program it runs one of them, so that a whole process can be timed:  NAME FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lmfit
import numpy as np

Problem = tuple[Callable[[dict[str, float]], Any], dict[str, tuple[float, float, float]]]


def herbicides(table: Any) -> Problem:
    is_first = table["Herbicide"] == table["Herbicide"][0]

    def residuals(p: dict[str, float]) -> Any:
        ec50, h = np.where(is_first, p["e1"], p["e2"]), np.where(is_first, p["h1"], p["h2"])
        span = p["high"] - p["low"]
        return p["low"] + span / (1 + (table["Dose"] / ec50) ** h) - table["DryMatter"]

    ends = {"low": (0.72, 0, 10), "high": (3.9, 0, 10)}
    doses = {"e1": (67, 0.1, 1e4), "e2": (29, 0.1, 1e4)}
    return residuals, ends | doses | {"h1": (2.4, 0.1, 20), "h2": (5.1, 0.1, 20)}


def battery(table: Any) -> Problem:
    s, measured = 2j * np.pi * table["f"], table["z_re"] + 1j * table["z_im"]

    def residuals(p: dict[str, float]) -> Any:
        u = np.sqrt(s * p["tw"])
        slow = 1 / (1 / (p["R2"] + p["W"] / (u * np.tanh(u))) + s * p["C2"])
        return (p["R0"] + 1 / (1 / p["R1"] + s * p["C1"]) + slow - measured).view(float)

    ohms = {"R0": 0.0165, "R1": 0.0053, "R2": 0.0092, "W": 0.14}
    others = {"C1": (0.22, 1e-3, 1e3), "C2": (2.8, 1e-3, 1e3), "tw": (1260, 0.1, 1e4)}
    return residuals, {name: (value, 1e-4, 10.0) for name, value in ohms.items()} | others


def lifetime(table: Any) -> Problem:
    t, sigma = table["t"], np.sqrt(np.maximum(table["counts"], 1))

    def residuals(p: dict[str, float]) -> Any:
        decay = p["a1"] * np.exp(-t / p["t1"]) + p["a2"] * np.exp(-t / p["t2"])
        model = np.convolve(decay, np.interp(t - p["shift"], t, table["irf"]))[: t.size]
        return (model + p["bg"] - table["counts"]) / sigma

    heights = {"a1": (0.034, 0, 10), "a2": (0.07, 0, 10), "bg": (4.8, 0, 100)}
    return residuals, heights | {
        "t1": (1.26, 0.05, 20),
        "t2": (4, 0.05, 20),
        "shift": (0.11, -1, 1),
    }


def cost_of(name: str, folder: Path) -> float:
    table = np.genfromtxt(folder / f"{name}.csv", None, delimiter=",", names=True, encoding="utf-8")
    residuals, answers = {each.__name__: each for each in (herbicides, battery, lifetime)}[name](
        table
    )
    parameters = lmfit.Parameters()
    for i, (key, (value, low, high)) in enumerate(answers.items()):
        parameters.add(key, value * (1.2 if i % 2 else 0.8), min=low, max=high)
    return float(lmfit.minimize(lambda p: residuals(p.valuesdict()), parameters).chisqr)


if __name__ == "__main__":
    print(cost_of(sys.argv[1], Path(sys.argv[2])))
