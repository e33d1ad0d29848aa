"""SciPy and pagmo on a hard problem. Each makes one run, which the caller repeats."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from record_costs import Array, Circles, Cluster, Eggholder, Michalewicz, Rana, Thomson
from record_problems import Problem
from record_trial import Trial
from scipy import optimize

from peers.pagmo_problem import PagmoProblem

Random = np.random.Generator
HOPS_IN_A_RUN = 2000


class Tuning(NamedTuple):
    """What a user who knows the problem would tell a peer. swarmfit is told none of it."""

    step: float  # of a hop, in the problem's units
    temperature: float
    needs_bounds: bool = True  # a cluster holds itself together, and descends faster without them
    start_share: float = 1  # of each range: a cluster is best started dense
    is_nearly_separable: bool = False  # which suits differential evolution


TUNINGS = {
    Cluster: Tuning(0.4, 0.8, needs_bounds=False, start_share=0.6),
    Thomson: Tuning(0.15, 0.1, needs_bounds=False),
    Rana: Tuning(100, 50, is_nearly_separable=True),
    Eggholder: Tuning(200, 100, is_nearly_separable=True),
    Michalewicz: Tuning(0.05, 0.1, is_nearly_separable=True),
    Circles: Tuning(0.1, 0.003),
}


def tuning(problem: Problem) -> Tuning:
    return TUNINGS[type(problem.cost)]


def start_box(problem: Problem) -> tuple[Array, Array]:
    lower, upper = problem.bounds()
    if isinstance(problem.cost, Circles):
        upper[-problem.cost.count :] /= problem.cost.count**0.5  # small enough to fit
    share = tuning(problem).start_share
    return share * lower, share * upper


class Descent:
    """L-BFGS-B, or SLSQP under constraints, in the form of a `method` for SciPy's `minimize`."""

    def __init__(self, trial: Trial) -> None:
        cost, box = trial.problem.cost, optimize.Bounds(*trial.problem.bounds())
        self.trial = trial
        self.settings: dict[str, Any] = {"jac": True, "method": "L-BFGS-B"}
        self.settings["bounds"] = box if tuning(trial.problem).needs_bounds else None
        if isinstance(cost, Circles):
            gaps = {"type": "ineq", "fun": cost.gaps, "jac": cost.gap_gradients}
            options = {"ftol": 1e-10, "maxiter": 300}
            self.settings |= {"method": "SLSQP", "constraints": gaps, "options": options}

    def __call__(self, _cost: object, start: Array, **_ignored: object) -> Any:
        result = optimize.minimize(self.trial.with_gradient, start, **self.settings)
        # A line search that fails at a kink has still gone downhill, and must not be discarded.
        result.success = self.trial.problem.meets_constraints(result.x)
        return result


def basinhopping(trial: Trial, random: Random) -> None:
    tuned = tuning(trial.problem)
    optimize.basinhopping(
        trial.value,
        random.uniform(*start_box(trial.problem)),
        niter=HOPS_IN_A_RUN,
        T=tuned.temperature,
        stepsize=tuned.step,
        minimizer_kwargs={"method": Descent(trial)},
        rng=random,
    )


def dual_annealing(trial: Trial, random: Random) -> None:
    optimize.dual_annealing(
        trial.value,
        np.column_stack(trial.problem.bounds()),
        x0=random.uniform(*start_box(trial.problem)),
        minimizer_kwargs={"method": Descent(trial)},
        rng=random,
    )


@dataclass
class WithGradient(PagmoProblem):
    """pagmo asks for the cost and then for the gradient, so the first call computes both."""

    trial: Trial
    last: tuple[bytes, Array] | None = None

    def fitness(self, x: Array) -> Any:
        cost, gradient = self.trial.with_gradient(x)
        self.last = x.tobytes(), gradient
        circles = self.trial.problem.cost
        return np.append(cost, -circles.gaps(x)) if isinstance(circles, Circles) else [cost]

    def gradient(self, x: Array) -> Array:
        cost = self.trial.problem.cost
        gradient = self.last[1] if self.last and self.last[0] == x.tobytes() else None
        gradient = cost.with_gradient(x)[1] if gradient is None else gradient
        return (
            np.append(gradient, -cost.gap_gradients(x)) if isinstance(cost, Circles) else gradient
        )

    def get_nic(self) -> int:
        cost = self.trial.problem.cost
        return len(cost.gaps(self.lower)) if isinstance(cost, Circles) else 0


def pagmo_evolution(trial: Trial, random: Random) -> None:
    """Self-adaptive differential evolution, and a descent from its best point."""
    import pygmo

    members, generations, rand_1_exp = 20, 20_000, 2
    first, second = map(int, random.integers(2**31, size=2))
    start = pygmo.population(
        PagmoProblem(trial.value, *trial.problem.bounds()), members, seed=first
    )
    evolution = pygmo.sade(generations, variant=rand_1_exp, ftol=1e-4, seed=second)
    Descent(trial)(None, pygmo.algorithm(evolution).evolve(start).champion_x)


def pagmo_hopping(trial: Trial, random: Random) -> None:
    """Monotonic basin hopping around NLopt's L-BFGS, or its SLSQP under constraints."""
    import pygmo

    failures_in_a_row = 200
    lower, upper = trial.problem.bounds()
    problem = pygmo.problem(WithGradient(trial.value, lower, upper, trial))
    problem.c_tol = [trial.problem.section.get("tolerance", 0)] * problem.get_nic()
    descent = pygmo.nlopt("slsqp" if problem.get_nic() else "lbfgs")
    descent.ftol_rel, descent.maxeval = 1e-10, 2000
    start = pygmo.population(problem)
    start.push_back(random.uniform(*start_box(trial.problem)))
    steps = tuning(trial.problem).step / (upper - lower)
    hopping = pygmo.mbh(descent, failures_in_a_row, steps, int(random.integers(2**31)))
    pygmo.algorithm(hopping).evolve(start)


def pagmo(trial: Trial, random: Random) -> None:
    (pagmo_evolution if tuning(trial.problem).is_nearly_separable else pagmo_hopping)(trial, random)
