"""Problems with several objectives, as jobs and as NumPy functions, and the score of a front."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_NAMES: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "exp", "sqrt", "abs", "pi", "arctan")},
    "sum": lambda x: np.sum(x, axis=0),
    "max": lambda *terms: np.maximum.reduce(np.broadcast_arrays(*terms)),
    "min": lambda *terms: np.minimum.reduce(np.broadcast_arrays(*terms)),
}


@dataclass
class Problem:
    name: str
    objectives: dict[str, str]
    parameters: dict[str, Any]
    ideal: list[float]
    nadir: list[float]
    reference_hypervolume: float
    definitions: str = ""
    constraints: list[str] = field(default_factory=list)

    def job(self) -> dict[str, Any]:
        keys = {"objectives": self.objectives, "parameters": self.parameters}
        return {"minimize": {**keys, "formula": self.definitions, "constraints": self.constraints}}

    def evaluate(self, values: dict[str, Any]) -> tuple[Floats, Floats, Floats]:
        """The objectives, the inequalities and the equalities, with a row for each point.

        A parameter has a value for each point, and a vector has a row.
        """
        names = {**_NAMES, **{name: np.asarray(v, float).T for name, v in values.items()}}

        def of(text: str) -> Any:
            return eval(text.replace("^", "**"), names)

        below: list[Any] = []
        equal: list[Any] = []
        with np.errstate(all="ignore"):
            exec(self.definitions.replace("^", "**"), names)
            objectives = [of(text) for text in self.objectives.values()]
            for line in self.constraints:
                parts = re.split(r"(<=|>=|==)", line)
                for left, sign, right in zip(parts[:-1:2], parts[1::2], parts[2::2], strict=True):
                    gap = (of(left.strip()) - of(right.strip())) * (-1 if sign == ">=" else 1)
                    (equal if sign == "==" else below).append(gap)
        count = len(objectives[0])
        rows = [np.reshape(each, (len(each), count)).T for each in (objectives, below, equal)]
        return rows[0], rows[1], rows[2]

    def values_in(self, table: Any) -> dict[str, Any]:
        """From the columns of a result."""
        sizes = {
            n: p.get("size") if isinstance(p, dict) else None for n, p in self.parameters.items()
        }
        return {
            name: np.column_stack([table[f"{name}[{i}]"] for i in range(size)])
            if size
            else table[name]
            for name, size in sizes.items()
        }

    def ratio(self, values: dict[str, Any]) -> float:
        """The hypervolume of the feasible points, evaluated anew, over that of the whole front."""
        objectives, below, equal = self.evaluate(values)
        is_feasible = (below <= 1e-6).all(axis=1) & (np.abs(equal) <= 1e-6).all(axis=1)
        scaled = (objectives - self.ideal) / np.subtract(self.nadir, self.ideal)
        scaled = scaled[is_feasible & (scaled < 1.1).all(axis=1)]
        volume = moocore.hypervolume(scaled, ref=1.1) if len(scaled) else 0
        return float(volume / self.reference_hypervolume)


def read_problems(file: Path) -> list[Problem]:
    known = Problem.__dataclass_fields__
    listed = json.loads(file.read_text())
    return [Problem(**{key: each[key] for key in each if key in known}) for each in listed]
