"""pyswarms on a vectorised objective.

The loop is built from its `backend`, since `GlobalBestPSO` keeps every iteration's positions and
cannot follow the classic job's inertia.
"""

from collections.abc import Callable

import numpy as np
import pyswarms
import work as problems
from measure import Answer, Run, time_repeats, timed
from pyswarms import backend
from pyswarms.backend.handlers import BoundaryHandler, VelocityHandler
from pyswarms.backend.topology import Star
from work import Array, Work


def objective(work: Work) -> Callable[[Array], Array]:
    if work.job == "rastrigin":
        return lambda x: problems.rastrigin(np, x)
    model, centred = problems.load_model(work.job), problems.centred_landmarks(work)[0]
    return lambda x: problems.squared_pixel_error(np, x, model.deform(x), centred)


def run(work: Work, _variant: str) -> Run:
    cost = objective(work)
    bounds = lower, upper = work.bounds()
    max_speed = work.rule.max_velocity * (upper - lower)
    speeds = (-max_speed, max_speed)
    topology, clamp, keep = Star(), BoundaryHandler("nearest"), VelocityHandler("unmodified")

    def solve() -> Answer:
        np.random.seed(1)
        swarm = backend.create_swarm(work.particles, work.dimensions, bounds=bounds, clamp=speeds)
        swarm.pbest_cost = np.full(work.particles, np.inf)
        for inertia in work.inertias():
            swarm.current_cost = cost(swarm.position)
            swarm.pbest_pos, swarm.pbest_cost = backend.compute_pbest(swarm)
            swarm.best_pos, swarm.best_cost = topology.compute_gbest(swarm)
            swarm.options = {"w": inertia, "c1": work.rule.pull, "c2": work.rule.pull}
            swarm.velocity = topology.compute_velocity(swarm, speeds, keep, bounds)
            swarm.position = topology.compute_position(swarm, bounds, clamp)
        return Answer(np.array([swarm.best_pos]), np.array([swarm.best_cost]))

    _, cold_seconds = timed(solve)
    answer, warm_seconds = time_repeats(solve)
    return Run(answer, cold_seconds, warm_seconds, f"pyswarms {pyswarms.__version__}")
