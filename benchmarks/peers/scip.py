"""SCIP's spatial branch and bound, which also proves its answers."""

from typing import Any

import pyscipopt
from constrained_problems import Problem, conditions, cost_of, is_near_best


def solves(problem: Problem, seconds: float) -> bool:
    """By its own cost and its own tolerances. The parameters must be scalars."""
    model = pyscipopt.Model()
    model.hideOutput()
    model.setParam("limits/time", seconds)
    functions = ("log", "exp", "sqrt", "sin", "cos")
    scope: dict[str, Any] = {name: getattr(pyscipopt, name) for name in functions}
    for name, stated in problem["parameters"].items():
        is_integer = isinstance(stated, dict)
        lower, upper = (stated["min"], stated["max"]) if is_integer else stated
        scope[name] = model.addVar(name, "I" if is_integer else "C", lower, upper)
    # Its objective must be linear, so a variable stands above the cost.
    cost = model.addVar("cost", lb=None)
    model.addCons(cost_of(problem, scope) - cost <= 0)
    model.setObjective(cost)
    for value, is_equality in conditions(problem, scope):
        model.addCons(value == 0 if is_equality else value <= 0)
    model.optimize()
    return model.getNSols() > 0 and is_near_best(problem, model.getObjVal())
