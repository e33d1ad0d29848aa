"""The textbook swarm in JAX: one compiled scan over the iterations, mapped over the rows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import work as problems
from measure import Answer, Run, UnavailableError, time_repeats, timed
from work import SHAPE, Tensor, Work

MOST_DRAWS_AHEAD = 2**27


class Setting(NamedTuple):
    generator: str
    unroll: int
    draws_ahead: bool = False  # all random numbers before the loop, which saves it a kernel


def settings_to_try(work: Work) -> list[Setting]:
    """Which is fastest depends on the size."""
    settings = [Setting(generator, 4) for generator in ("threefry2x32", "philox4x32", "unsafe_rbg")]
    if 2 * work.rows * work.particles * work.dimensions * work.iterations <= MOST_DRAWS_AHEAD:
        return [*settings, Setting("philox4x32", 8, draws_ahead=True)]
    return [*settings, Setting("threefry2x32", 1), Setting("philox4x32", 1)]


class Swarm(NamedTuple):
    position: Tensor
    velocity: Tensor
    best_position: Tensor
    best_cost: Tensor


def objective(work: Work) -> Callable[[Tensor, Tensor], Tensor]:
    if work.job == "rastrigin":
        return lambda x, _: problems.rastrigin(jnp, x)
    model = problems.load_model(work.job)
    mean, modes = model.mean.astype(work.precision), model.modes.astype(work.precision)

    def cost(x: Tensor, centred: Tensor) -> Tensor:
        # Unlike a matrix product, this sum fuses with its neighbours.
        points = mean + sum(x[:, SHAPE + i, None, None] * mode for i, mode in enumerate(modes))
        return problems.squared_pixel_error(jnp, x, points, centred)

    return cost


def search(work: Work, setting: Setting, key: Tensor, data: Tensor) -> tuple[Tensor, Tensor]:
    cost = objective(work)
    lower, upper = (bound.astype(work.precision) for bound in work.bounds())
    max_speed = work.rule.max_velocity * (upper - lower)

    def draw(key: Tensor) -> Tensor:
        shape = (2, work.rows, work.particles, work.dimensions)
        return jax.random.uniform(key, shape, work.precision)

    def scatter(data: Tensor, place: Tensor, speed: Tensor) -> Swarm:
        position = lower + place * (upper - lower)
        return Swarm(position, (2 * speed - 1) * max_speed, position, cost(position, data))

    def best(swarm: Swarm) -> tuple[Tensor, Tensor]:
        leader = jnp.argmin(swarm.best_cost)
        return swarm.best_position[leader], swarm.best_cost[leader]

    def move(inertia: Tensor, swarm: Swarm, data: Tensor, own: Tensor, social: Tensor) -> Swarm:
        x = swarm.position
        pull = own * (swarm.best_position - x) + social * (best(swarm)[0] - x)
        velocity = jnp.clip(inertia * swarm.velocity + work.rule.pull * pull, -max_speed, max_speed)
        x = jnp.clip(x + velocity, lower, upper)
        costs = cost(x, data)
        best_position = jnp.where((costs < swarm.best_cost)[:, None], x, swarm.best_position)
        return Swarm(x, velocity, best_position, jnp.minimum(costs, swarm.best_cost))

    def iterate(swarms: Swarm, step: tuple[Tensor, Tensor]) -> tuple[Swarm, None]:
        inertia, chance = step
        own, social = chance if setting.draws_ahead else draw(chance)
        return jax.vmap(partial(move, inertia))(swarms, data, own, social), None

    keys = jax.random.split(key, work.iterations + 1)
    chances = jax.vmap(draw)(keys[1:]) if setting.draws_ahead else keys[1:]
    steps = work.inertias().astype(work.precision), chances
    swarms = jax.vmap(scatter)(data, *draw(keys[0]))
    swarms, _ = jax.lax.scan(iterate, swarms, steps, unroll=setting.unroll)
    points, costs = jax.vmap(best)(swarms)
    return points, costs


def run(work: Work, _variant: str) -> Run:
    if jax.default_backend() != "gpu":
        raise UnavailableError("JAX finds no GPU")
    jax.config.update("jax_enable_x64", work.precision == "float64")
    rows = problems.centred_landmarks(work) if work.job == "classic" else np.zeros(work.rows)
    data = jnp.asarray(rows, work.precision)

    def prepare(setting: Setting) -> Callable[[], tuple[Tensor, Tensor]]:
        key = jax.random.key(1, impl=setting.generator)
        compiled = jax.jit(partial(search, work, setting)).lower(key, data).compile()
        return lambda: jax.block_until_ready(compiled(key, data))

    settings = settings_to_try(work)
    with ThreadPoolExecutor() as pool:
        prepared = list(pool.map(lambda setting: timed(partial(prepare, setting)), settings))
    first_seconds = [timed(solve)[1] for solve, _ in prepared]
    fastest = int(np.argmin([timed(solve)[1] for solve, _ in prepared]))

    solve, compile_seconds = prepared[fastest]
    (points, costs), warm_seconds = time_repeats(solve)
    generator, unroll, draws_ahead = settings[fastest]
    return Run(
        Answer(np.asarray(points), np.asarray(costs)),
        compile_seconds + first_seconds[fastest],
        warm_seconds,
        f"JAX {jax.__version__}",
        f"{generator}, unroll {unroll}" + (", drawn ahead" if draws_ahead else ""),
    )
