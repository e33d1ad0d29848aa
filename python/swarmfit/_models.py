"""A Python function as the model of a fit."""

import inspect
from collections.abc import Callable, Container, Mapping
from typing import Any

import numpy as np

from ._core import InputError
from ._keys import Floats

Model = Callable[[list[Floats], int], Floats]


def model_of(
    function: Callable[..., Any],
    parameters: Mapping[str, Any],
    variables: Container[str],
    observables: int,
    of_noise: Container[str],
) -> tuple[str, Model]:
    """The formula that names the function's arguments, and what the solver calls."""
    try:
        declared = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError("formula: expected a function whose arguments have names") from None
    named = [each for each in declared if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    names = [
        each.name
        for each in named
        if each.default is each.empty or each.name in parameters or each.name in variables
    ]
    if any(each.kind == each.VAR_KEYWORD for each in declared):
        names += [name for name in parameters if name not in names]
    if unused := [name for name in parameters if name not in names and name not in of_noise]:
        raise InputError(f"parameters: the function has no argument called {unused[0]}")
    by_position = sum(each.kind == each.POSITIONAL_ONLY and each.name in names for each in named)
    # A NumPy scalar overflows quietly, as an array does, where Python's own would raise.
    is_number = [name in parameters and not _has_size(parameters[name]) for name in names]

    def call(arrays: list[Floats], count: int) -> Floats:
        values = [array[0] if one else array for array, one in zip(arrays, is_number, strict=True)]
        keywords = dict(zip(names[by_position:], values[by_position:], strict=True))
        with np.errstate(all="ignore"):
            result = function(*values[:by_position], **keywords)
        return _values_of(result, observables, count // observables)

    return f"f({', '.join(f'`{name}`' for name in names)})", call


def _has_size(bounds: Any) -> bool:
    return isinstance(bounds, Mapping) and bounds.get("size") is not None


def _values_of(result: Any, observables: int, points: int) -> Floats:
    array = np.asarray(result)
    if array.dtype.kind == "c":
        raise InputError(
            "the function's result cannot be complex; for two y, return its real and imag parts"
        )
    shapes = [(points,), ()] if observables == 1 else [(observables, points), (points, observables)]
    if array.dtype.kind not in "fiub" or array.shape not in shapes:
        given = f"the shape {array.shape}" if array.dtype.kind in "fiub" else type(result).__name__
        raise InputError(f"the function returned {given}; expected numbers of shape {shapes[0]}")
    if array.shape != shapes[0]:
        array = np.broadcast_to(array.T, shapes[0])
    return np.require(array, float, "C").ravel()
