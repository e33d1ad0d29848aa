"""The search for one point."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._costs import Map, as_costs, batch_function, process_pool
from ._jobs import solve
from ._keys import Floats, Path, add, keys_of
from ._results import Callback, Result, goes_on, warn
from ._table import Table

Bounds = ArrayLike | Mapping[str, Any]

_UNSOLVED = {
    "not_finite": "no point has a finite cost",
    "infeasible": "no point meets the constraints",
}
_FIELDS = (
    "x",
    "fun",
    "status",
    "stop",
    "nit",
    "nfev",
    "searches",
    "agreeing",
    "doubt",
    "device",
    "timing",
)


def _pairs_of(bounds: Any, x0: Any) -> Any:
    if hasattr(bounds, "lb"):  # SciPy's Bounds
        lower, upper, _ = np.broadcast_arrays(bounds.lb, bounds.ub, 0 if x0 is None else x0)
        return np.column_stack([lower, upper]).tolist()
    return list(bounds) if isinstance(bounds, zip) else bounds


def _as_vector(bounds: Any, x0: ArrayLike | None) -> dict[str, Any]:
    try:
        pairs = _pairs_of(bounds, x0)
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


def _result(minimum: tuple[Any, ...]) -> Result:
    result = Result(zip(_FIELDS, minimum, strict=True))
    cause = _UNSOLVED.get(result["status"])
    result["success"] = cause is None
    result["message"] = cause or (
        f"{result['agreeing']} of {result['searches']} searches agree; stop: {result['stop']}"
    )
    if result["doubt"]:
        result["message"] += f"; doubt: {_core.explain_doubt(result['doubt'])}"
    return result


def _formula_result(row: _core.Results, keys: Mapping[str, object], kind: str) -> Result:
    numbers, places = iter(row.numbers[0].tolist()), count()
    cells = {
        name: row.texts(next(places))[0] if is_text else next(numbers)
        for name, is_text in zip(row.columns, row.is_text, strict=True)
    }
    names = {key.split(".")[2] for key in keys if key.startswith(f"{kind}.parameters.")}
    elements: dict[str, list[float]] = {}
    for column, cell in cells.items():
        name = column.partition("[")[0]  # a vector's columns are NAME[0], NAME[1], ...
        if name in names:
            elements.setdefault(name, []).append(float(cell))

    x = np.array([value for values in elements.values() for value in values])
    counts = (int(cells[name]) for name in ("iterations", "evaluations", "searches", "agreeing"))
    ending = (cells["cost"], cells["status"], cells["stop"])
    doubt = "" if "doubt" in names else cells["doubt"]
    result = _result((x, *ending, *counts, doubt, row.device, row.timing))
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

    fun:         a formula, which runs on any device and takes `constraints` and `data`;
                 or `fun(x, *args)`
    bounds:      (min, max) for each dimension; for a formula, also names and their bounds
    x0:          a guess; the result is never worse
    vectorized:  fun maps an array of shape (points, dimensions) to one of shape (points,)
    workers:     how many processes call fun, -1 for all cores; or a map, such as a pool's or Dask's
    callback:    gets a `Progress` after each iteration, and stops the run by returning True
    checkpoint:  a file to save the work in; with `resume`, it goes on from there
    each:        for a formula, a dict of arrays, a data frame or a file. Each row is a problem
                 whose constants are the columns, and the result is a `Table`, which
                 `on_device=True` returns in the GPU's memory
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
    if isinstance(fun, str):
        is_named = hasattr(bounds, "keys")
        if args != () or workers != 1 or (x0 is not None and is_named):
            raise InputError("a formula takes no args or workers, and `start` in place of x0")
        on_device = settings.pop("on_device", False)
        if on_device and each is None:
            raise InputError("on_device needs a table of problems in `each`")
        keys = keys_of(settings, f"{kind}.")
        keys[f"{kind}.formula"] = fun
        add(keys, f"{kind}.parameters", bounds if is_named else _as_vector(bounds, x0))
        add(keys, f"{kind}.each", each)
        rows = solve(None, keys, callback, checkpoint, resume, on_device, frames_from_user=3)
        return _formula_result(rows, keys, kind) if each is None else Table(rows)

    if each is not None:
        raise InputError("each needs a formula in place of a function")
    if settings.pop("constraints", None) or isinstance(bounds, dict):
        raise InputError("constraints and named parameters need a formula in place of a function")
    if vectorized and workers != 1:
        raise InputError("give either vectorized or workers")
    call = _core.Call(keys_of(settings, None), goes_on(callback), checkpoint, resume)
    pool = None if callable(workers) or workers == 1 else process_pool(workers)
    try:
        spread = pool.map if pool else workers if callable(workers) else None
        costs_of = batch_function(fun, args, vectorized, spread)
        minimum = call.search(costs_of, _pairs_of(bounds, x0), x0, kind == "maximize")
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)
    warn(call.warnings(), frames_from_user=2)
    return _result(minimum)


class Swarm:
    """The search of `minimize`, for a caller that keeps the loop: `s.tell(f(s.ask()))`."""

    def __init__(self, bounds: ArrayLike, *, x0: ArrayLike | None = None, **settings: Any) -> None:
        self._swarm = _core.Swarm(_pairs_of(bounds, x0), x0, keys_of(settings, None))

    def ask(self) -> Floats:
        """The next points, of shape (points, dimensions). Their count varies."""
        return self._swarm.ask()

    def tell(self, costs: ArrayLike) -> None:
        """A cost for each of the points, in their order. NaN marks a failed evaluation."""
        self._swarm.tell(as_costs(costs))

    @property
    def done(self) -> bool:
        """Whether `minimize` would have returned. Asking on starts again, and keeps the best."""
        return self._swarm.is_done()

    @property
    def x(self) -> Floats:
        """The best point so far. It is empty until a cost is finite."""
        return self._swarm.best_x()

    @property
    def fun(self) -> float:
        return self._swarm.best_cost()

    @property
    def nfev(self) -> int:
        return self._swarm.evaluations()
