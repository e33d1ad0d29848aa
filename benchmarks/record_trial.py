"""One run on a hard problem: it keeps the best cost, and ends at the target or the time limit."""

import math
import statistics
import time
from dataclasses import dataclass, field

import numpy as np
from record_costs import Array
from record_problems import Problem
from report import duration


@dataclass(frozen=True)
class Outcome:
    cost: float
    seconds: float


def reached(problem: Problem, outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.cost <= problem.target_cost]


def median_value(problem: Problem, outcomes: list[Outcome]) -> str:
    cost = statistics.median_low(outcome.cost for outcome in outcomes)
    return f"{problem.sign * cost:.8g}" if math.isfinite(cost) else "infeasible"


def summary(problem: Problem, outcomes: list[Outcome]) -> str:
    """The median time if most runs reached the target, and otherwise the median value."""
    hits = sorted(outcome.seconds for outcome in reached(problem, outcomes))
    middle = len(outcomes) // 2
    figure = duration(hits[middle]) if len(hits) > middle else median_value(problem, outcomes)
    return f"{figure} ({len(hits)} of {len(outcomes)})"


class TrialOver(Exception):
    """Ends a peer from inside its cost function."""


@dataclass
class Trial:
    problem: Problem
    seconds: float
    best: float = math.inf
    started: float = field(default_factory=time.perf_counter)

    def outcome(self) -> Outcome:
        return Outcome(self.best, time.perf_counter() - self.started)

    def check_the_time(self) -> None:
        if time.perf_counter() - self.started >= self.seconds:
            raise TrialOver

    def record(self, x: Array, cost: float) -> float:
        self.check_the_time()
        if cost < self.best and self.problem.meets_constraints(x):
            self.best = cost
            if cost <= self.problem.target_cost:
                raise TrialOver
        return cost

    def value(self, x: Array) -> float:
        return self.record(x, float(self.problem.cost.value(np, x)))

    def with_gradient(self, x: Array) -> tuple[float, Array]:
        cost, gradient = self.problem.cost.with_gradient(x)
        return self.record(x, float(cost)), gradient
