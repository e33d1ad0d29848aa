"""One of NIST's certified regressions, as an objective that counts its evaluations."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Problem = dict[str, Any]

FUNCTIONS = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "atan": np.arctan}


class Trial:
    def __init__(self, problem: Problem, seed: int, budget: int) -> None:
        self.seed = seed
        self.budget = budget
        self.lower, self.upper = np.array(problem["lower"]), np.array(problem["upper"])
        self.evaluations = 0
        self.solved_at = math.inf
        # An exact fit's certified cost is rounding, which no two programs share.
        self._target = max(problem["certified_rss"] * (1 + 1e-6), 1e-20)
        self._names = problem["parameters"]
        columns = {name: np.array(values) for name, values in problem["data"].items()}
        self._scope = {"__builtins__": {}, "pi": np.pi, **FUNCTIONS, **columns}
        residuals = f"{problem['model']} - ({problem['response']})".replace("^", "**")
        self._residuals = compile(residuals, problem["name"], "eval")

    @property
    def over(self) -> bool:
        return self.evaluations >= self.budget or self.solved_at < math.inf

    def __call__(self, x: Array) -> float:
        with np.errstate(all="ignore"):
            residuals = eval(self._residuals, self._scope, dict(zip(self._names, x, strict=True)))
            cost = float(residuals @ residuals)
        if not self.over:
            self.evaluations += 1
            if cost <= self._target:
                self.solved_at = self.evaluations
        return cost if cost < 1e300 else 1e300
