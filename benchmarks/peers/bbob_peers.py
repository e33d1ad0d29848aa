"""The peers on a BBOB problem. Each is imported only when it runs, and returns its name."""

from importlib.metadata import version

import numpy as np
from bbob_trial import LOWER, UPPER, Trial

from peers.pagmo_problem import PagmoProblem


def pycma(trial: Trial) -> str:
    """IPOP-CMA-ES: the population doubles at each restart, from a new point off the walls."""
    import cma

    random = np.random.default_rng(trial.task.seed)
    size = 4 + int(3 * np.log(trial.task.dimensions))
    width = trial.upper - trial.lower + (np.arange(trial.task.dimensions) < trial.integers)
    while not trial.over:
        options = {
            "bounds": [trial.lower, trial.upper],
            "popsize": size,
            "seed": int(random.integers(1, 2**31)),
            "verbose": -9,
        }
        if trial.integers:
            options |= {"integer_variables": list(range(trial.integers)), "CMA_stds": width / 10}
        start = trial.lower + (trial.upper - trial.lower) * random.uniform(0.1, 0.9, len(width))
        search = cma.CMAEvolutionStrategy(start, 2.0, options)
        while not trial.over and not search.stop():
            points = search.ask()
            search.tell(points, [trial(point) for point in points])
        size *= 2
    return f"pycma {version('cma')}, IPOP"


def slsqp(trial: Trial) -> str:
    """First from the middle, and then from random points."""
    from scipy.optimize import minimize

    random = np.random.default_rng(trial.task.seed)
    start = np.zeros(trial.task.dimensions)
    while not trial.over:
        bounds = [(LOWER, UPPER)] * len(start)
        minimize(trial, start, method="SLSQP", bounds=bounds, options={"ftol": 1e-11})
        start = random.uniform(LOWER + 1, UPPER - 1, len(start))
    return f"SciPy {version('scipy')} SLSQP, restarted"


def optuna_tpe(trial: Trial) -> str:
    """Its multivariate form. Its own time grows with the square of the evaluations."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(multivariate=True, seed=trial.task.seed)
    )
    while not trial.over:
        asked = study.ask()
        x = [
            asked.suggest_int(str(d), int(low), int(high))
            if d < trial.integers
            else asked.suggest_float(str(d), low, high)
            for d, (low, high) in enumerate(zip(trial.lower, trial.upper, strict=True))
        ]
        study.tell(asked, trial(np.array(x, float)))
    return f"Optuna {version('optuna')} TPE"


def scipy_de(trial: Trial) -> str:
    """SciPy's defaults, polish included, but converging fully before it restarts."""
    from scipy.optimize import differential_evolution

    random = np.random.default_rng(trial.task.seed)

    def over(intermediate_result: object) -> bool:
        return trial.over

    while not trial.over:
        bounds = [(LOWER, UPPER)] * trial.task.dimensions
        differential_evolution(trial, bounds, tol=0, atol=1e-10, rng=random, callback=over)
    return f"SciPy {version('scipy')} differential evolution"


def pagmo_pso(trial: Trial) -> str:
    """pagmo's default swarm of 40 particles, in one run as long as the budget."""
    import pygmo

    particles = 40
    swarm = pygmo.pso(gen=trial.task.budget // particles, seed=trial.task.seed)
    start = pygmo.population(
        PagmoProblem(trial, trial.lower, trial.upper), particles, seed=trial.task.seed + 1
    )
    pygmo.algorithm(swarm).evolve(start)
    return f"pagmo {version('pygmo')} PSO"
