"""Peers for differential equations. Each fit starts at random points until it reaches the best
known cost, so it is spared the question of when to stop."""

import itertools
import math
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from equation_problems import NEAR_BEST, Columns, Problem

# From a start to the cost at which the descent ends.
Descent = Callable[[Any], float]


class Box:
    """The bounds, in logarithms where a parameter's scale is log."""

    def __init__(self, parameters: dict[str, dict[str, Any]]) -> None:
        self.is_log = np.array([each.get("scale") == "log" for each in parameters.values()])
        ends = np.array([[each["min"], each["max"]] for each in parameters.values()], dtype=float)
        ends[self.is_log] = np.log(ends[self.is_log])
        self.lower, self.upper = ends.T

    def values(self, x: Any) -> Any:
        return np.where(self.is_log, np.exp(np.where(self.is_log, x, 0)), x)


def seconds_to_best(
    problem: Problem,
    descent_of: Callable[[Problem, list[Columns]], Descent],
    seed: int,
    limit: float,
) -> float:
    box, random = Box(problem.parameters), np.random.default_rng(seed)
    began = time.perf_counter()
    for curve, best in zip(problem.curves(), problem.best, strict=True):
        descend = descent_of(problem, curve)
        while not descend(random.uniform(box.lower, box.upper)) <= best * (1 + NEAR_BEST):
            if time.perf_counter() - began > limit:
                return math.inf
    return time.perf_counter() - began


def scipy_descent(problem: Problem, curve: list[Columns]) -> Descent:
    """`least_squares` around LSODA, which restarts at every dose."""
    from scipy.integrate import odeint
    from scipy.optimize import least_squares

    box, states = Box(problem.parameters), list(problem.equations)

    def function(formulas: Any) -> Any:
        body = ", ".join(map(str, formulas)).replace("^", "**")
        return compile(f"lambda {', '.join(states)}: [{body}]", problem.name, "eval")

    codes = [function(x.values()) for x in (problem.equations, problem.initial, problem.observe)]

    def residuals_of(rows: Columns, values: dict[str, float]) -> Any:
        names = {name: cells[0] for name, cells in rows.items()} | values | {"log": np.log}
        rates, initial, observe = (eval(code, names) for code in codes)
        t, y = rows["t"], np.array(initial(*states), dtype=float)
        doses = [
            (
                states.index(state),
                t[i],
                rows[dose["amount"]][i],
                rows[dose["rate"]][i] if "rate" in dose else 0,
            )
            for state, dose in problem.doses.items()
            for i in np.flatnonzero(np.isfinite(rows[dose["amount"]]))
        ]
        ends = [at + amount / rate for _, at, amount, rate in doses if rate]
        stops = sorted({0, t.max() + 1e-9, *ends, *(at for _, at, _, _ in doses)})
        solution = np.empty((len(t), len(y)))
        for begin, end in itertools.pairwise(stops):
            inflow = np.zeros(len(y))
            for state, at, amount, rate in doses:
                y[state] += amount * (at == begin and not rate)
                inflow[state] += rate * (at <= begin < at + amount / rate) if rate else 0
            inside = (begin <= t) & (t < end)
            path = odeint(
                lambda y, _, u=inflow: u + rates(*y),
                y,
                [begin, *t[inside], end],
                rtol=1e-8,
                atol=1e-13,
                mxstep=5000,
            )
            solution[inside], y = path[1:-1], path[-1]
        measured = np.array([rows[name] for name in problem.observe])
        return (np.array(observe(*solution.T)) - measured)[np.isfinite(measured)]

    def residuals(x: Any) -> Any:
        values = dict(zip(problem.parameters, box.values(x), strict=True))
        return np.nan_to_num(
            np.concatenate([residuals_of(rows, values) for rows in curve]), nan=1e9
        ).clip(-1e9, 1e9)

    bounds = (box.lower, box.upper)
    return lambda x: (
        2 * float(least_squares(residuals, x, bounds=bounds, diff_step=1e-6, max_nfev=100).cost)
    )


