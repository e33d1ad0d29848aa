"""The hard problems' costs and exact gradients, written apart from swarmfit's formulas.

They check swarmfit's answers, and the peers minimize them. `xp` is NumPy or jax.numpy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist, squareform

Array = NDArray[np.float64]
Tensor = Any
TINY = 1e-30  # keeps a gradient finite where a square root's argument is 0


class Cost(Protocol):
    def value(self, xp: Any, x: Tensor) -> Tensor: ...
    def with_gradient(self, x: Array) -> tuple[float, Array]: ...


# A pair's energy and its derivative, as functions of the squared distance.
Potential = Callable[[Any, Tensor], tuple[Tensor, Tensor]]


def lennard_jones(_xp: Any, squared: Tensor) -> tuple[Tensor, Tensor]:
    inverse = 1 / squared
    sixth = inverse * inverse * inverse
    return 4 * sixth * (sixth - 1), (12 - 24 * sixth) * sixth * inverse


def morse(xp: Any, squared: Tensor) -> tuple[Tensor, Tensor]:
    """With a range parameter of 6."""
    distance = xp.sqrt(squared)
    decay = xp.exp(6 - 6 * distance)
    return decay * (decay - 2), 6 * decay * (1 - decay) / distance


def coulomb(xp: Any, squared: Tensor) -> tuple[Tensor, Tensor]:
    inverse = 1 / xp.sqrt(squared)
    return inverse, -0.5 * inverse / squared


@dataclass(frozen=True)
class Cluster:
    """A point is all x, then all y, then all z."""

    potential: Potential

    def value(self, xp: Any, x: Tensor) -> Tensor:
        points = x.reshape(3, -1)
        if xp is np:
            return self.potential(np, pdist(points.T, "sqeuclidean"))[0].sum()
        # A whole matrix has each pair twice, but it needs no gathers and no scatters.
        own = xp.eye(points.shape[1])
        squared = sum((axis[:, None] - axis) ** 2 for axis in points) + own
        return (self.potential(xp, squared)[0] * (1 - own)).sum() / 2

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        points = x.reshape(3, -1)
        energies, slopes = self.potential(np, pdist(points.T, "sqeuclidean"))
        weights = squareform(2 * slopes, checks=False)
        return energies.sum(), (points * weights.sum(axis=0) - points @ weights).ravel()


class Thomson:
    """Charges on a sphere. A point is all polar angles, and then all azimuths."""

    charges = Cluster(coulomb)

    @staticmethod
    def places(xp: Any, x: Tensor) -> Tensor:
        polar, azimuth = x.reshape(2, -1)
        ring = xp.sin(polar)
        return xp.concatenate([ring * xp.cos(azimuth), ring * xp.sin(azimuth), xp.cos(polar)])

    def value(self, xp: Any, x: Tensor) -> Tensor:
        return self.charges.value(xp, self.places(xp, x))

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        polar, azimuth = x.reshape(2, -1)
        energy, gradient = self.charges.with_gradient(self.places(np, x))
        by_x, by_y, by_z = gradient.reshape(3, -1)
        sine, cosine, ring = np.sin(azimuth), np.cos(azimuth), np.sin(polar)
        by_polar = np.cos(polar) * (by_x * cosine + by_y * sine) - ring * by_z
        return energy, np.concatenate([by_polar, ring * (by_y * cosine - by_x * sine)])


def root(xp: Any, x: Tensor) -> Tensor:
    return xp.sqrt(xp.abs(x) + TINY)


def root_and_slope(x: Array) -> tuple[Array, Array]:
    value = root(np, x)
    return value, np.copysign(0.5, x) / value


def chained(by_left: Array, by_right: Array) -> Array:
    """The gradient of a sum whose terms each take two neighbouring coordinates."""
    gradient = np.append(by_left, 0)
    gradient[1:] += by_right
    return gradient


class Rana:
    def value(self, xp: Any, x: Tensor) -> Tensor:
        left, right = x[:-1], x[1:] + 1
        s, t = root(xp, right - left), root(xp, right + left)
        return (left * xp.sin(s) * xp.cos(t) + right * xp.cos(s) * xp.sin(t)).sum()

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        left, right = x[:-1], x[1:] + 1
        (s, s_slope), (t, t_slope) = root_and_slope(right - left), root_and_slope(right + left)
        sin_s, cos_s, sin_t, cos_t = np.sin(s), np.cos(s), np.sin(t), np.cos(t)
        first, second, cosines, sines = sin_s * cos_t, cos_s * sin_t, cos_s * cos_t, sin_s * sin_t
        by_s = (left * cosines - right * sines) * s_slope
        by_t = (right * cosines - left * sines) * t_slope
        gradient = chained(first - by_s + by_t, second + by_s + by_t)
        return float(left @ first + right @ second), gradient


class Eggholder:
    def value(self, xp: Any, x: Tensor) -> Tensor:
        left, right = x[:-1], x[1:] + 47
        s, t = root(xp, right + left / 2), root(xp, left - right)
        return -(right * xp.sin(s) + left * xp.sin(t)).sum()

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        left, right = x[:-1], x[1:] + 47
        (s, s_slope), (t, t_slope) = root_and_slope(right + left / 2), root_and_slope(left - right)
        sin_s, sin_t = np.sin(s), np.sin(t)
        by_s, by_t = right * np.cos(s) * s_slope, left * np.cos(t) * t_slope
        gradient = chained(sin_t + by_s / 2 + by_t, sin_s + by_s - by_t)
        return -float(right @ sin_s + left @ sin_t), -gradient


class Michalewicz:
    def value(self, xp: Any, x: Tensor) -> Tensor:
        wave = xp.sin(xp.arange(1, len(x) + 1) / np.pi * x * x)
        return -(xp.sin(x) * (wave * wave) ** 10).sum()

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        rate = np.arange(1, len(x) + 1) / np.pi * x
        wave, height = np.sin(rate * x), np.sin(x)
        power = (wave * wave) ** 9 * wave
        gradient = power * (np.cos(x) * wave + 40 * height * rate * np.cos(rate * x))
        return -float(height @ (power * wave)), -gradient


@dataclass(frozen=True)
class Circles:
    """The negated sum of the radii. A point is all x, then all y, then all radii."""

    count: int

    @cached_property
    def pairs(self) -> tuple[Tensor, ...]:
        return np.triu_indices(self.count, 1)

    def value(self, _xp: Any, x: Tensor) -> Tensor:
        return -x[-self.count :].sum()

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        return self.value(np, x), np.repeat([0.0, 0.0, -1.0], self.count)

    def gaps(self, point: Array) -> Array:
        """Between each circle and each wall, and then between circles. None may be negative."""
        (x, y, r), (i, j) = point.reshape(3, -1), self.pairs
        between = np.hypot(x[i] - x[j], y[i] - y[j]) - r[i] - r[j]
        return np.concatenate([x - r, 1 - x - r, y - r, 1 - y - r, between])

    def largest_miss(self, point: Array) -> float:
        """Of the constraints as the job states them, with squared distances between circles."""
        (x, y, r), (i, j) = point.reshape(3, -1), self.pairs
        overlaps = (r[i] + r[j]) ** 2 - (x[i] - x[j]) ** 2 - (y[i] - y[j]) ** 2
        return float(max(overlaps.max(), -self.gaps(point)[: 4 * self.count].min()))

    def gap_gradients(self, point: Array) -> Array:
        (x, y, _), (i, j), n = point.reshape(3, -1), self.pairs, self.count
        walls = np.kron([[1, 0, -1], [-1, 0, -1], [0, 1, -1], [0, -1, -1]], np.eye(n))
        between, rows = np.zeros((len(i), 3, n)), np.arange(len(i))
        apart = np.column_stack([x[i] - x[j], y[i] - y[j]])
        way = apart / (np.linalg.norm(apart, axis=1, keepdims=True) + TINY)
        between[rows, :2, i], between[rows, :2, j] = way, -way
        between[rows, 2, i] = between[rows, 2, j] = -1
        return np.vstack([walls, between.reshape(len(i), -1)])
