"""Turns the tables of a PEtab problem into the section `fit` of a job.

The job has one curve. Its table has a row for each measurement, and one at the time -inf for each
experiment that equilibrates first.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import libsbml
import numpy as np
import pandas as pd
import petab.v1 as petab
from petab.v1.math import petab_math_str, sympify_petab

from ._core import InputError
from ._sbml import Equations, Names, prepared
from ._sbml_math import formula_of, number

_BEFORE, _DURING = "preequilibrationConditionId", "simulationConditionId"
# How each scale is written, and the factor that turns a measurement into its Jacobian.
_SCALES = {"lin": ("{}", None), "log": ("log({})", 1.0), "log10": ("log10({})", math.log(10))}

# A number, an id, or None for a blank.
Cell = float | str | None


def _cell_of(given: Any) -> Cell:
    try:
        value = float(given)
    except ValueError:
        return str(given).strip() or None
    return None if math.isnan(value) else value


def _rows_of(measurements: pd.DataFrame) -> pd.DataFrame:
    rows = measurements.reset_index(drop=True)
    before = rows[_BEFORE].fillna("").astype(str) if _BEFORE in rows else ""
    rows = rows.assign(before=before, condition=rows[_DURING])
    rows["experiment"] = rows.groupby(["before", "condition"], sort=False).ngroup()
    first = rows[rows["before"] != ""].drop_duplicates("experiment")
    equilibria = first[["experiment", "before"]].assign(condition=first["before"], time=-math.inf)
    return pd.concat([rows, equilibria], ignore_index=True) if len(first) > 0 else rows


class Translation:
    def __init__(self, problem: petab.Problem, file: str) -> None:
        self._problem, self._file = problem, file
        model_file = str(problem.model.rel_path or file)
        self._document = problem.model.sbml_document.clone()
        self._model = prepared(self._document, model_file)
        ids = [each.getId() for each in self._model.getListOfAllElements()]
        self._names = Names([*ids, *problem.parameter_df.index, *problem.condition_df.columns])
        self._rows = _rows_of(problem.measurement_df)
        self._table: dict[str, Any] = {}
        self._time = self._add_column("time", self._rows["time"])
        self._experiment = self._add_column("experiment", self._rows["experiment"])
        settings = problem.condition_df.drop(columns="conditionName", errors="ignore")
        self._settings = {
            name: [_cell_of(each) for each in settings[name].loc[self._rows["condition"]]]
            for name in settings.columns
        }
        overrides = {name: partial(self._by_row, name, x) for name, x in self._settings.items()}
        self._equations = Equations(
            self._model, model_file, self._names, self._time, problem.parameter_df.index, overrides
        )

    def fit(self, is_nominal: bool) -> dict[str, Any]:
        equations = self._equations
        equations.write_states()
        observed = [self._observed(name) for name in self._rows["observableId"].dropna().unique()]
        results, measured, sigmas = map(list, zip(*observed, strict=True))
        keys: dict[str, Any] = {"y": measured, "sigma": sigmas}
        if (jacobian := self._log_jacobian()).any():
            keys["log_jacobian"] = self._add_column("log_jacobian", jacobian)
        if equations.states:
            keys |= {"time": self._time, "experiments": self._experiment}
        if resets := self._resets():
            keys["resets"] = resets
        formula = "\n".join([*equations.lines, f"[{', '.join(results)}]"]) + "\n"
        parameters = self._parameters(is_nominal)
        return {"data": self._table, "formula": formula, **keys, "parameters": parameters}

    def _add_column(self, name: str, values: Any) -> str:
        name = self._names.new(name)
        self._table[name] = np.asarray(values, dtype=float)
        return name

    def _by_row(self, name: str, cells: Sequence[Cell], blank: Callable[[], str]) -> str:
        """A formula that has each row's cell, with a new column if they differ."""

        def formula(cell: Cell) -> str:
            if cell is None:
                return f"({blank()})"
            return self._equations.meaning(cell) if isinstance(cell, str) else number(cell)

        places = {cell: k for k, cell in enumerate(dict.fromkeys(cells))}
        if len(places) == 1:
            return formula(cells[0])
        if all(isinstance(cell, float) for cell in places):
            return self._add_column(f"{name}_value", cells)
        case = self._add_column(f"{name}_case", [places[cell] for cell in cells])
        terms = (f"if({case} == {k}, {formula(cell)}, 0)" for cell, k in places.items())
        return f"({' + '.join(terms)})"

    def _resets(self) -> dict[str, str]:
        if not self._rows["before"].any():
            return {}
        return {
            self._names.of(name): self._by_row(name, cells, partial(self._names.of, name))
            for name, cells in self._settings.items()
            if name in self._equations.states
        }

    def _scale_of(self, observable: str) -> tuple[str, float | None]:
        scale = self._problem.observable_df.loc[observable].get("observableTransformation")
        return _SCALES[scale if isinstance(scale, str) and scale else "lin"]

    def _log_jacobian(self) -> Any:
        factors = [
            self._scale_of(name)[1] if isinstance(name, str) else None
            for name in self._rows["observableId"]
        ]
        pairs = zip(factors, self._rows["measurement"], strict=True)
        return np.array([0.0 if factor is None else math.log(factor * y) for factor, y in pairs])

    def _observed(self, observable: str) -> tuple[str, str, str]:
        """The formulas of the model's value, of the measurement and of its sigma."""
        row = self._problem.observable_df.loc[observable]
        place = f"{self._file}: the observable {observable}"
        distribution = _cell_of(row.get("noiseDistribution", ""))
        if distribution not in (None, "normal"):
            raise InputError(f"{place}: {distribution} noise is not supported")
        is_own = (self._rows["observableId"] == observable).to_numpy()
        known = self._placeholders(observable, is_own)

        def translated(text: Any) -> str:
            settings = libsbml.L3ParserSettings()
            settings.setParseLog(libsbml.L3P_PARSE_LOG_AS_LN)
            settings.setModel(self._model)
            tree = libsbml.parseL3FormulaWithSettings(petab_math_str(sympify_petab(text)), settings)
            if tree is None:
                raise InputError(f"{place}: {libsbml.getLastParseL3Error()}")
            return formula_of(
                tree, lambda x: known.get(x) or self._equations.meaning(x), self._time, place
            )

        value = translated(row["observableFormula"])
        name = self._names.new(observable)
        self._equations.lines.append(f"{name} = {value}")
        known.setdefault(observable, name)
        measured = self._add_column(
            f"{observable}_measured", self._rows["measurement"].where(is_own)
        )
        pattern = self._scale_of(observable)[0]
        return pattern.format(name), pattern.format(measured), translated(row["noiseFormula"])

    def _placeholders(self, observable: str, is_own: Any) -> dict[str, str]:
        known = {}
        for kind in ("observableParameter", "noiseParameter"):
            if f"{kind}s" not in self._rows:
                continue
            # Other observables' rows repeat the first one's, which keeps their sigma above 0.
            given = self._rows[f"{kind}s"]
            given = given.where(is_own, given[is_own].iloc[0])
            lists = map(petab.split_parameter_replacement_list, given)
            for k, cells in enumerate(zip(*lists, strict=True)):
                name = f"{kind}{k + 1}_{observable}"
                known[name] = self._by_row(name, [_cell_of(cell) for cell in cells], lambda: "0/0")
        return known

    def _parameters(self, is_nominal: bool) -> dict[str, Any]:
        parameters: dict[str, Any] = {}
        for identifier, row in self._problem.parameter_df.iterrows():
            place = f"{self._file}: the parameter {identifier}"
            name = self._names.of(identifier)
            is_estimated = int(row["estimate"]) == 1
            if is_estimated:
                _check_priors(row, place)
            if identifier not in self._equations.used_parameters:
                if is_estimated and not is_nominal:
                    warnings.warn(f"{place} changes no measurement, and is left out", stacklevel=4)
            elif is_estimated and not is_nominal:
                parameters[name] = {
                    "min": float(row["lowerBound"]),
                    "max": float(row["upperBound"]),
                }
                if row["parameterScale"] != "lin":
                    parameters[name]["scale"] = "log"
            elif _cell_of(row.get("nominalValue", "")) is None:
                raise InputError(f"{place} has no nominal value")
            else:
                parameters[name] = float(row["nominalValue"])
        return parameters


def _check_priors(row: pd.Series, place: str) -> None:
    for column in ("objectivePriorType", "objectivePriorParameters", "priorType"):
        if _cell_of(row.get(column, "")) is not None:
            raise InputError(f"{place}: priors are not supported, and it has one in {column}")
    if _cell_of(row.get("initializationPriorParameters", "")) is not None:
        message = "the search starts anywhere within the bounds, and uses no initialization prior"
        warnings.warn(message, stacklevel=5)
