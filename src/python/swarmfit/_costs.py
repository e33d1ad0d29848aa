"""From a user's function, in any of its forms, to one that costs a batch of points."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._core import InputError
from ._results import Floats

if TYPE_CHECKING:
    from concurrent.futures import Executor

Map = Callable[[Callable[[Floats], Any], list[Floats]], Iterable[Any]]


def as_costs(values: ArrayLike, count: int | None = None) -> Floats:
    given = np.asarray(values)
    if given.dtype.kind not in "fiub":
        raise InputError(f"a cost must be a real number, and not {given.ravel()[:1].tolist()}")
    if count is not None and given.size != count:
        raise InputError(
            f"the function gave costs of shape {given.shape} for {count} points; "
            "expected one number for each point"
        )
    return given.astype(np.float64, copy=False).ravel()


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
    function: Callable[..., Any], args: tuple[Any, ...], vectorized: bool, workers: Map | None
) -> Callable[[Floats], Floats]:
    cost = partial(_call, function, args) if args else function
    if vectorized:
        return lambda points: as_costs(cost(points), len(points))
    if workers is None:
        return lambda points: as_costs([cost(x) for x in points], len(points))
    return lambda points: as_costs([*map(_arrived, workers(cost, list(points)))], len(points))
