"""The results of a job that has a row for each problem."""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cached_property
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._curves import new_variables
from ._display import ROWS_SHOWN, Cells, as_html, as_text, cells_of
from ._keys import Floats, Keys, Path


class Origin(NamedTuple):
    """The job of a fit, which is opened again for its curves. It keeps the data alive."""

    file: Path | None
    call: Callable[[], _core.Call]
    dates: Mapping[str, Any]  # the earliest of each variable that has them


def fitted_names(columns: Container[str]) -> tuple[list[str], list[str]]:
    """The columns of a pose's fitted coordinates, and those of its inliers."""
    inliers = list(takewhile(columns.__contains__, map("inlier{}".format, count())))
    return [f"fitted_{axis}{i}" for i in range(len(inliers)) for axis in "xy"], inliers


class Table(Mapping[str, NDArray[Any]]):
    """The results' columns by name, each an array with a value for each row. NaN is an empty cell.

    After a fit with an `axis`, each column has the shape of the other axes. With `on_device=True` a
    column of numbers is in the GPU's memory, for `torch.from_dlpack` and its like.
    """

    history: "Table"  # only the front of a black box has it
    _shape: tuple[int, ...] = ()
    _origin: Origin | None = None

    def __init__(self, results: _core.Results, origin: Origin | None = None) -> None:
        self.rows: int = results.rows
        self.device: str = results.device
        self.timing: dict[str, float] = results.timing
        self.interrupted: bool = results.interrupted
        self._results = results
        self._origin = origin
        self._shape = () if results.is_on_gpu else tuple(results.shape)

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

    def _flat(self, name: str) -> NDArray[Any]:
        column = self._columns[name]
        if isinstance(column, int):
            column = self._columns[name] = np.array(self._results.texts(column), dtype=str)
        return column

    @cached_property
    def _cells(self) -> NDArray[np.intp]:
        return self._flat("id").astype(np.intp)

    def _shaped(self, rows: NDArray[Any], blank: Any = np.nan) -> NDArray[Any]:
        """Gives an array with a line for each row the shape of the data's other axes."""
        if not self._shape:
            return rows
        if self.rows < math.prod(self._shape):
            kind = np.result_type(rows, np.array(blank))
            whole = np.full((math.prod(self._shape), *rows.shape[1:]), blank, kind)
            whole[self._cells] = rows
            rows = whole
        return rows.reshape(self._shape + rows.shape[1:])

    @cached_property
    def _maps(self) -> dict[str, NDArray[Any]]:
        return {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self._flat(name)
        if self._shape and name not in self._maps:
            text = "masked" if name == "status" and not self.interrupted else ""
            self._maps[name] = self._shaped(column, text if column.dtype.kind == "U" else np.nan)
        return self._maps[name] if self._shape else column

    def to_pandas(self) -> Any:
        """A data frame with a line for each row. That of an image is indexed by its pixels."""
        import pandas

        index = None
        if self._shape:
            index = pandas.MultiIndex.from_arrays(np.unravel_index(self._cells, self._shape))
        return pandas.DataFrame({name: self._on_host(name) for name in self}, index=index)

    def _on_host(self, name: str) -> NDArray[Any]:
        column = self._flat(name)
        if not isinstance(column, np.ndarray):
            raise ValueError("the numbers are on the GPU; leave on_device out for this")
        return column

    def predict(self, data: Mapping[str, ArrayLike] | None = None) -> Floats:
        """For a fit: each curve at these values of its variables, as (curves, points).

        Without data, it gives the curves at the fit's own points. Several y add a last axis.
        """
        return self._along_curves("predict", data)

    def band(self, data: Mapping[str, ArrayLike] | None = None) -> tuple[Floats, Floats]:
        """Likewise, the lower and the upper edge of each curve's 95% band."""
        middle, half = self.predict(data), self._along_curves("band", data)
        return middle - half, middle + half

    @cached_property
    def residuals(self) -> Floats:
        """For a fit: observed less fitted, as (curves, points), with NaN for a gap."""
        return self._along_curves("residuals", None)

    @cached_property
    def covariance(self) -> Floats:
        """For a fit: (curves, free parameters, free parameters), in the parameters' order."""
        return self._shaped(self._analyse("covariance", {})[0])

    def report(self, file: Path) -> None:
        """For a fit: writes an HTML page that draws the worst curves."""
        origin = self._fit()
        origin.call().report(self._results, origin.file, file)

    def _fit(self) -> Origin:
        if self._origin is None:
            raise AttributeError("only a fit has curves, and a pickled table has lost them")
        return self._origin

    def _analyse(self, wanted: str, variables: Keys) -> tuple[Floats, int]:
        origin = self._fit()
        return origin.call().analyse(self._results, origin.file, wanted, variables)

    @cached_property
    def _axis(self) -> int:
        return self._analyse("axis", {})[1]

    def _as_rows(self, values: Any) -> Any:
        """A variable with as many axes as the data had gets a line for each row."""
        if not self._shape or np.ndim(values) != len(self._shape) + 1:
            return values
        lines = np.moveaxis(values, self._axis, -1)
        try:
            lines = np.broadcast_to(lines, self._shape + lines.shape[-1:])
        except ValueError:
            return values
        return np.ascontiguousarray(lines[np.unravel_index(self._cells, self._shape)])

    def _along_curves(self, wanted: str, data: Mapping[str, ArrayLike] | None) -> Floats:
        variables = {} if data is None else new_variables(data, self._fit().dates)
        variables = {name: self._as_rows(values) for name, values in variables.items()}
        numbers, axis = self._analyse(wanted, variables)
        shaped = self._shaped(numbers)
        return np.moveaxis(shaped, len(self._shape), axis) if self._shape else shaped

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
        columns = {name: self._flat(name) for name in self}
        return {**vars(self), "_results": None, "_origin": None, "_columns": columns}

    def _overview(self) -> tuple[Cells, bool, str]:
        size = f"{self.rows} row{'' if self.rows == 1 else 's'}"
        if self._shape:
            size += f" in the shape {self._shape}"
        caption = f"swarmfit.Table of {size} and {len(self)} columns, from {self.device}"
        columns = {name: self._flat(name) for name in self}
        first = {
            name: column[:ROWS_SHOWN].tolist()
            for name, column in columns.items()
            if isinstance(column, np.ndarray)
        }
        return cells_of(first, self.rows), self.rows == 1, caption

    def __repr__(self) -> str:
        cells, is_list, caption = self._overview()
        return f"{as_text(cells, is_list)}\n<{caption}>"

    def _repr_html_(self) -> str:
        return as_html(*self._overview())


class LateTable(Table):
    """It is made on first use, since a cheap function's history takes as long as its run."""

    def __init__(self, make: Callable[[], _core.Results]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_make" not in vars(self):
            raise AttributeError(name)
        super().__init__(vars(self).pop("_make")())
        return getattr(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Table,), self.__getstate__()
