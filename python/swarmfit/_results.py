"""A minimum, and what the solver says on its way there."""

import warnings
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._display import as_html, result_cells
from ._keys import Floats

if TYPE_CHECKING:
    from ._table import Table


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
    outputs: dict[str, Any]
    history: "Table"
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
        shown = (key for key in self if key not in ("timing", "history"))
        return "\n".join(f"{key:>10}: {self[key]!r}" for key in shown)

    def _repr_html_(self) -> str:
        return as_html(result_cells(self), True, f"on {self.device}")


_UNSOLVED = {
    "not_finite": "no point has a finite cost",
    "infeasible": "no point meets the constraints",
}
_COUNTS = {
    "nit": "iterations",
    "nfev": "evaluations",
    "searches": "searches",
    "agreeing": "agreeing",
}


def cells_of_row(row: _core.Results) -> dict[str, Any]:
    numbers, places = iter(row.numbers[0].tolist()), count()
    return {
        name: row.texts(next(places))[0] if is_text else next(numbers)
        for name, is_text in zip(row.columns, row.is_text, strict=True)
    }


def result_of(row: _core.Results, cells: dict[str, Any], x: Floats, has_doubt: bool) -> Result:
    """A parameter that is called doubt takes that column's place."""
    result = Result(x=x, fun=cells["cost"], status=cells["status"], stop=cells["stop"])
    result.update({key: int(cells[column]) for key, column in _COUNTS.items()})
    result.update(doubt=cells["doubt"] if has_doubt else "", device=row.device, timing=row.timing)
    cause = _UNSOLVED.get(result["status"])
    result["success"] = cause is None
    result["message"] = cause or (
        f"{result['agreeing']} of {result['searches']} searches agree; stop: {result['stop']}"
    )
    if result["doubt"]:
        result["message"] += f"; doubt: {_core.explain_doubt(result['doubt'])}"
    return result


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
