"""Jobs whose results are a table."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._curves import as_one_curve, column_of, suspicions
from ._keys import Keys, Path, add, columns_of, keys_of, rows_of
from ._results import Callback, Table, goes_on, warn


def solve(
    file: Path | None,
    keys: Keys,
    callback: Callback | None,
    checkpoint: Path | None,
    resume: bool,
    on_device: bool,
    frames_from_user: int = 2,
) -> _core.Results:
    call = _core.Call(keys, goes_on(callback), checkpoint, resume)
    results = call.run(file, bool(on_device))
    warn(call.warnings(), frames_from_user)
    return results


def run(
    job: Path | Mapping[str, Any],
    *,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    on_device: bool = False,
    **settings: Any,
) -> Table:
    """Solves a job: a YAML file, or the same as a dict. The settings win over its own keys."""
    keys = keys_of(settings, "")
    if isinstance(job, Mapping):
        return Table(solve(None, keys_of(job, "") | keys, callback, checkpoint, resume, on_device))
    return Table(solve(job, keys, callback, checkpoint, resume, on_device))


def fit(
    formula: str,
    data: Mapping[str, ArrayLike],
    y: ArrayLike | str | None,
    parameters: Mapping[str, Any],
    *,
    sigma: ArrayLike | str | None = None,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    on_device: bool = False,
    **settings: Any,
) -> Table:
    """Fits a formula to each curve.

    data:        the formula's variables, as arrays that broadcast with y
    y:           (points,), (curves, points) or (curves, height, width), with NaN for a gap
    parameters:  names and their bounds, as in a job
    sigma:       the standard deviation of y
    on_device:   the columns of numbers are returned in the GPU's memory

    y and sigma may also be formulas of `data`. With `by="name"`, all are long columns, and each
    value of that one is a curve. With a `layout`, `data` is a wide table, and y may be None.
    """
    keys = keys_of(settings, "fit.")
    add(keys, "fit", {"formula": formula, "parameters": parameters})
    data = dict(data.items()) if hasattr(data, "items") else columns_of(data)
    by = settings.get("by") or ()
    ids = {str(name).lower() for name in ([by] if isinstance(by, str) else by)}
    y, sigma = as_one_curve(y, data), as_one_curve(sigma, data)
    warn(list(suspicions({**data, "y": y, "sigma": sigma}, y, sigma)), frames_from_user=1)
    for name, values in data.items():
        try:
            keys[f"fit.data.{name}"] = column_of(values, name, str(name).lower() in ids)
        except _core.InputError:
            # A frame may have columns of any kind that the fit does not use.
            if any(str(name) in str(text) for text in (formula, y, sigma, settings.get("by"))):
                raise
    for key, name, given in (("y", "value", y), ("sigma", "sigma", sigma)):
        if given is None or isinstance(given, str):
            add(keys, f"fit.{key}", given)
            continue
        while name in data or name in parameters:
            name += "_"
        keys[f"fit.data.{name}"] = rows_of(given, key)
        keys[f"fit.{key}"] = name
    return Table(solve(None, keys, callback, checkpoint, resume, on_device))
