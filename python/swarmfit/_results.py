"""What the solver hands back."""

import warnings
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

Floats = NDArray[np.float64]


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


def fitted_names(columns: Container[str]) -> tuple[list[str], list[str]]:
    """The columns of a pose's fitted coordinates, and those of its inliers."""
    inliers = list(takewhile(columns.__contains__, map("inlier{}".format, count())))
    return [f"fitted_{axis}{i}" for i in range(len(inliers)) for axis in "xy"], inliers


class Table(Mapping[str, NDArray[Any]]):
    """The results' columns by name, each an array with a value for each row. NaN is an empty cell.

    `pandas.DataFrame(dict(table))` makes a frame of it. With `on_device=True` a column of numbers
    is in the GPU's memory, for `torch.from_dlpack` and its like.
    """

    def __init__(self, results: _core.Results) -> None:
        self.rows: int = results.rows
        self.device: str = results.device
        self.timing: dict[str, float] = results.timing
        self.interrupted: bool = results.interrupted
        self._results = results

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any] | int]:
        """A column of texts is its place among those until it is first used."""
        results = self._results
        numbers = map(results.gpu_column, count()) if results.is_on_gpu else iter(results.numbers.T)
        places = count()
        return {
            name: next(places) if is_text else next(numbers)
            for name, is_text in zip(results.columns, results.is_text, strict=True)
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self._columns[name]
        if isinstance(column, int):
            column = self._columns[name] = np.array(self._results.texts(column), dtype=str)
        return column

    @cached_property
    def fitted(self) -> Floats:
        """For `pose` with `fitted=True`: the model's landmarks in pixels, as (faces, points, 2)."""
        names = fitted_names(self)[0]
        return self._stacked(names).reshape(self.rows, len(names) // 2, 2)

    @cached_property
    def inliers(self) -> NDArray[np.bool_]:
        """Likewise, whether each landmark agrees with the pose, as (faces, points)."""
        return self._stacked(fitted_names(self)[1]).astype(bool)

    def _stacked(self, names: list[str]) -> Floats:
        if not names:
            raise AttributeError("only a pose with fitted=True has fitted points and inliers")
        if not isinstance(self[names[0]], np.ndarray):
            raise AttributeError(f"on the GPU, they are in the columns {names[0]} and so on")
        return np.stack([self[name] for name in names], axis=1)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_results": None, "_columns": dict(self)}

    def __repr__(self) -> str:
        return f"<swarmfit.Table of {self.rows} rows: {', '.join(self)}>"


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
