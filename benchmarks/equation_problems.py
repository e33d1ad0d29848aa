"""Reads a list of fits of differential equations, and writes each as a job."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[np.float64]]
NEAR_BEST = 1e-4


@dataclass
class Problem:
    name: str
    data: Path  # a CSV file, whose time is t
    equations: dict[str, str]  # each state's rate
    initial: dict[str, str | float]
    observe: dict[str, str]  # for each measured column, its formula
    parameters: dict[str, dict[str, Any]]
    by: str | None
    experiments: str | None
    doses: dict[str, dict[str, str]]
    best: list[float]  # each curve's least known sum of squares

    def job(self) -> dict[str, Any]:
        lines = [f"{state}' = {rate}" for state, rate in self.equations.items()]
        lines += [f"{state}(0) = {value}" for state, value in self.initial.items()]
        lines.append(f"[{', '.join(self.observe.values())}]")
        keys = {
            "data": str(self.data),
            "formula": "\n".join(lines),
            "y": list(self.observe),
            "parameters": self.parameters,
            "by": self.by,
            "experiments": self.experiments,
            "doses": self.doses,
        }
        return {"fit": {key: value for key, value in keys.items() if value}}

    def curves(self) -> list[list[Columns]]:
        """The experiments of each curve."""
        table = np.genfromtxt(self.data, delimiter=",", names=True)
        whole = {name: table[name] for name in table.dtype.names or ()}
        return [_split(curve, self.experiments) for curve in _split(whole, self.by)]

    def is_solved(self, costs: Any) -> bool:
        return bool(np.all(np.asarray(costs) <= np.array(self.best) * (1 + NEAR_BEST)))


def _split(table: Columns, by: str | None) -> list[Columns]:
    if by is None:
        return [table]
    groups = dict.fromkeys(table[by])
    return [{name: cells[table[by] == group] for name, cells in table.items()} for group in groups]


def read_problems(file: Path) -> list[Problem]:
    return [
        Problem(
            each["name"],
            file.absolute().parent / each["data"],
            each["equations"],
            each["initial"],
            each["observe"],
            each["parameters"],
            each.get("by"),
            each.get("experiments"),
            each.get("doses", {}),
            [curve["rss"] for curve in each["best"]],
        )
        for each in json.loads(file.read_text())["problems"]
    ]
