"""One solver's run on one BBOB problem: the objective that it sees, and the targets it reaches."""

import contextlib
import tempfile
from dataclasses import dataclass

import cocoex
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LOWER, UPPER = -5.0, 5.0
TARGETS = [10 ** (2 - step / 5) for step in range(51)]  # above the optimum, 1e2 to 1e-8
BOXES = {
    "standard": "-5 to 5",
    "off-centre": "one end of each range moved out to between 5 and 20",
    "uneven": "each range widened by its own factor, from 1 to 1,000",
    "on-bounds": "every third range cut off at the optimum",
    "logarithmic": "1e-5 to 1e5, for a function of the logarithms",
    "mixint": "the suite bbob-mixint, where four fifths of the dimensions are integers",
}


@dataclass(frozen=True)
class Task:
    function: int
    dimensions: int
    instance: int
    budget: int
    box: str = "standard"

    @property
    def seed(self) -> int:
        return self.instance


class Trial:
    """Counts every evaluation. A solver learns nothing from it but costs, and when to stop."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.evaluations = 0
        self.over = False
        self.hits: list[int] = []  # the evaluation that first reached each target
        self.excesses: list[float] = []  # of each evaluation's cost over the optimum
        self.integers = 0  # the first dimensions
        if task.box == "mixint":
            self._open_mixint()
            return
        self._problem = cocoex.BareProblem("bbob", task.function, task.dimensions, task.instance)
        self._optimum = self._problem.best_value()
        self.lower, self.upper = self._bounds()

    def _open_mixint(self) -> None:
        task = self.task
        chosen = f"dimensions: {task.dimensions} function_indices: {task.function}"
        self._suite = cocoex.Suite("bbob-mixint", f"instances: {task.instance}", chosen)
        problem = self._suite[0]
        self._problem = lambda points: [problem(point) for point in points]
        self.lower, self.upper = problem.lower_bounds, problem.upper_bounds
        self.integers = problem.number_of_integer_variables
        # COCO gives this suite's optimum only as a file, in the current folder.
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            problem._best_parameter("print")
            self._optimum = problem(np.loadtxt("._bbob_problem_best_parameter.txt"))

    def _bounds(self) -> tuple[Array, Array]:
        size, box = self.task.dimensions, self.task.box
        lower, upper = np.full(size, LOWER), np.full(size, UPPER)
        random = np.random.default_rng([self.task.function, self.task.instance])
        if box == "off-centre":
            factors, is_lower = random.uniform(1, 4, size), random.random(size) < 0.5
            return lower * np.where(is_lower, factors, 1), upper * np.where(is_lower, 1, factors)
        if box == "uneven":
            factors = 1000 ** random.random(size)
            return lower * factors, upper * factors
        if box == "on-bounds":
            optimum, is_cut = self._problem.best_parameter(), np.arange(size) % 3 == 0
            lower = np.where(is_cut & (optimum < 0), optimum, lower)
            upper = np.where(is_cut & (optimum >= 0), optimum, upper)
        return (10**lower, 10**upper) if box == "logarithmic" else (lower, upper)

    def __call__(self, x: Array) -> float:
        return float(self.costs(np.array([x]))[0])

    def costs(self, points: Array) -> Array:
        inputs = np.log10(points) if self.task.box == "logarithmic" else points
        costs: Array = np.atleast_1d(self._problem(inputs))
        for excess in (costs - self._optimum).tolist():
            if self.over:
                break
            self.evaluations += 1
            self.excesses.append(excess)
            while not self.over and excess <= TARGETS[len(self.hits)]:
                self.hits.append(self.evaluations)
                self.over = len(self.hits) == len(TARGETS)
            self.over |= self.evaluations == self.task.budget
        return costs
