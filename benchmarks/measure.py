"""Times a solver and checks its answer."""

import importlib
import statistics
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np
import work as problems
from work import Array, Work

T = TypeVar("T")

FEWEST_REPEATS = 3
MOST_REPEATS = 15
REPEAT_SECONDS = 1.0


class UnavailableError(Exception):
    """This machine cannot run the solver."""


class WrongAnswerError(Exception):
    """The solver ran, but its time must not be reported."""


@dataclass(frozen=True)
class Solver:
    name: str
    peer: str  # the module in peers/ whose `run(work, variant)` returns a Run
    variant: str = ""


@dataclass(frozen=True)
class Answer:
    points: Array  # (rows, dimensions)
    costs: Array  # as the solver reports them; for faces, the sum of squared pixel errors
    stride: int = 1  # of a huge batch, only every so many rows are checked


@dataclass(frozen=True)
class Run:
    answer: Answer
    cold_seconds: float  # compilation, set-up and the first run
    warm_seconds: list[float]
    version: str
    note: str = ""


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "not run", "failed"]
    note: str
    version: str = ""
    quality: str = ""
    cold_seconds: float = 0
    warm_seconds: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.warm_seconds)


def timed(action: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    outcome = action()
    return outcome, time.perf_counter() - start


def repeat(action: Callable[[], T]) -> list[T]:
    deadline = time.perf_counter() + REPEAT_SECONDS
    outcomes = [action() for _ in range(FEWEST_REPEATS)]
    while len(outcomes) < MOST_REPEATS and time.perf_counter() < deadline:
        outcomes.append(action())
    return outcomes


def time_repeats(action: Callable[[], T]) -> tuple[T, list[float]]:
    """The last outcome, and the wall time of each repeat."""
    runs = repeat(lambda: timed(action))
    return runs[-1][0], [seconds for _, seconds in runs]


def require(condition: bool | np.bool_, complaint: str) -> None:
    if not condition:
        raise WrongAnswerError(complaint)


def exact_costs(work: Work, points: Array, rows: np.ndarray) -> Array:
    if work.job == "rastrigin":
        return np.asarray(problems.rastrigin(np, points))
    shapes = problems.load_model(work.job).deform(points)
    centred = problems.centred_landmarks(work)[rows]
    return np.asarray(problems.squared_pixel_error(np, points, shapes, centred))


def degrees_between(poses: Array, others: Array) -> Array:
    first, second = (np.stack(problems.rotate(np, p, np.eye(3)), -1) for p in (poses, others))
    trace = (first * second).sum(axis=(-1, -2))
    return np.asarray(np.degrees(np.arccos(np.clip((trace - 1) / 2, -1, 1))))


def verify(work: Work, answer: Answer) -> str:
    """Recomputes every cost in float64, and describes how good the answer is."""
    rows = np.arange(0, work.rows, answer.stride) % problems.DISTINCT_FACES
    points = answer.points.astype(np.float64)
    require(len(points) == len(rows), "rows are missing")
    costs = exact_costs(work, points, rows)
    # Wide enough for a cost that was summed in float32.
    require(np.allclose(answer.costs, costs, rtol=1e-3, atol=1e-2), "its cost is not its point's")

    if work.job == "faces":
        errors = degrees_between(points, problems.true_poses(work.job)[rows])
        require(np.median(errors) < 10, "its poses are far from the true ones")
        return f"{np.median(errors):.2f}° off, {np.mean(errors > 10):.1%} over 10°"

    lower, upper = work.bounds()
    require(np.all((points > lower - 1e-3) & (points < upper + 1e-3)), "it left the bounds")
    guesses = np.random.default_rng(3).uniform(lower, upper, (100, work.dimensions))
    best_guess = exact_costs(work, guesses, rows[:1]).min()
    require(costs[0] < best_guess, "it is no better than a hundred guesses")
    return f"{'median ' if work.rows > 1 else ''}cost {np.median(costs):.3g}"


def measure(solver: Solver, work: Work) -> Result:
    try:
        run: Run = importlib.import_module(f"peers.{solver.peer}").run(work, solver.variant)
        quality = verify(work, run.answer)
    except (ModuleNotFoundError, UnavailableError) as reason:
        return Result("not run", str(reason))
    except Exception as error:  # one broken peer must not cost the others their results
        traceback.print_exc()
        return Result("failed", repr(error)[:200])
    return Result("ok", run.note, run.version, quality, run.cold_seconds, run.warm_seconds)
