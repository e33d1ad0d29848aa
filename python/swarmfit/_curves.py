"""The arrays of a fit: dates, ids, and warnings about shapes that were probably not meant."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._core import InputError
from ._keys import Keys, array_of, columns_of, rows_of


def _as_times(values: Any) -> Any:
    """None unless they are dates or durations. Those with a time zone come out in UTC."""
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if isinstance(values, (list, tuple)) and values and isinstance(values[0], datetime.date):
        kind = "M"
    if kind not in ("M", "m"):
        return None
    unit = "ns" if "[ns" in str(getattr(values, "dtype", "")) else "us"
    return np.ascontiguousarray(np.asarray(values, dtype=f"{kind}8[{unit}]"))


def column_of(values: Any, name: str, is_id: bool) -> Any:
    times = _as_times(values)
    # With a gap, whole numbers would pass through float64, where large ones merge.
    is_whole = getattr(getattr(values, "dtype", None), "kind", None) in ("i", "u")
    if is_id and is_whole and hasattr(values, "isna") and values.isna().any():
        gaps = zip(values, values.isna(), strict=True)
        return np.array(["" if is_gap else str(value) for value, is_gap in gaps])
    if times is None:
        return rows_of(values, name)
    return np.datetime_as_string(times, unit="auto") if is_id else times


def earliest_dates(keys: Keys) -> dict[str, Any]:
    """Dates are fitted as seconds since these."""
    return {
        key.removeprefix("fit.data.").lower(): np.fmin.reduce(values, axis=None)
        for key, values in keys.items()
        if isinstance(values, np.ndarray) and values.dtype.kind == "M" and values.size > 0
    }


def new_variables(data: Any, dates: Mapping[str, Any]) -> Keys:
    """For `predict`. Dates count from the same moment as the fit's."""
    columns = columns_of(data)
    if not columns:
        raise InputError('predict: expected the variables by name, as in {"t": times}')
    variables: Keys = {}
    for name, values in columns.items():
        times = _as_times(values)
        if times is not None and times.dtype.kind == "M":
            if str(name).lower() not in dates:
                continue
            times = times - dates[str(name).lower()]
        array = array_of(values, name) if times is None else times / np.timedelta64(1, "s")
        if array.dtype.kind not in "SU":
            variables[str(name)] = array
    if not variables:
        raise InputError("predict: none of the variables has numbers")
    return variables


def as_one_curve(values: Any, others: Mapping[str, Any]) -> Any:
    """A column of shape (n, 1) beside variables of shape (n,) is one curve, and not n."""
    shape = tuple(getattr(values, "shape", ()))
    if len(shape) != 2 or shape[1] != 1:
        return values
    shapes = {tuple(getattr(each, "shape", None) or np.shape(each)) for each in others.values()}
    if not shapes <= {shape[:1], ()}:
        return values
    return values.iloc[:, 0] if hasattr(values, "iloc") else values[:, 0]


def suspicions(arrays: Mapping[str, Any], y: Any, sigma: Any) -> Iterator[str]:
    """`arrays` has y and sigma too."""
    series = [(name, each) for name, each in arrays.items() if hasattr(each, "iloc")]
    for name, each in series[1:]:
        if not each.index.equals(series[0][1].index):
            yield (
                f"{series[0][0]} and {name} have different indexes, and are paired by position; "
                "align them first"
            )
            break
    shape = tuple(getattr(sigma, "shape", ()))
    if len(shape) == 2 and shape[0] == shape[1] > 1 and np.shape(y) == shape[:1]:
        yield (
            f"sigma has the shape {shape}, which makes {shape[0]} curves of y; it is not taken as "
            "a covariance matrix, so pass the roots of its diagonal"
        )
