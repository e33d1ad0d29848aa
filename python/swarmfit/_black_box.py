"""The search for the best point of a user's function."""

import csv
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._bounds import integers_of, take_constraints
from ._calls import Attempt, Caller, Decode, MappedCaller, VectorizedCaller
from ._core import InputError
from ._keys import Floats, Path, add, columns_of, keys_of
from ._results import Callback, Result, cells_of_row, goes_on, result_of, warn
from ._table import LateTable, Table

_OUTPUT_PREFIX = "output."
_Found = TypeVar("_Found", Result, Table)


class Arguments(NamedTuple):
    """Those of `minimize` that are no key of a job."""

    args: Any
    x0: Any
    vectorized: bool
    workers: Any
    callback: Callback | None
    checkpoint: Path | None
    resume: bool


class _Parameters:
    """Gives a function its values by name, as the kind of object that the user listed."""

    def __init__(self, stated: Mapping[str, Any]) -> None:
        self._stated = stated
        self._layout: list[tuple[str, slice | int, bool, list[str], dict[Any, Any]]] = []

    def describe(self, layout: list[tuple[str, int, int, bool, bool, list[str]]]) -> None:
        self._layout = []
        for name, first, size, is_vector, is_whole, names in layout:
            stated = self._stated.get(name)
            listed = stated.get("values") if isinstance(stated, Mapping) else stated
            is_list = (
                isinstance(stated, Mapping) and np.iterable(listed) and type(listed) is not str
            )
            own = list(listed or ()) if is_list and not hasattr(listed, "ndim") else [listed]
            objects: dict[Any, Any]
            if names:
                by_text = {str(value): value for value in own}
                objects = {k: by_text.get(text, text) for k, text in enumerate(names)}
            else:
                objects = {value: value for value in own if isinstance(value, (int, float))}
            place = slice(first, first + size) if is_vector else first
            self._layout.append((name, place, is_whole, names, objects))

    def index_of(self, column: str, cell: Any) -> float:
        if not isinstance(cell, str):
            return float(cell)
        name = column.partition("[")[0]
        names = next(names for own, _, _, names, _ in self._layout if own == name)
        return names.index(cell) if cell in names else np.nan

    def of_row(self, row: Floats) -> dict[str, Any]:
        values = row.tolist()
        named: dict[str, Any] = {}
        for name, place, is_whole, names, objects in self._layout:
            if isinstance(place, slice):
                named[name] = self._array(row[place], is_whole, names)
            else:
                value = values[place]
                is_int = is_whole and value == value
                named[name] = objects.get(value, int(value) if is_int else value)
        return named

    def of_rows(self, rows: Floats) -> dict[str, Any]:
        return {
            name: self._array(rows[:, place], is_whole, names)
            for name, place, is_whole, names, _ in self._layout
        }

    @staticmethod
    def _array(values: Floats, is_whole: bool, names: list[str]) -> Any:
        if np.isnan(values).any():  # nothing was found
            return values
        whole: Any = values.astype(np.int64) if is_whole else values
        return np.array(names)[whole] if names else whole


@contextmanager
def _as_file(earlier: Any) -> Iterator[Any]:
    if earlier is None or isinstance(earlier, (str, os.PathLike)):
        yield earlier
        return
    is_result = isinstance(earlier, (Result, Table))
    columns = columns_of(getattr(earlier, "history", earlier) if is_result else earlier)
    if not columns:
        raise InputError("earlier: expected a history, as a Table, a data frame or a file")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "earlier")
        with open(path, "w", newline="", encoding="utf-8") as file:
            lists = (np.asarray(column).tolist() for column in columns.values())
            rows = ([c if c == c else "" for c in row] for row in zip(*lists, strict=True))
            csv.writer(file).writerows([list(columns), *rows])
        yield path


