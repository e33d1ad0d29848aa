"""Public constrained problems as jobs, and a check of an answer that shares no code with ours."""

import ast
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

Problem = dict[str, Any]

NAMES = ("log", "exp", "sqrt", "sum", "sin", "cos", "prod", "dot", "abs", "min", "where", "pi")
NUMPY = {name: getattr(np, name) for name in NAMES} | {
    "range": np.arange,
    "join": lambda *parts: np.hstack(parts),
}


def load(file: Path) -> list[Problem]:
    """Those that have a known feasible point."""
    return [problem for problem in json.loads(file.read_text()) if problem["best"] is not None]


def job_of(problem: Problem) -> dict[str, Any]:
    keys = ("formula", "parameters", "constraints", "tolerance")
    return {"minimize": {key: problem[key] for key in keys}}


def is_near_best(problem: Problem, cost: float) -> bool:
    return bool(cost - problem["best"] <= max(1e-4 * abs(problem["best"]), 1e-6))


class JoinLists(ast.NodeTransformer):
    """In a formula, a list is one vector."""

    def visit_List(self, node: ast.List) -> ast.Call:
        self.generic_visit(node)
        return ast.Call(ast.Name("join", ast.Load()), node.elts, [])


def evaluate(text: str, scope: dict[str, Any]) -> Any:
    tree = JoinLists().visit(ast.parse(text.strip().replace("^", "**"), mode="eval"))
    return eval(compile(ast.fix_missing_locations(tree), "formula", "eval"), scope)


def cost_of(problem: Problem, scope: dict[str, Any]) -> Any:
    """The scope gains the formula's definitions."""
    *definitions, result = problem["formula"].strip().splitlines()
    for line in definitions:
        name, text = line.split("=", 1)
        scope[name.strip()] = evaluate(text, scope)
    return evaluate(result, scope)


def conditions(problem: Problem, scope: dict[str, Any]) -> Iterator[tuple[Any, bool]]:
    """Each value must be 0 if it is an equality, and else at most 0."""
    for constraint in problem["constraints"]:
        parts = re.split("(<=|>=|==)", constraint)
        sides = itertools.pairwise(evaluate(side, scope) for side in parts[::2])
        for (left, right), relation in zip(sides, parts[1::2], strict=True):
            yield right - left if relation == ">=" else left - right, relation == "=="


def is_solved(problem: Problem, row: Mapping[str, Any]) -> bool:
    """By the parameters as they are printed."""
    if row["cost"] is None:
        return False
    scope: dict[str, Any] = {"__builtins__": {}, **NUMPY}
    for name, stated in problem["parameters"].items():
        size = stated.get("size") if isinstance(stated, dict) else None
        values = [row[f"{name}[{i}]"] for i in range(size)] if size else row[name]
        scope[name] = np.array(values, dtype=np.float64)
    with np.errstate(all="ignore"):
        cost = cost_of(problem, scope)
        misses = [np.max(abs(v) if equal else v) for v, equal in conditions(problem, scope)]
    # This check rounds in another order than the solver does.
    allowed = problem["tolerance"] * (1 + 1e-3)
    return is_near_best(problem, cost) and all(miss <= allowed for miss in misses)
