"""A list of bounds, with the constraints and the integers that SciPy states beside it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._core import InputError
from ._keys import Floats


def pairs_of(bounds: Any, x0: Any) -> Any:
    if hasattr(bounds, "lb"):  # SciPy's Bounds
        lower, upper, _ = np.broadcast_arrays(bounds.lb, bounds.ub, 0 if x0 is None else x0)
        return np.column_stack([lower, upper]).tolist()
    return list(bounds) if isinstance(bounds, zip) else bounds


def suspicions(bounds: Any) -> Iterator[str]:
    """In two dimensions, pyswarms' (lower, upper) has the shape of two pairs."""
    try:
        (a, b), (c, d) = bounds
        are_arrays = not hasattr(bounds, "ndim") and all(hasattr(each, "ndim") for each in bounds)
        is_likely = a < c and b < d and (are_arrays or a >= b or c >= d)
    except (TypeError, ValueError):
        return
    if is_likely:
        yield (
            f"bounds are read as (min, max) for each dimension: x[0] from {a} to {b}, and x[1] "
            f"from {c} to {d}; if they are (lower, upper), pass list(zip(lower, upper))"
        )


def integers_of(integrality: Any, pairs: Any) -> list[bool] | None:
    if integrality is None:
        return None
    try:
        return list(map(bool, np.broadcast_to(np.asarray(integrality, bool), len(pairs))))
    except (TypeError, ValueError):
        raise InputError("integrality: expected true or false for each of the bounds") from None


class Constraints(NamedTuple):
    """As formulas, with the data and the functions that those name."""

    formulas: list[str]
    data: dict[str, Floats]
    functions: dict[str, Callable[[Floats], Any]]

    def add(self, name: str, value: str, lower: Any, upper: Any) -> None:
        lower, upper = np.broadcast_arrays(np.ravel(lower), np.ravel(upper))
        for i, (low, high) in enumerate(zip(lower.tolist(), upper.tolist(), strict=True)):
            if not low <= high:
                raise InputError(f"constraints: {name} has the bounds {low} to {high}")
            element = value.format("" if len(lower) == 1 else f"[{i}]")
            if low == high:
                self.formulas.append(f"{element} == {low!r}")
                continue
            self.formulas.extend([f"{element} >= {low!r}"] if np.isfinite(low) else [])
            self.formulas.extend([f"{element} <= {high!r}"] if np.isfinite(high) else [])


def _with_arguments(function: Callable[..., Any], args: tuple[Any, ...], x: Floats) -> Any:
    return function(x, *args)


def constraints_of(given: Any, is_named: bool) -> Constraints:
    found = Constraints([], {}, {})
    is_one = isinstance(given, (str, Mapping)) or hasattr(given, "lb")
    for k, each in enumerate([given] if is_one else [] if given is None else given):
        name = f"constraint{k}"
        if isinstance(each, str):
            found.formulas.append(each)
        elif is_named:
            raise InputError("constraints: with named parameters, each must be a formula")
        elif np.any(getattr(each, "keep_feasible", False)):
            raise InputError("constraints: keep_feasible cannot be kept; return NaN outside")
        elif hasattr(each, "A"):
            matrix = each.A.toarray() if hasattr(each.A, "toarray") else each.A
            found.data[name] = np.atleast_2d(np.asarray(matrix, float))
            found.add(name, name + "{} @ x", each.lb, each.ub)
        elif hasattr(each, "fun") and hasattr(each, "lb"):
            found.functions[name] = each.fun
            found.add(name, name + "{}", each.lb, each.ub)
        elif hasattr(each, "lb"):
            found.add(name, "x{}", each.lb, each.ub)
        elif isinstance(each, Mapping) and each.get("type") in ("eq", "ineq") and "fun" in each:
            found.functions[name] = partial(_with_arguments, each["fun"], each.get("args", ()))
            found.add(name, name + "{}", 0, 0 if each["type"] == "eq" else np.inf)
        else:
            raise InputError(
                "constraints: expected a formula, or SciPy's LinearConstraint or "
                f"NonlinearConstraint, and not {each!r:.80}"
            )
    return found


def take_constraints(settings: dict[str, Any], is_named: bool) -> Constraints:
    """Replaces SciPy's objects among the settings by formulas and their data."""
    found = constraints_of(settings.pop("constraints", None), is_named)
    settings["constraints"] = found.formulas or None
    if found.data:
        settings["data"] = {**(settings.get("data") or {}), **found.data}
    return found
