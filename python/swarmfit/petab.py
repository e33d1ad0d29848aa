"""Reads problems in version 1 of the PEtab format. It needs the extra `petab`."""

import argparse
import logging
import logging.handlers
import os
import pathlib
import sys
from typing import Any

import pandas as pd
import petab.v1
import yaml

from ._core import InputError
from ._keys import Path
from ._petab_job import Translation

__all__ = ["job"]


def _text_among_numbers(problem: petab.v1.Problem) -> list[str]:
    tables = {
        "measurement": (problem.measurement_df, ["measurement", "time"]),
        "parameter": (problem.parameter_df, ["lowerBound", "upperBound", "nominalValue"]),
    }
    faults = []
    for name, (table, columns) in tables.items():
        for column in table.columns.intersection(columns):
            cells = table[column].reset_index(drop=True).dropna()
            texts = cells[pd.to_numeric(cells, errors="coerce").isna()]
            faults += [
                f"row {row + 1} of the {name} table: the {column} {text!r} is not a number"
                for row, text in texts.head(1).items()
            ]
    return faults


def _read(file: str) -> petab.v1.Problem:
    # The library logs what is wrong with a problem, and returns only that something is.
    faults = logging.handlers.BufferingHandler(sys.maxsize)
    faults.setLevel(logging.ERROR)
    logging.getLogger("petab").addHandler(faults)
    try:
        problem = petab.v1.Problem.from_yaml(pathlib.Path(file).absolute())
        problem.visualization_df = None  # its check would load a plotting library
        texts = _text_among_numbers(problem)
        is_faulty = texts or petab.v1.lint_problem(problem)
    except Exception as error:  # it has no type of its own for bad files
        raise InputError(f"{file}: this is no PEtab problem of version 1: {error}") from error
    finally:
        logging.getLogger("petab").removeHandler(faults)
    if is_faulty:
        causes = texts or [each.getMessage() for each in faults.buffer]
        raise InputError(f"{file}: " + "; ".join(causes).removesuffix("; Not OK"))
    if problem.model.type_id != "sbml":
        raise InputError(f"{file}: models in {problem.model.type_id} are not supported")
    if problem.mapping_df is not None or problem.extensions_config:
        raise InputError(f"{file}: mapping tables and extensions are not supported")
    return problem


def job(problem: Path, nominal: bool = False) -> dict[str, Any]:
    """The job for `swarmfit.run`. The sum of its `nllh` is PEtab's negative log-likelihood.

    problem:  the YAML file that names the model and the tables
    nominal:  fixes every parameter at its nominal value
    """
    file = os.fsdecode(problem)
    return {"fit": Translation(_read(file), file).fit(nominal)}


class _Dumper(yaml.SafeDumper):
    """Writes a formula of several lines as a block."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m swarmfit.petab", description="Writes a PEtab problem as a job."
    )
    parser.add_argument("problem", help="the problem's YAML file")
    parser.add_argument("folder", type=pathlib.Path, help="it gets job.yaml and data.csv")
    arguments = parser.parse_args()
    try:
        keys = job(arguments.problem)["fit"]
        arguments.folder.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(keys["data"]).to_csv(arguments.folder / "data.csv", index=False)
        written = {"fit": keys | {"data": "data.csv"}}
        text = yaml.dump(written, Dumper=_Dumper, sort_keys=False, default_flow_style=None)
        (arguments.folder / "job.yaml").write_text(text, encoding="utf-8")
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    _main()
