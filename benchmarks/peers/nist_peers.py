"""The peers on a NIST problem. Each goes on until the budget is spent, and returns its name."""

from importlib.metadata import version

import numpy as np
from nist_trial import Trial

from peers.pagmo_problem import PagmoProblem


def pycma(trial: Trial) -> str:
    """On the unit cube, with a population that doubles at each restart."""
    import cma

    random = np.random.default_rng(trial.seed)
    size = 4 + int(3 * np.log(len(trial.lower)))
    while not trial.over:
        options: dict[str, object] = {
            "bounds": [0, 1],
            "popsize": size,
            "seed": int(random.integers(1, 2**31)),
        }
        # These costs and ranges span far more magnitudes than its own stopping rules expect.
        options |= {"tolfun": 0, "tolfunhist": 0, "tolfunrel": 1e-10, "tolx": 1e-15, "verbose": -9}
        search = cma.CMAEvolutionStrategy(random.random(len(trial.lower)), 0.25, options)
        while not trial.over and not search.stop():
            points = search.ask()
            span = trial.upper - trial.lower
            search.tell(points, [trial(trial.lower + point * span) for point in points])
        size *= 2
    return f"pycma {version('cma')}, IPOP"


def scipy_de(trial: Trial) -> str:
    """SciPy's defaults, polish included, but converging fully before it restarts."""
    from scipy.optimize import differential_evolution

    random = np.random.default_rng(trial.seed)

    def over(intermediate_result: object) -> bool:
        return trial.over

    while not trial.over:
        bounds = list(zip(trial.lower, trial.upper, strict=True))
        with np.errstate(all="ignore"):
            differential_evolution(trial, bounds, tol=1e-9, rng=random, callback=over)
    return f"SciPy {version('scipy')} differential evolution"


def pagmo_pso(trial: Trial) -> str:
    """pagmo's default swarm of 40 particles, in one run as long as the budget."""
    import pygmo

    particles = 40
    swarm = pygmo.pso(gen=trial.budget // particles, seed=trial.seed)
    start = pygmo.population(
        PagmoProblem(trial, trial.lower, trial.upper), particles, seed=trial.seed + 1
    )
    pygmo.algorithm(swarm).evolve(start)
    return f"pagmo {version('pygmo')} PSO"