def copasi_descent(problem: Problem, curve: list[Columns]) -> Descent:
    """NL2SOL, for a curve of one experiment without doses."""
    import basico
    import pandas as pd

    box, (rows,) = Box(problem.parameters), curve
    basico.new_model(name=problem.name)
    seen = {f"seen_{name}": formula for name, formula in problem.observe.items()}
    names = [*problem.parameters, *problem.equations, *seen]
    for name in names:
        basico.add_parameter(name, initial_value=1)

    def expression(formula: Any, suffix: str = "") -> str:

        def meaning(word: re.Match[str]) -> str:
            return f"Values[{word[0]}]{suffix}" if word[0] in names else str(rows[word[0]][0])

        return re.sub(r"\b[A-Za-z]\w*", meaning, str(formula))

    for state, rate in problem.equations.items():
        initial = expression(problem.initial[state], ".InitialValue")
        basico.set_parameters(
            state, exact=True, type="ode", expression=expression(rate), initial_expression=initial
        )
    for name, formula in seen.items():
        basico.set_parameters(name, exact=True, type="assignment", expression=expression(formula))
    table = {f"Values[seen_{name}]": rows[name] for name in problem.observe}
    folder = tempfile.TemporaryDirectory()
    basico.add_experiment("data", pd.DataFrame({"Time": rows["t"], **table}), data_dir=folder.name)
    experiment = basico.get_experiment(0)
    # COPASI drops a weight that equals its own, so its own must be final first.
    experiment.setNormalizeWeightsPerExperiment(False)
    experiment.calculateWeights()
    for column in range(len(table)):
        experiment.getObjectMap().setScale(1 + column, 1)

    def descend(x: Any, _kept: Any = folder) -> float:
        basico.set_fit_parameters(
            [
                {
                    "name": f"Values[{name}].InitialValue",
                    "lower": own["min"],
                    "upper": own["max"],
                    "start": start,
                }
                for (name, own), start in zip(
                    problem.parameters.items(), box.values(x), strict=True
                )
            ]
        )
        basico.run_parameter_estimation(method=basico.PE.NL2SOL, calculate_statistics=False)
        return float(basico.get_fit_statistic()["obj"])

    return descend


def pypesto_seconds(file: Path, nllh: float, seed: int, limit: float) -> tuple[float, float]:
    """To compile the model with AMICI, and then for Fides to reach this likelihood."""
    import petab.v1
    import pypesto.optimize
    import pypesto.petab

    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        tables = petab.v1.Problem.from_yaml(file)
        if petab.v1.measurement_table_has_timepoint_specific_mappings(
            tables.measurement_df, allow_scalar_numeric_noise_parameters=True
        ):
            petab.v1.flatten_timepoint_specific_output_overrides(tables)
        importer = pypesto.petab.PetabImporter(tables, output_folder=folder)
        problem = importer.create_problem(verbose=False)
        compiled = time.perf_counter()
        np.random.seed(seed)
        optimizer = pypesto.optimize.FidesOptimizer(verbose=0, options={"maxtime": limit})
        while time.perf_counter() - compiled < limit:
            result = pypesto.optimize.minimize(problem, optimizer, n_starts=1, progress_bar=False)
            if result.optimize_result.fval[0] <= nllh:
                return compiled - began, time.perf_counter() - compiled
    return compiled - began, math.inf


def diffrax_solves_a_second(times: Any, low: float, high: float, count: int) -> float:
    """Of the Lotka-Volterra equations under `vmap`, on JAX's default device and after compiling."""
    import diffrax
    import jax

    jax.config.update("jax_enable_x64", True)

    def rates(_: Any, y: Any, p: Any) -> Any:
        return p[0] * y[0] - p[1] * y[0] * y[1], p[3] * y[0] * y[1] - p[2] * y[1]

    def cost(p: Any) -> Any:
        control = diffrax.PIDController(rtol=1e-6, atol=1e-10)
        method, saved = diffrax.Dopri5(), diffrax.SaveAt(ts=times)
        solution = diffrax.diffeqsolve(
            diffrax.ODETerm(rates),
            method,
            0,
            times[-1],
            None,
            (1.0, 1.0),
            p,
            saveat=saved,
            stepsize_controller=control,
            throw=False,
        )
        return ((solution.ys[0] - 1) ** 2).sum()

    solve = jax.jit(jax.vmap(cost))
    points = jax.device_put(np.random.default_rng(1).uniform(low, high, (count, 4)))
    solve(points).block_until_ready()
    began = time.perf_counter()
    solve(points).block_until_ready()
    return count / (time.perf_counter() - began)
