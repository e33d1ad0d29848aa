"""The search for one point."""

from collections.abc import Callable, Mapping
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._black_box import Arguments, minimum_of, search
from ._bounds import integers_of, pairs_of, suspicions, take_constraints
from ._calls import Map
from ._core import InputError
from ._jobs import solve
from ._keys import Keys, Path, add, keys_of
from ._results import Callback, Result, cells_of_row, result_of, warn
from ._table import Table

Bounds = ArrayLike | Mapping[str, Any]


def _as_vector(pairs: Any, x0: ArrayLike | None) -> dict[str, Any]:
    try:
        low, high = zip(*pairs, strict=True)
    except (TypeError, ValueError):
        raise InputError(
            "bounds: expected (min, max) for each element of the formula's vector x; "
            "or name the parameters, as in {'a': (0, 1), 'b': (-5, 5)}"
        ) from None
    ends = {
        key: ends[0] if len(set(ends)) == 1 else ends for key, ends in (("min", low), ("max", high))
    }
    return {"x": {**ends, "size": len(low), "start": x0}}


def _as_elements(pairs: Any, x0: Any, integers: list[bool]) -> dict[str, Any]:
    """A vector is whole in all its elements or in none, so a mixed one is joined from numbers."""
    starts = [None] * len(pairs) if x0 is None else x0
    return {
        f"x_{i}": {"min": low, "max": high, "start": start, "integer": is_integer}
        for i, ((low, high), start, is_integer) in enumerate(
            zip(pairs, starts, integers, strict=False)
        )
    }


def formula_keys(
    kind: str, formula: str | None, bounds: Bounds, x0: ArrayLike | None, settings: dict[str, Any]
) -> Keys:
    is_named = hasattr(bounds, "keys")
    integrality = settings.pop("integrality", None)
    if is_named and not (x0 is None and integrality is None):
        raise InputError("named parameters take `start` and `integer`, not x0 or integrality")
    if take_constraints(settings, is_named).functions:
        raise InputError("constraints: a formula takes no function among them; write that as one")
    parameters: Any = bounds if is_named else _as_vector(bounds, x0)
    if integers := integers_of(integrality, bounds):
        parameters = _as_elements(bounds, x0, integers)
        formula = f"x = [{', '.join(parameters)}]; {formula or ''}"
    keys = keys_of(settings, f"{kind}.")
    add(keys, f"{kind}.formula", formula)
    add(keys, f"{kind}.parameters", parameters)
    return keys


def _formula_result(row: _core.Results, keys: Mapping[str, object], kind: str) -> Result:
    cells = cells_of_row(row)
    names = {key.split(".")[2] for key in keys if key.startswith(f"{kind}.parameters.")}
    elements: dict[str, list[float]] = {}
    for column, cell in cells.items():
        name = column.partition("[")[0]  # a vector's columns are NAME[0], NAME[1], ...
        if name in names:
            elements.setdefault(name, []).append(float(cell))

    x = np.array([value for values in elements.values() for value in values])
    result = result_of(row, cells, x, "doubt" not in names)
    result["parameters"] = {
        name: cells[name] if name in cells else np.array(values)
        for name, values in elements.items()
    }
    return result


@overload
def minimize(
    fun: str | Callable[..., Any], bounds: Bounds, *, each: None = None, **settings: Any
) -> Result: ...
@overload
def minimize(fun: str, bounds: Bounds, *, each: object, **settings: Any) -> Table: ...
def minimize(
    fun: str | Callable[..., Any],
    bounds: Bounds,
    *,
    args: Any = (),
    x0: ArrayLike | None = None,
    vectorized: bool = False,
    workers: int | Map | None = 1,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    each: object = None,
    **settings: Any,
) -> Result | Table:
    """Finds the lowest cost within bounds.

    fun:         a formula, which runs on any device; or `fun(x, *args)`, which returns a number
                 or a dict of outputs for `formula` and `constraints`
    bounds:      (min, max) for each dimension; or names and their bounds, and then x is a dict
    x0:          a guess; the result is never worse
    vectorized:  fun maps an array of shape (points, dimensions) to one of shape (points,)
    workers:     how many processes call fun, -1 for all cores; or a map, such as a pool's or Dask's
    callback:    gets a `Progress` after each iteration, and stops the run by returning True
    checkpoint:  a file to save the work in; with `resume`, it goes on from there
    each:        for a formula, a dict of arrays, a data frame or a file. Each row is a problem
                 whose constants are the columns, and the result is a `Table`, which
                 `on_device=True` returns in the GPU's memory

    A function also takes `history`, `earlier`, `timeout`, `on_error`, `noisy`, `batch` and
    `asynchronous`. A list of bounds also takes `integrality` and SciPy's constraints.
    """
    return _search(
        "minimize",
        fun,
        bounds,
        args,
        x0,
        vectorized,
        workers,
        callback,
        checkpoint,
        resume,
        each,
        settings,
    )


@overload
def maximize(
    fun: str | Callable[..., Any], bounds: Bounds, *, each: None = None, **settings: Any
) -> Result: ...
@overload
def maximize(fun: str, bounds: Bounds, *, each: object, **settings: Any) -> Table: ...
def maximize(
    fun: str | Callable[..., Any],
    bounds: Bounds,
    *,
    args: Any = (),
    x0: ArrayLike | None = None,
    vectorized: bool = False,
    workers: int | Map | None = 1,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    each: object = None,
    **settings: Any,
) -> Result | Table:
    """Finds the highest value within bounds. The arguments are those of `minimize`.

    The result, the callback and `target` all have the function's own sign.
    """
    return _search(
        "maximize",
        fun,
        bounds,
        args,
        x0,
        vectorized,
        workers,
        callback,
        checkpoint,
        resume,
        each,
        settings,
    )


def _search(
    kind: str,
    fun: str | Callable[..., Any],
    bounds: Bounds,
    args: Any,
    x0: ArrayLike | None,
    vectorized: bool,
    workers: int | Map | None,
    callback: Callback | None,
    checkpoint: Path | None,
    resume: bool,
    each: object,
    settings: dict[str, Any],
) -> Result | Table:
    workers = 1 if workers is None else getattr(workers, "map", workers)
    if "objectives" in settings:
        raise InputError("objectives: swarmfit.pareto takes several objectives")
    if not hasattr(bounds, "keys"):
        bounds = pairs_of(bounds, x0)
        warn(list(suspicions(bounds)), frames_from_user=2)
    if not isinstance(fun, str):
        if each is not None:
            raise InputError("each needs a formula in place of a function")
        named = Arguments(args, x0, vectorized, workers, callback, checkpoint, resume)
        return search(kind, fun, bounds, named, settings, minimum_of)

    if args != () or workers != 1:
        raise InputError("a formula takes no args or workers")
    on_device = settings.pop("on_device", False)
    if on_device and each is None:
        raise InputError("on_device needs a table of problems in `each`")
    has_integrality = settings.get("integrality") is not None
    keys = formula_keys(kind, fun, bounds, x0, settings)
    add(keys, f"{kind}.each", each)
    rows = solve(None, keys, callback, checkpoint, resume, on_device, frames_from_user=3)
    if each is not None:
        return Table(rows)
    result = _formula_result(rows, keys, kind)
    if has_integrality:
        result["parameters"] = {"x": result["x"]}
    return result
