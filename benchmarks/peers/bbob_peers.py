"""The peers on a BBOB problem. Each is imported only when it runs, and returns its name."""

from importlib.metadata import version

import numpy as np
from bbob_trial import LOWER, UPPER, Trial

from peers.pagmo_problem import PagmoProblem


def pycma(trial: Trial) -> str:
    """IPOP-CMA-ES: the population doubles at each restart, from a new point in [-4, 4]."""
    import cma

    random = np.random.default_rng(trial.task.seed)
    size = 4 + int(3 * np.log(trial.task.dimensions))
    while not trial.over:
        options = {
            "bounds": [LOWER, UPPER],
            "popsize": size,
            "seed": int(random.integers(1, 2**31)),
            "verbose": -9,
        }
        start = random.uniform(LOWER + 1, UPPER - 1, trial.task.dimensions)
        search = cma.CMAEvolutionStrategy(start, 2.0, options)
        while not trial.over and not search.stop():
            points = search.ask()
            search.tell(points, [trial(point) for point in points])
        size *= 2
    return f"pycma {version('cma')}, IPOP"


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
