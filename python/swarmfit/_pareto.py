"""The search for the points that trade several objectives off."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._black_box import Arguments, front_of, search
from ._bounds import pairs_of
from ._calls import Map
from ._core import InputError
from ._jobs import solve
from ._keys import Path
from ._minimize import Bounds, formula_keys
from ._results import Callback
from ._table import Table


@dataclass
class _Named:
    """Gives the numbers of a function that returns a sequence the objectives' names."""

    function: Callable[..., Any]
    names: list[str]
    vectorized: bool

    def __call__(self, *arguments: Any) -> Any:
        given = self.function(*arguments)
        if isinstance(given, Mapping) or not np.iterable(given):
            return given
        is_matrix = self.vectorized and hasattr(given, "ndim")
        values = list(np.asarray(given).T if is_matrix else given)
        if len(values) != len(self.names):
            raise InputError(
                f"the function gave {len(values)} values for {', '.join(self.names)}; "
                "return one for each, or a dict of outputs"
            )
        return dict(zip(self.names, values, strict=True))


def pareto(
    objectives: Mapping[str, str | Mapping[str, str]] | Sequence[str],
    parameters: Bounds,
    *,
    function: Callable[..., Any] | None = None,
    args: Any = (),
    x0: ArrayLike | None = None,
    vectorized: bool = False,
    workers: int | Map | None = 1,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    **settings: Any,
) -> Table:
    """Finds the Pareto front: the points that no other beats in every objective.

    objectives:  two to ten names, each with a formula or with {"maximize": formula}; in a list,
                 each formula is its own name
    parameters:  names and their bounds, or (min, max) for each element of x
    function:    a black box, which returns a dict of outputs for the formulas, or a number for
                 each objective
    front:       the most points to return, 100 unless given
    formula:     definitions that the objectives and the `constraints` share

    The table has a row for each point, sorted by the first objective. Its column `knee` is 1 at
    the best compromise. The other arguments are those of `minimize`.
    """
    workers = 1 if workers is None else getattr(workers, "map", workers)
    bounds = parameters if hasattr(parameters, "keys") else pairs_of(parameters, x0)
    if isinstance(objectives, Mapping) and any("." in str(name) for name in objectives):
        raise InputError("objectives: a name cannot have a dot")
    settings["objectives"] = objectives or []
    if function is not None:
        names = list(map(str, settings.get("outputs") or objectives))
        arguments = Arguments(args, x0, vectorized, workers, callback, checkpoint, resume)
        return search(
            "minimize", _Named(function, names, vectorized), bounds, arguments, settings, front_of
        )
    if args != () or workers != 1 or vectorized:
        raise InputError("args, workers and vectorized need a function")
    keys = formula_keys("minimize", settings.pop("formula", None), bounds, x0, settings)
    return Table(solve(None, keys, callback, checkpoint, resume, False, frames_from_user=2))
