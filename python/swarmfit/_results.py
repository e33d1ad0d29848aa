"""A minimum, and what the solver says on its way there."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ._display import as_html, result_cells
from ._keys import Floats


class Result(dict[str, Any]):
    """A minimum. Like SciPy's OptimizeResult, it is a dict whose keys are also attributes."""

    x: Floats
    fun: float
    success: bool
    status: str
    message: str
    stop: str
    nit: int
    nfev: int
    searches: int
    agreeing: int
    doubt: str
    parameters: dict[str, Any]
    device: str
    timing: dict[str, float]

    if not TYPE_CHECKING:  # which would then pass any name

        def __getattr__(self, name: str) -> Any:
            try:
                return self[name]
            except KeyError:
                raise AttributeError(name) from None

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return "\n".join(f"{key:>10}: {self[key]!r}" for key in self if key != "timing")

    def _repr_html_(self) -> str:
        return as_html(result_cells(self), True, f"on {self.device}")


class Progress(NamedTuple):
    """How far a run has come, and its best so far. A batch gives only `share_done`."""

    share_done: float
    nit: int
    nfev: int
    fun: float
    x: Floats


Callback = Callable[[Progress], object]


def goes_on(callback: Callback | None) -> Callable[[float, int, int, float, Floats], bool] | None:
    """As in SciPy, a callback stops the run by returning True or raising StopIteration."""
    if callback is None:
        return None

    def ask(share_done: float, nit: int, nfev: int, fun: float, x: Floats) -> bool:
        try:
            return not callback(Progress(share_done, nit, nfev, fun, x))
        except StopIteration:
            return False

    return ask


def warn(messages: list[str], frames_from_user: int) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=frames_from_user + 2)
