"""From a user's function, in any of its forms, to one that costs a batch of points."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core import InputError
from ._keys import Floats, array_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

Map = Callable[[Callable[[Floats], Any], list[Floats]], Iterable[Any]]


def _as_cost(value: Any) -> float:
    try:
        return float(array_of(value, "").item()) if hasattr(value, "ndim") else float(value)
    except (TypeError, ValueError):
        raise InputError(f"a cost must be one real number, and not {value!r:.80}") from None


def as_costs(values: Any, count: int | None = None) -> Floats:
    if isinstance(values, list):
        costs = np.array([v if isinstance(v, float) else _as_cost(v) for v in values])
    else:
        costs = array_of(values, "costs").astype(float)
    if count is not None and costs.size != count:
        raise InputError(
            f"the function gave costs of shape {np.shape(values)} for {count} points; "
            "expected one number for each point"
        )
    return costs.ravel()


def _call(function: Callable[..., Any], args: tuple[Any, ...], x: Floats) -> Any:
    return function(x, *args)


def _arrived(value: Any) -> Any:
    """Dask's map gives futures."""
    return value.result() if hasattr(value, "result") else value


def process_pool(workers: int) -> "Executor":
    from concurrent.futures import ProcessPoolExecutor  # slow to import

    if workers < 1 and workers != -1:
        raise InputError(f"workers: expected a count, -1 for all cores, or a map; not {workers}")
    return ProcessPoolExecutor(len(os.sched_getaffinity(0)) if workers == -1 else workers)


def batch_function(
    function: Callable[..., Any], args: Any, vectorized: bool, workers: Map | None
) -> Callable[[Floats], Floats]:
    args = args if isinstance(args, tuple) else (args,)
    cost = partial(_call, function, args) if args else function
    if vectorized:
        return lambda points: as_costs(cost(points), len(points))
    if workers is None:
        return lambda points: as_costs([cost(x) for x in points], len(points))
    return lambda points: as_costs([*map(_arrived, workers(cost, list(points)))], len(points))
