"""The problems that every solver is given, and their mathematics."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Tensor = Any  # an array of NumPy, JAX or PyTorch

ROOT = Path(__file__).resolve().parent.parent

# A pose is tx, ty, tz, yaw, pitch, roll, focal length, then a coefficient for each shape mode.
ANGLES = slice(3, 6)
SHAPE = 7
DISTINCT_FACES = 16_384  # a larger batch repeats them
POSE_FOCAL_PX = 600.0
CONSTRICTION = 0.7298437881283576  # Clerc and Kennedy's factor for two pulls of 2.05


@dataclass(frozen=True)
class Rule:
    """The textbook update, with both pulls equal and positions clamped."""

    first_inertia: float
    last_inertia: float
    pull: float
    max_velocity: float  # a share of each range


CLASSIC_RULE = Rule(0.9, 0.4, 2.0, 0.1)
CONSTRICTION_RULE = Rule(CONSTRICTION, CONSTRICTION, 2.05 * CONSTRICTION, 0.2)


@dataclass(frozen=True)
class Work:
    """The job configs/JOB.yaml at a given size. `faces` leaves the swarm to swarmfit's defaults."""

    job: Literal["classic", "rastrigin", "faces"]
    precision: Literal["float32", "float64", "auto"] = "auto"
    rows: int = 1
    particles: int = 24
    dimensions: int = 17
    iterations: int = 3000

    @property
    def rule(self) -> Rule:
        return CLASSIC_RULE if self.job == "classic" else CONSTRICTION_RULE

    def inertias(self) -> Array:
        """One for each iteration: a ramp that drops to its end half way."""
        progress = np.arange(self.iterations, dtype=np.float64) / self.iterations
        first, last = self.rule.first_inertia, self.rule.last_inertia
        return np.where(progress > 0.5, last, first + (last - first) * progress)

    def bounds(self) -> tuple[Array, Array]:
        if self.job == "rastrigin":
            return np.full(self.dimensions, -5.12), np.full(self.dimensions, 5.12)
        shape_limit = np.full(self.dimensions - SHAPE, 3.0)
        return (
            np.concatenate([[-450, -450, 1000, -90, -90, -90, 100], -shape_limit]),
            np.concatenate([[450, 450, 1000, 90, 90, 90, 900], shape_limit]),
        )


@dataclass(frozen=True)
class Model:
    mean: Array  # (points, 3)
    modes: Array  # (modes, points, 3)
    centre: tuple[float, float]  # the camera's principal point

    def deform(self, poses: Array) -> Array:
        shifts = poses[..., SHAPE:] @ self.modes.reshape(len(self.modes), -1)
        return self.mean + shifts.reshape(*poses.shape[:-1], -1, 3)


@cache
def load_model(job: str) -> Model:
    name, centre = (
        ("classic_face.csv", (172.766, 306.3046)) if job == "classic" else ("face.csv", (320, 240))
    )
    table = np.genfromtxt(ROOT / "data" / name, delimiter=",", names=True)
    prefixes = [column[:-1] for column in table.dtype.names or () if column.endswith("x")]
    blocks = np.array([[table[prefix + axis] for axis in "xyz"] for prefix in prefixes])
    blocks = np.ascontiguousarray(blocks.transpose(0, 2, 1))
    return Model(blocks[0], blocks[1:], centre)


def rastrigin(xp: ModuleType, x: Tensor) -> Tensor:
    return (x * x + 10 - 10 * xp.cos(2 * np.pi * x)).sum(-1)


def rotate(xp: ModuleType, poses: Tensor, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """R = Ry(yaw) Rx(pitch) Rz(roll), on points of shape (..., points, 3)."""
    radians = poses[..., ANGLES, None] * (np.pi / 180)
    sines, cosines = xp.sin(radians), xp.cos(radians)

    def turn(angle: int, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        sine, cosine = sines[..., angle, :], cosines[..., angle, :]
        return cosine * a - sine * b, sine * a + cosine * b

    x, y = turn(2, points[..., 0], points[..., 1])
    y, z = turn(1, y, points[..., 2])
    z, x = turn(0, z, x)
    return x, y, z


def project(xp: ModuleType, poses: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """Pixels from the principal point."""
    x, y, z = rotate(xp, poses, points)
    scale = poses[..., 6, None] / (z + poses[..., 2, None])
    return scale * (x + poses[..., 0, None]), scale * (y + poses[..., 1, None])


def squared_pixel_error(xp: ModuleType, poses: Tensor, points: Tensor, centred: Tensor) -> Tensor:
    u, v = project(xp, poses, points)
    return ((u - centred[..., 0]) ** 2 + (v - centred[..., 1]) ** 2).sum(-1)


@cache
def true_poses(job: str) -> Array:
    random = np.random.default_rng(1)
    lower, upper = (
        ([-200, -200, 1000, -60, -30, -25, 400], [200, 200, 1000, 60, 30, 25, 800])
        if job == "classic"
        else (
            [-150, -100, 500, -60, -30, -25, POSE_FOCAL_PX],
            [150, 100, 1300, 60, 30, 25, POSE_FOCAL_PX],
        )
    )
    shapes = random.normal(size=(DISTINCT_FACES, len(load_model(job).modes))).clip(-3, 3)
    return np.hstack([random.uniform(lower, upper, (DISTINCT_FACES, SHAPE)), shapes])


@cache
def generated_faces(job: str) -> Array:
    model, poses = load_model(job), true_poses(job)
    exact = np.stack(project(np, poses, model.deform(poses)), axis=-1) + model.centre
    noisy: Array = exact + np.random.default_rng(2).normal(scale=1.0, size=exact.shape)
    return noisy.astype(np.float32).astype(np.float64)  # the same numbers in either precision


def landmarks(work: Work) -> Array:
    """The work's distinct faces in pixels, of shape (faces, points, 2)."""
    if work.job == "classic" and work.rows == 1:
        path = ROOT / "data" / "classic_landmarks.csv"
        row = np.genfromtxt(path, delimiter=",", skip_header=1)
        return np.array(row[1:], dtype=np.float64).reshape(1, -1, 2)
    return generated_faces(work.job)[: work.rows]


def centred_landmarks(work: Work) -> Array:
    centred: Array = landmarks(work) - load_model(work.job).centre
    return centred
