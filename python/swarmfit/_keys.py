"""From Python's values to a job's dotted keys. What they mean is for the solver to check."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import GpuArray, InputError

Keys = dict[str, str | list[str] | NDArray[np.generic] | GpuArray]
Floats = NDArray[np.float64]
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
_POSE_ARRAYS = frozenset(
    f"pose.{key}"
    for key in ("model", "model.points", "camera.matrix", "camera.distortion", "confidence")
)
_EACH = ("minimize.each", "maximize.each")


def add(keys: Keys, key: str, value: Any) -> None:
    """None leaves the key at its default. The usual types come first, which is quicker."""
    if key.startswith(_FORMULA_DATA) and _add_data(keys, key, value):
        return
    if key in _POSE_ARRAYS and _add_pose_array(keys, key, value):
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
    elif key.startswith(("pose.landmarks", "fit.data.", "fit.mask")) and (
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
        add(keys, key, columns_of(value))
        return True
    if value is None or isinstance(value, (str, os.PathLike, Mapping)):
        return False
    array = array_of(value, key)
    if array.dtype.kind in "SU":  # texts such as "2*pi"
        return False
    keys[key] = array.reshape(np.shape(value))
    return True


def _add_pose_array(keys: Keys, key: str, value: Any) -> bool:
    """Takes them in OpenCV's shapes too, which have axes of length 1. False for a file's name."""
    if value is None or isinstance(value, (str, os.PathLike, Mapping)):
        return False
    array = array_of(value, key)
    if key == "pose.confidence":
        keys[key] = array
    elif array.size > 0 or key != "pose.camera.distortion":
        keys[key] = np.squeeze(array)
    return True


def columns_of(table: Any) -> dict[Any, Any]:
    """Of a dict, a structured array, or a frame of pandas, Polars or Arrow. Else it is empty."""
    if isinstance(table, Mapping):
        return dict(table)
    fields = getattr(getattr(table, "dtype", None), "names", None) or ()
    names = table.column_names if hasattr(type(table), "column_names") else None
    return {name: table[name] for name in names or getattr(table, "columns", fields)}


def _add_columns(keys: Keys, key: str, table: Any) -> None:
    """Takes a table of problems: a dict of columns, a data frame or a structured array."""
    columns = columns_of(table)
    if not columns:
        raise InputError("each: expected a dict of arrays, a data frame or the name of a file")
    for name, values in columns.items():
        # A dot would split the key, and no formula can name such a column.
        column = f"{key}.{str(name).replace('.', '?') or '?'}"
        if isinstance(values, (str, os.PathLike)) or np.isscalar(values):
            add(keys, column, values)
            continue
        try:
            keys[column] = rows_of(values, column)
        except InputError:
            if _device_of(values) is not None:
                raise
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
    if _device_of(values) == _CUDA:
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


def _device_of(values: Any) -> int | None:
    """None for NumPy's arrays and all that DLPack cannot describe, such as Arrow's with gaps."""
    if isinstance(values, np.ndarray):
        return None
    try:
        return int(values.__dlpack_device__()[0])
    except (AttributeError, BufferError, TypeError, ValueError):
        return None


def _on_host(values: Any) -> Any:
    """Takes an array of PyTorch, JAX, CuPy and their like, wherever it is."""
    device = _device_of(values)
    if device is None:
        return values
    # DLPack's own way to the host needs a recent NumPy and PyTorch, so it comes last.
    if hasattr(values, "cpu"):
        return _detached(values).cpu()
    if hasattr(values, "__cuda_array_interface__") and hasattr(values, "get"):
        return values.get()
    if hasattr(values, "__array__"):
        return values
    return np.from_dlpack(values) if device == _HOST else np.from_dlpack(values, device="cpu")


def _without_masks(values: Any) -> Any:
    if hasattr(values, "isna") and values.isna().any(axis=None):
        return np.where(values.isna(), None, values.astype(object))
    array = np.ma.asarray(values)
    return np.ma.filled(array.astype(float), np.nan) if np.ma.is_masked(array) else array.data
