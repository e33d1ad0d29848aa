"""A multi-start in JAX: thousands of bounded L-BFGS descents at once, in float32.

A step is one gradient for each descent. One that ends starts again at once from a random point, so
none waits for the slowest. SciPy finishes each new best point in float64.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from record_costs import TINY, Circles, Tensor
from record_problems import Problem
from record_trial import Trial

from peers.record_peers import Descent, start_box, tuning

COORDINATES_AT_ONCE = {"gpu": 2**20, "cpu": 2**11}
STEPS_IN_A_CALL = 50
MEMORY = 5  # pairs of L-BFGS
ENOUGH_DECREASE = 1e-4  # Armijo's constant
BACKTRACK = 0.3
LEAST_GAIN = 2e-7  # relative; float32 resolves no less
MOST_IDLE_STEPS = 6
# Overlaps are penalised lightly at first, so that circles can pass each other.
PENALTIES = (3.0, 30.0, 300.0, 3000.0)


class State(NamedTuple):
    x: Tensor
    cost: Tensor  # infinite before a descent's first gradient
    gradient: Tensor
    moves: Tensor  # the newest first; unused rows are 0
    changes: Tensor  # of the gradient
    length: Tensor
    idle: Tensor
    stage: Tensor  # which of the penalties applies
    best_x: Tensor
    best_cost: Tensor


def merit(problem: Problem, point: Tensor, stage: Tensor) -> Tensor:
    cost = problem.cost.value(jnp, point)
    if not isinstance(problem.cost, Circles):
        return cost
    x, y, r = point.reshape(3, -1)
    distances = jnp.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + TINY)
    overlaps = jnp.triu(jax.nn.relu(r[:, None] + r - distances), 1)
    outside = jax.nn.relu(r - jnp.stack([x, 1 - x, y, 1 - y]))
    return cost + jnp.array(PENALTIES)[stage] * ((overlaps**2).sum() + (outside**2).sum())


def dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(axis=-1)  # unlike a matrix product, this fuses with its neighbours


def newton_step(state: State, gradient: Tensor) -> Tensor:
    """The two-loop recursion."""
    curvatures = dot(state.moves, state.changes)
    inverses = jnp.where(curvatures > 0, 1 / curvatures, 0)
    step, shares = -gradient, []
    for k in range(MEMORY):
        shares.append(inverses[k] * dot(state.moves[k], step))
        step -= shares[k] * state.changes[k]
    newest = state.changes[0]
    step *= jnp.where(curvatures[0] > 0, curvatures[0] / dot(newest, newest), 1)
    for k in reversed(range(MEMORY)):
        step += (shares[k] - inverses[k] * dot(state.changes[k], step)) * state.moves[k]
    return step


def started(x: Tensor, stage: Tensor, best_x: Tensor, best_cost: Tensor) -> State:
    history, cost, length = jnp.zeros((MEMORY, len(x))), jnp.float32(jnp.inf), jnp.float32(1)
    return State(x, cost, 0 * x, history, history, length, jnp.int32(0), stage, best_x, best_cost)


def choose(condition: Tensor, yes: State, no: State) -> State:
    return State(*map(partial(jnp.where, condition), yes, no))


def advance(problem: Problem, state: State, random_x: Tensor) -> State:
    lower, upper = problem.bounds() if tuning(problem).needs_bounds else (-np.inf, np.inf)
    free = jnp.where(state.gradient > 0, state.x > lower, state.x < upper)
    step = free * newton_step(state, free * state.gradient)
    step *= state.length * jnp.minimum(1, tuning(problem).step / jnp.abs(step).max())
    x = jnp.clip(state.x + step, lower, upper)
    cost, gradient = jax.value_and_grad(partial(merit, problem))(x, state.stage)

    move, change = x - state.x, free * (gradient - state.gradient)
    remembering = state._replace(
        moves=jnp.vstack([move, state.moves[:-1]]), changes=jnp.vstack([change, state.changes[:-1]])
    )
    moved = choose(dot(move, change) > 0, remembering, state)
    moved = moved._replace(x=x, cost=cost, gradient=gradient, length=jnp.float32(1))
    is_lower = cost < state.cost + ENOUGH_DECREASE * jnp.minimum(dot(move, state.gradient), 0)
    idle = jnp.where(state.cost - cost > LEAST_GAIN * jnp.abs(cost), 0, state.idle + 1)
    state = choose(is_lower, moved, state._replace(length=BACKTRACK * state.length))

    is_last = state.stage == (len(PENALTIES) - 1 if isinstance(problem.cost, Circles) else 0)
    is_best = is_last & (state.cost < state.best_cost)
    following = started(
        jnp.where(is_last, random_x, state.x),
        jnp.where(is_last, 0, state.stage + 1),
        jnp.where(is_best, state.x, state.best_x),
        jnp.where(is_best, state.cost, state.best_cost),
    )
    return choose(idle > MOST_IDLE_STEPS, following, state._replace(idle=idle))


def compiled(problem: Problem) -> Callable[[Trial, np.random.Generator], None]:
    lower, upper = start_box(problem)
    shape = COORDINATES_AT_ONCE[jax.default_backend()] // len(lower), len(lower)

    def scatter(key: Tensor) -> Tensor:
        return jax.random.uniform(key, shape, minval=lower, maxval=upper)

    def begin(seed: Tensor) -> Tensor:
        points = scatter(jax.random.key(seed))
        return jax.vmap(lambda x: started(x, jnp.int32(0), x, jnp.float32(jnp.inf)))(points)

    def go_on(states: State, seed: Tensor) -> tuple[State, Tensor, Tensor]:
        def step(states: State, key: Tensor) -> tuple[State, None]:
            return jax.vmap(partial(advance, problem))(states, scatter(key)), None

        keys = jax.random.split(jax.random.key(seed), STEPS_IN_A_CALL)
        states, _ = jax.lax.scan(step, states, keys)
        leader = states.best_cost.argmin()
        return states, states.best_x[leader], states.best_cost[leader]

    start, steps = jax.jit(begin), jax.jit(go_on)

    def search(trial: Trial, random: np.random.Generator) -> None:
        states, best = start(int(random.integers(2**31))), np.inf
        while True:
            states, x, cost = steps(states, int(random.integers(2**31)))
            if cost < best:
                best = float(cost)
                Descent(trial)(None, np.asarray(x, np.float64))
            trial.check_the_time()

    jax.block_until_ready(steps(start(0), 0))
    return search
