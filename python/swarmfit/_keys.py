"""From Python's values to a job's dotted keys. What they mean is for the solver to check."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import GpuArray, InputError

Keys = dict[str, str | list[str] | NDArray[np.generic] | GpuArray]
Path = str | os.PathLike[str]

_SECTIONS = {
    "": "seed device threads precision polish swarm stop",
    "swarm.": "strategy particles iterations restarts rule inertia cognitive social max_velocity "
    "topology boundary",
    "stop.": "stall target evaluations seconds",
}
_PREFIXES = {key: prefix for prefix, keys in _SECTIONS.items() for key in keys.split()}
_FORMULA_DATA = ("minimize.data", "maximize.data")
# DLPack's numbers for two kinds of device, and for CUDA's default stream.
_HOST, _CUDA, _DEFAULT_STREAM = 1, 2, 1
_EACH = ("minimize.each", "maximize.each")


def add(keys: Keys, key: str, value: Any) -> None:
    """None leaves the key at its default. The usual types come first, which is quicker."""
    if key.startswith(_FORMULA_DATA) and _add_data(keys, key, value):
        return
    if key in _EACH and not isinstance(value, (str, os.PathLike, type(None))):
        _add_columns(keys, key, value)
    elif isinstance(value, (str, int, float)):
        keys[key] = str(value)
    elif isinstance(value, dict):
        for name, item in value.items():
            add(keys, f"{key}.{name}", item)
    elif isinstance(value, (tuple, list)):
        keys[key] = list(map(str, value))
    elif value is None:
        pass
    elif key.startswith(("pose.landmarks", "fit.data.")) and (
        hasattr(value, "shape") or hasattr(value, "__dlpack__")
    ):
        keys[key] = rows_of(value, key)
    elif isinstance(value, Mapping):
        add(keys, key, dict(value))
    elif isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
        add(keys, key, list(value))
    else:
        keys[key] = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def _add_data(keys: Keys, key: str, value: Any) -> bool:
    """Takes a formula's arrays and nested lists, or a frame of them. False for anything else."""
    if key in _FORMULA_DATA:
        if not hasattr(value, "columns"):
            return False
        add(keys, key, {name: value[name] for name in value.columns})
        return True
    if value is None or isinstance(value, (str, os.PathLike, Mapping)):
        return False
    array = array_of(value, key)
    if array.dtype.kind in "SU":  # texts such as "2*pi"
        return False
    keys[key] = array.reshape(np.shape(value))
    return True


def _add_columns(keys: Keys, key: str, table: Any) -> None:
    """Takes a table of problems: a dict of columns, a data frame or a structured array."""
    fields = getattr(getattr(table, "dtype", None), "names", None)
    names = table if isinstance(table, Mapping) else getattr(table, "columns", fields)
    if names is None or len(names) == 0:
        raise InputError("each: expected a dict of arrays, a data frame or the name of a file")
    for name in names:
        # A dot would split the key, and no formula can name such a column.
        column, values = f"{key}.{str(name).replace('.', '?') or '?'}", table[name]
        if isinstance(values, (str, os.PathLike)) or np.isscalar(values):
            add(keys, column, values)
            continue
        try:
            keys[column] = rows_of(values, column)
        except InputError:
            # Dates, say. They may be ids, or not used at all.
            keys[column] = np.array([str(value) for value in values])


def keys_of(settings: Mapping[str, Any], problem: str | None) -> Keys:
    """A name that is no setting is a key of the problem, whose section ends in a dot."""
    keys: Keys = {}
    for name, value in settings.items():
        prefix = _PREFIXES.get(name, problem)
        if prefix is None:
            raise InputError(f"unknown argument {name}; the settings are {', '.join(_PREFIXES)}")
        add(keys, prefix + name, value)
    return keys


def rows_of(values: Any, name: str) -> NDArray[np.generic] | GpuArray:
    """Like `array_of`, but a plain array on a GPU stays there."""
    if hasattr(values, "__dlpack__") and values.__dlpack_device__()[0] == _CUDA:
        array = GpuArray(_detached(values).__dlpack__(stream=_DEFAULT_STREAM))
        if array.is_plain():
            return array
    return array_of(values, name)


def array_of(values: Any, name: str) -> NDArray[np.generic]:
    """An array in C order is passed as it is. Masked values, None and pandas' NA are gaps."""
    try:
        if type(values) is not np.ndarray:
            values = _without_masks(_on_host(values))
        array = np.ascontiguousarray(values)
        if array.dtype.kind == "O" and any(isinstance(item, str) for item in array.flat):
            return array.astype(str)
        if array.dtype.char in "Og":
            return array.astype(float)
        if array.dtype.kind in "fiubSU":
            return array
        cause = f"its type is {array.dtype}"
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        cause = str(error)
    raise InputError(f"{name}: this is no array of real numbers: {cause}")


def _detached(values: Any) -> Any:
    """PyTorch exports no array that it tracks for gradients."""
    return values.detach() if getattr(values, "requires_grad", False) else values


def _on_host(values: Any) -> Any:
    """Takes an array of PyTorch, JAX, CuPy and their like, wherever it is."""
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack__"):
        return values
    values = _detached(values)
    if values.__dlpack_device__()[0] == _HOST:
        return values if hasattr(values, "__array__") else np.from_dlpack(values)
    return np.from_dlpack(values, device="cpu")


def _without_masks(values: Any) -> Any:
    if hasattr(values, "isna") and values.isna().any(axis=None):
        return np.where(values.isna(), None, values.astype(object))
    array = np.ma.asarray(values)
    return np.ma.filled(array.astype(float), np.nan) if np.ma.is_masked(array) else array.data
