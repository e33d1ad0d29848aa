"""Jobs whose results are a table."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._curves import as_one_curve, column_of, earliest_dates, suspicions
from ._keys import Keys, Path, add, array_of, columns_of, keys_of, rows_of
from ._models import Model, model_of
from ._results import Callback, goes_on, warn
from ._table import Origin, Table


def _call_of(
    keys: Keys,
    model: Model | None,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
) -> _core.Call:
    call = _core.Call(keys, goes_on(callback), checkpoint, resume)
    if model is not None:
        call.set_model(model)
    return call


def solve(
    file: Path | None,
    keys: Keys,
    callback: Callback | None,
    checkpoint: Path | None,
    resume: bool,
    on_device: bool,
    frames_from_user: int = 2,
    model: Model | None = None,
) -> _core.Results:
    call = _call_of(keys, model, callback, checkpoint, resume)
    results = call.run(file, bool(on_device))
    warn(call.warnings(), frames_from_user)
    return results


def _table_of(results: _core.Results, file: Path | None, keys: Keys, model: Model | None) -> Table:
    """Only a fit needs its data again."""
    if "r2" not in results.columns:
        return Table(results)
    path = None if file is None else os.path.abspath(file)
    return Table(results, Origin(path, partial(_call_of, keys, model), earliest_dates(keys)))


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
    file = None if isinstance(job, Mapping) else job
    if isinstance(job, Mapping):
        keys = keys_of(job, "") | keys
    return _table_of(solve(file, keys, callback, checkpoint, resume, on_device), file, keys, None)


_KEYS_WITH_COLUMNS = ("by", "time", "experiments", "doses", "resets", "log_jacobian")


def _are_formulas(given: Any) -> bool:
    """One, or a list with one for each observable."""
    if isinstance(given, (list, tuple)):
        return any(isinstance(each, str) for each in given)
    return given is None or isinstance(given, str)


def _names_in(*given: Any) -> set[str]:
    """In those that are formulas, or lists of them."""
    items = [each if isinstance(each, (list, tuple)) else [each] for each in given]
    texts = [text for each in items for text in each if isinstance(text, str)]
    return {name for text in texts for name in re.findall(r"\w+", text)}


def fit(
    formula: str | Callable[..., Any],
    data: Mapping[str, ArrayLike],
    y: ArrayLike | str | Sequence[str] | None,
    parameters: Mapping[str, Any],
    *,
    sigma: ArrayLike | str | Sequence[str] | None = None,
    weights: ArrayLike | str | None = None,
    where: ArrayLike | str | None = None,
    mask: ArrayLike | Path | None = None,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    on_device: bool = False,
    **settings: Any,
) -> Table:
    """Fits a formula to each curve.

    formula:     a text, or a function whose arguments are named as the variables and parameters
    data:        the formula's variables, as arrays that broadcast with y
    y:           (points,), (curves, points) or (curves, height, width), with NaN for a gap
    parameters:  names and their bounds, as in a job
    sigma:       the standard deviation of y
    weights:     relative weights, in place of sigma
    where:       true for the points to fit
    mask:        true for the curves to fit, if `axis=` says which axis of y each lies along
    on_device:   the columns of numbers are returned in the GPU's memory

    y, sigma, weights and where may also be formulas of `data`, and a list as y gives several
    observables. With `by="name"`, all are long columns, and each value of that one is a curve. With
    a `layout`, `data` is a wide table, and y may be None.
    """
    keys = keys_of(settings, "fit.")
    data = dict(data.items()) if hasattr(data, "items") else columns_of(data)
    model = None
    observables = len(y) if isinstance(y, (list, tuple)) and _are_formulas(y) else 1
    if callable(formula):
        formula, model = model_of(formula, parameters, data, observables, _names_in(sigma))
    add(keys, "fit", {"formula": formula, "parameters": parameters})
    if mask is not None:
        add(
            keys,
            "fit.mask",
            mask if isinstance(mask, (str, os.PathLike)) else array_of(mask, "mask"),
        )
    by = settings.get("by") or ()
    ids = {str(name).lower() for name in ([by] if isinstance(by, str) else by)}
    series = {"y": y, "sigma": sigma, "weights": weights, "where": where}
    if settings.get("axis") is None:
        series = {key: as_one_curve(given, data) for key, given in series.items()}
        warn(list(suspicions(data | series, series["y"], series["sigma"])), frames_from_user=1)
    for name, values in data.items():
        try:
            keys[f"fit.data.{name}"] = column_of(values, name, str(name).lower() in ids)
        except _core.InputError:
            # A frame may have columns of any kind that the fit does not use.
            texts = (formula, *map(settings.get, _KEYS_WITH_COLUMNS), *series.values())
            if any(str(name) in str(text) for text in texts):
                raise

    def name_for(given: Any, key: str, name: str) -> str:
        while name in data or name in parameters:
            name += "_"
        keys[f"fit.data.{name}"] = rows_of(given, key)
        return name

    # An array of y is called value, unless only a formula such as weights="1/y" uses that name.
    is_called_y = "y" in _names_in(sigma, weights, where) - {
        *data,
        *parameters,
        *_names_in(formula),
    }
    for key, given in series.items():
        if key == "sigma" and isinstance(given, (list, tuple)) and len(given) == observables > 1:
            sigmas = [
                each if isinstance(each, str) else name_for(each, key, f"sigma{k}")
                for k, each in enumerate(given)
            ]
            add(keys, "fit.sigma", sigmas)
        elif _are_formulas(given):
            add(keys, f"fit.{key}", given)
        else:
            keys[f"fit.{key}"] = name_for(
                given, key, "value" if key == "y" and not is_called_y else key
            )
    results = solve(None, keys, callback, checkpoint, resume, on_device, model=model)
    return _table_of(results, None, keys, model)
