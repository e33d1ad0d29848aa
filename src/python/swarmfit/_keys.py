"""From Python's values to a job's dotted keys. What they mean is for the solver to check."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Keys = dict[str, str | list[str] | NDArray[np.generic]]
Path = str | os.PathLike[str]

_SECTIONS = {
    "": "seed device threads precision polish swarm stop",
    "swarm.": "strategy particles iterations restarts rule inertia cognitive social max_velocity "
    "topology boundary",
    "stop.": "stall target evaluations seconds",
}
_PREFIXES = {key: prefix for prefix, keys in _SECTIONS.items() for key in keys.split()}


def add(keys: Keys, key: str, value: Any) -> None:
    """None leaves the key at its default. The usual types come first, which is quicker."""
    if isinstance(value, (str, int, float)):
        keys[key] = str(value)
    elif isinstance(value, dict):
        for name, item in value.items():
            add(keys, f"{key}.{name}", item)
    elif isinstance(value, (tuple, list)):
        keys[key] = list(map(str, value))
    elif value is None:
        pass
    elif isinstance(value, Mapping):
        add(keys, key, dict(value))
    elif isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
        add(keys, key, list(value))
    else:
        keys[key] = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def keys_of(settings: Mapping[str, Any], problem: str = "") -> Keys:
    """A name that is no setting is a key of the problem, whose section ends in a dot."""
    keys: Keys = {}
    for name, value in settings.items():
        add(keys, _PREFIXES.get(name, problem) + name, value)
    return keys


def array_of(values: ArrayLike, name: str) -> NDArray[np.generic]:
    """An array in C order is passed as it is. Masked values and None are gaps."""
    try:
        if type(values) is not np.ndarray and isinstance(values, np.ma.MaskedArray):
            values = values.astype(float).filled(np.nan)
        array = np.ascontiguousarray(values)
        if array.dtype.kind != "O":
            return array
        return array.astype(str if any(isinstance(item, str) for item in array.flat) else float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: this is no array of numbers: {error}") from None
