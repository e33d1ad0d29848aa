"""pymoo and pygmo on a problem with several objectives. Their times are those of the call alone."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from front_problems import Floats, Problem

POINTS = 100
EVALUATIONS = 25_000
Found = tuple[dict[str, Any], float]


class _Box:
    """The parameters as one box of real numbers, which are rounded where they must be."""

    def __init__(self, problem: Problem) -> None:
        self.stated = {
            name: keys if isinstance(keys, dict) else {"min": keys[0], "max": keys[1]}
            for name, keys in problem.parameters.items()
        }
        bounds = []
        for keys in self.stated.values():
            low, high = (
                (0, len(keys["values"]) - 1) if "values" in keys else (keys["min"], keys["max"])
            )
            margin = 0.499 if "values" in keys or keys.get("integer") else 0
            bounds += [(low - margin, high + margin)] * keys.get("size", 1)
        self.lower, self.upper = np.transpose(bounds)

    def values(self, points: Floats) -> dict[str, Any]:
        values, first = {}, 0
        for name, keys in self.stated.items():
            own: Any = (
                points[:, first : first + keys["size"]] if "size" in keys else points[:, first]
            )
            first += keys.get("size", 1)
            if "values" in keys:
                own = np.array(keys["values"])[np.rint(own).astype(int)]
            values[name] = np.rint(own) if keys.get("integer") else own
        return values


def _pymoo(name: str, problem: Problem, seed: int) -> Found:
    from pymoo.algorithms.moo import nsga2, nsga3, sms
    from pymoo.core.problem import Problem as Base
    from pymoo.optimize import minimize
    from pymoo.util.ref_dirs import get_reference_directions

    box = _Box(problem)
    sizes = [each.shape[1] for each in problem.evaluate(box.values(box.upper[None]))]

    def evaluate(_: Any, points: Floats, out: dict[str, Any], *_args: Any, **_keys: Any) -> None:
        pieces = zip("FGH", problem.evaluate(box.values(points)), strict=True)
        out.update({key: np.nan_to_num(x, nan=1e30, posinf=1e30) for key, x in pieces if x.size})

    stated = type("Stated", (Base,), {"_evaluate": evaluate})(
        len(box.lower), *sizes, xl=box.lower, xu=box.upper
    )
    if name == "NSGA-III":
        directions = get_reference_directions("energy", sizes[0], POINTS, seed=1)
        algorithm = nsga3.NSGA3(directions, pop_size=POINTS)
    else:
        algorithm = (nsga2.NSGA2 if name == "NSGA-II" else sms.SMSEMOA)(pop_size=POINTS)
    began = time.perf_counter()
    result = minimize(stated, algorithm, ("n_eval", EVALUATIONS), seed=seed)
    return box.values(result.pop.get("X")), time.perf_counter() - began


class _PygmoProblem:
    def __init__(self, problem: Problem, box: _Box) -> None:
        self.problem, self.box = problem, box

    def batch_fitness(self, points: Floats) -> Floats:
        values = self.box.values(points.reshape(-1, len(self.box.lower)))
        return np.nan_to_num(self.problem.evaluate(values)[0].ravel(), nan=1e30, posinf=1e30)

    fitness = batch_fitness

    def get_bounds(self) -> tuple[Floats, Floats]:
        return self.box.lower, self.box.upper

    def get_nobj(self) -> int:
        return len(self.problem.objectives)


def _pygmo(name: str, problem: Problem, seed: int) -> Found:
    import pygmo

    box = _Box(problem)
    algorithm = getattr(pygmo, name)(gen=EVALUATIONS // POINTS - 1, seed=seed)
    algorithm.set_bfe(pygmo.bfe(pygmo.member_bfe()))
    began = time.perf_counter()
    population = pygmo.population(_PygmoProblem(problem, box), POINTS, seed=seed)
    points = pygmo.algorithm(algorithm).evolve(population).get_x()
    return box.values(points), time.perf_counter() - began


def pymoo_variants(problem: Problem) -> list[Callable[..., Found]]:
    """SMS-EMOA takes minutes beyond three objectives."""
    names = ["NSGA-II", "NSGA-III"] + ["SMS-EMOA"] * (len(problem.objectives) <= 3)
    return [partial(_pymoo, name) for name in names]


def pygmo_variants(problem: Problem) -> list[Callable[..., Found]]:
    """It refuses constraints."""
    return [] if problem.constraints else [partial(_pygmo, name) for name in ("nsga2", "nspso")]
