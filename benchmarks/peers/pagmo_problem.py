"""A function and its bounds, as pagmo takes them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass
class PagmoProblem:
    cost: Callable[[Array], float]
    lower: Array
    upper: Array

    def __deepcopy__(self, _memo: object) -> "PagmoProblem":
        return self  # pagmo copies its problem, and the copies must share one count

    def fitness(self, x: Array) -> list[float]:
        return [self.cost(x)]

    def get_bounds(self) -> tuple[Array, Array]:
        return self.lower, self.upper