def _caller_for(
    attempt: Attempt, decode: Decode, workers: Any, vectorized: bool, settings: Mapping[str, Any]
) -> tuple[Caller, int]:
    """Also returns the calls that it makes at once, or 0 if it takes whole batches."""
    raises = settings["on_error"] == "raise"
    has_timeout = settings.get("timeout") is not None
    if vectorized and workers != 1:
        raise InputError("give either vectorized or workers")
    if (vectorized or callable(workers)) and (has_timeout or settings.get("asynchronous")):
        raise InputError("timeout and asynchronous need a count of workers, and no vectorized")
    if vectorized:
        return VectorizedCaller(attempt, decode, raises), 0
    if callable(workers):
        return MappedCaller(attempt, decode, raises, workers), 0
    if not isinstance(workers, (int, np.integer)) or (workers < 1 and workers != -1):
        raise InputError(f"workers: expected a count, -1 for all cores, or a map; not {workers}")
    if workers == 1 and not has_timeout:
        return Caller(attempt, decode, raises), 1 if settings.get("asynchronous") else 0
    from ._processes import ProcessCaller  # slow to import

    count = len(os.sched_getaffinity(0)) if workers == -1 else int(workers)
    return ProcessCaller(attempt, decode, raises), count


def _unchanged(values: Floats) -> Floats:
    return values


def front_of(rows: _core.Results, _parameters: _Parameters, _is_named: bool) -> Table:
    table = Table(rows)
    table.history = LateTable(rows.history)
    return table


def minimum_of(row: _core.Results, parameters: _Parameters, is_named: bool) -> Result:
    """The columns are the status, the cost, the parameters, the counts and then the outputs."""
    cells = cells_of_row(row)
    columns = list(cells)
    end = columns.index("iterations")
    parameters.describe(row.parameters)
    x = np.array([parameters.index_of(column, cells[column]) for column in columns[2:end]])
    has_doubt = columns.index("doubt") > end if "doubt" in cells else False
    result = result_of(row, cells, x, has_doubt)
    result["parameters"] = parameters.of_row(x.copy()) if is_named else {"x": x}
    outputs: dict[str, Any] = {}
    for column in columns[columns.index("agreeing") + 1 + has_doubt :]:
        name, bracket, _ = column.removeprefix(_OUTPUT_PREFIX).partition("[")
        outputs[name] = (
            np.append(outputs.get(name, []), cells[column]) if bracket else cells[column]
        )
    result["outputs"] = outputs
    result["history"] = LateTable(row.history)
    return result


def search(
    kind: str,
    function: Callable[..., Any],
    bounds: Any,
    arguments: Arguments,
    settings: dict[str, Any],
    read: Callable[[_core.Results, _Parameters, bool], _Found],
) -> _Found:
    is_named = hasattr(bounds, "keys")
    args, x0, vectorized, workers, callback, checkpoint, resume = arguments
    integrality = settings.pop("integrality", None)
    if is_named and (x0 is not None or integrality is not None):
        raise InputError("named parameters take `start` and `integer`, not x0 or integrality")
    constraints = take_constraints(settings, is_named)
    history = settings.pop("history", None)
    settings["on_error"] = settings.get("on_error") or "raise"
    names = _Parameters(bounds if is_named else {})
    decode = (names.of_rows if vectorized else names.of_row) if is_named else _unchanged
    attempt = Attempt(function, args if isinstance(args, tuple) else (args,), constraints.functions)
    caller, workers = _caller_for(attempt, decode, workers, vectorized, settings)
    # With names, the points that are asked for at a time follow the workers.
    if is_named and type(caller) is Caller:
        workers = 1

    with _as_file(settings.pop("earlier", None)) as earlier:
        keys = keys_of({**settings, "earlier": earlier}, f"{kind}.")
        if is_named:
            add(keys, f"{kind}.parameters", bounds)
        call = _core.Call(keys, goes_on(callback), checkpoint, resume)
        call.set_black_box(caller, names.describe, workers, history)
        if not is_named:
            call.set_bounds(bounds, x0, integers_of(integrality, bounds))
        try:
            row = call.run(None, False)
        except BaseException as error:
            if call.results_so_far is not None:
                _attach(read(call.results_so_far, names, is_named), error)
            raise
        finally:
            caller.close()
    warn(call.warnings(), frames_from_user=2 if "objectives" in settings else 3)
    if row.failure:
        raise _attach(read(row, names, is_named), InputError(row.failure))
    return read(row, names, is_named)


def _attach(result: Result | Table, error: BaseException) -> BaseException:
    with suppress(AttributeError):
        error.swarmfit_result = result  # type: ignore[attr-defined]
    return error
