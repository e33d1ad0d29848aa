"""Ask and tell."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._bounds import integers_of, pairs_of, suspicions
from ._calls import as_costs
from ._core import InputError
from ._keys import Floats, array_of, keys_of
from ._results import warn


class Swarm:
    """The search of `minimize`, for a caller that keeps the loop: `s.tell(f(s.ask()))`."""

    def __init__(
        self,
        bounds: ArrayLike,
        *,
        x0: ArrayLike | None = None,
        integrality: ArrayLike | None = None,
        **settings: Any,
    ) -> None:
        warn(list(suspicions(bounds)), frames_from_user=1)
        if settings.get("constraints"):
            raise InputError("a Swarm takes no constraints; use minimize")
        pairs = pairs_of(bounds, x0)
        keys = keys_of(settings, "minimize.")
        integers = integers_of(integrality, pairs)
        self._swarm = _core.Swarm(pairs, x0, integers, keys)
        start = None if x0 is None else np.array(x0, float).tolist()
        self._arguments = (np.array(pairs, float).tolist(), start, integers, keys)

    def ask(self, n: int | None = None) -> Floats:
        """Points of shape (points, dimensions).

        With n, it gives that many new ones, also while others are untold. Otherwise it gives those
        that are untold, or else the next ones, whose count varies. A discrete space may run out.
        """
        if n is None:
            return self._swarm.ask()
        if not isinstance(n, (int, np.integer)) or n < 0:
            raise InputError(f"ask: expected a count of points, and not {n!r}")
        return self._swarm.ask(int(n))

    def tell(self, costs: ArrayLike, points: ArrayLike | None = None) -> None:
        """A cost for each of the points, which may be any that are untold, in any order.

        Without points, they are all that are untold, or those of the last `ask`. NaN is a failure.
        """
        if points is None:
            self._swarm.tell(as_costs(costs))
        else:
            self._swarm.tell(as_costs(costs), array_of(points, "points").astype(float).ravel())

    @property
    def done(self) -> bool:
        """Whether `minimize` would have returned. It gives more points all the same."""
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

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_swarm": self._swarm.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        pairs, x0, integers, keys = state["_arguments"]
        vars(self).update(state, _swarm=_core.Swarm(pairs, x0, integers, keys, state["_swarm"]))


# Pickles then hold the public name, which stays.
Swarm.__module__ = "swarmfit"
