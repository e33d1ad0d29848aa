"""The search for one point."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._costs import Map, as_costs, batch_function, process_map
from ._jobs import solve
from ._keys import Path, add, keys_of
from ._results import Callback, Floats, Result, goes_on, warn

_UNSOLVED = {
    "not_finite": "no point has a finite cost",
    "infeasible": "no point meets the constraints",
}
_COUNTS = 4  # of a formula's row, after its parameters


def _table_of(bounds: Any, x0: ArrayLike | None) -> Floats:
    """A row of min, max and start for each dimension."""
    try:
        if hasattr(bounds, "lb"):  # SciPy's Bounds
            bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
        pairs = np.asarray(bounds, dtype=np.float64)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError("bounds: expected (min, max) for each dimension, as in [(-5, 5)] * 10")
    table = np.full((len(pairs), 3), np.nan)
    table[:, :2] = pairs
    if x0 is not None:
        if np.shape(x0) != (len(pairs),):
            raise InputError(f"x0: its shape is {np.shape(x0)}, for {len(pairs)} dimensions")
        table[:, 2] = x0
    return table


def _as_vector(bounds: Any, x0: ArrayLike | None) -> dict[str, Any]:
    table = _table_of(bounds, x0)
    if len(table) == 0 or np.any(table[:, :2] != table[0, :2]):
        raise InputError(
            "bounds: a formula's vector x has one finite range for all its elements; "
            "name the parameters, as in {'a': (0, 1), 'b': (-5, 5)}"
        )
    return {"x": {"min": table[0, 0], "max": table[0, 1], "size": len(table), "start": x0}}


def _result(
    info: _core.RunInfo, x: Floats, cost: float, status: str, stop: str, counts: Sequence[int]
) -> Result:
    nit, nfev, searches, agreeing = counts
    found = f"{agreeing} of {searches} searches agree; stopped by: {stop}"
    return Result(
        x=x,
        fun=cost,
        success=status not in _UNSOLVED,
        status=status,
        message=_UNSOLVED.get(status, found),
        stop=stop,
        nit=nit,
        nfev=nfev,
        searches=searches,
        agreeing=agreeing,
        device=info.device,
        timing=info.timing,
    )


def _formula_result(results: _core.Results, parameters: Mapping[str, Any]) -> Result:
    row = results.numbers[0]
    x, counts = row[1:-_COUNTS], [int(count) for count in row[-_COUNTS:].tolist()]
    result = _result(results, x, float(row[0]), results.texts(0)[0], results.texts(1)[0], counts)
    named: dict[str, Any] = {}
    if not any(isinstance(form, Mapping) and "size" in form for form in parameters.values()):
        named.update(zip(parameters, x.tolist(), strict=True))
    else:
        names = [column.partition("[") for column in results.columns[2 : 2 + len(x)]]
        starts = [i for i, (_, _, index) in enumerate(names) if index in ("", "0]")]
        for start, end in zip(starts, [*starts[1:], len(x)], strict=True):
            name, bracket, _ = names[start]
            named[name] = x[start:end] if bracket else float(x[start])
    result["parameters"] = named
    return result


def minimize(
    fun: str | Callable[..., Any],
    bounds: ArrayLike | Mapping[str, Any],
    *,
    args: tuple[Any, ...] = (),
    x0: ArrayLike | None = None,
    vectorized: bool = False,
    workers: int | Map = 1,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    **settings: Any,
) -> Result:
    """Finds the lowest cost within bounds.

    fun:         a formula, which runs on any device and takes `constraints`; or `fun(x, *args)`
    bounds:      (min, max) for each dimension; for a formula, also names and their bounds
    x0:          a guess; the result is never worse
    vectorized:  fun maps an array of shape (points, dimensions) to one of shape (points,)
    workers:     how many processes call fun, -1 for all cores; or a map, such as a pool's or Dask's
    callback:    gets a `Progress` after each iteration, and stops the run by returning True
    checkpoint:  a file to save the work in; with `resume`, it goes on from there
    """
    if isinstance(fun, str):
        if args or workers != 1 or (x0 is not None and isinstance(bounds, Mapping)):
            raise InputError("a formula takes no args or workers, and `start` in place of x0")
        parameters = bounds if isinstance(bounds, Mapping) else _as_vector(bounds, x0)
        keys = keys_of(settings, "minimize.")
        keys["minimize.formula"] = fun
        add(keys, "minimize.parameters", parameters)
        return _formula_result(solve(None, keys, callback, checkpoint, resume), parameters)

    if "constraints" in settings or isinstance(bounds, Mapping):
        raise InputError("constraints and named parameters need a formula in place of a function")
    if vectorized and workers != 1:
        raise InputError("give either vectorized or workers")
    table, messages = _table_of(bounds, x0), list[str]()
    with ExitStack() as cleanup:
        spread = workers if callable(workers) else None
        if not callable(workers) and workers != 1:
            spread = process_map(workers, cleanup)
        costs_of = batch_function(fun, args, vectorized, spread)
        found = _core.minimize(
            costs_of, table, keys_of(settings), goes_on(callback), checkpoint, resume, messages
        )
    warn(messages, frames_from_user=1)
    counts = found.iterations, found.evaluations, found.searches, found.agreeing
    return _result(found, found.x(), found.cost, found.status, found.stop, counts)


class Swarm:
    """The search of `minimize`, for a caller that keeps the loop: `s.tell(f(s.ask()))`."""

    def __init__(self, bounds: ArrayLike, *, x0: ArrayLike | None = None, **settings: Any) -> None:
        self._swarm = _core.Swarm(_table_of(bounds, x0), keys_of(settings))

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
