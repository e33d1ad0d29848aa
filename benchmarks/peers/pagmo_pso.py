"""pagmo's swarm on its built-in Rastrigin function: C++ throughout, with no call into Python."""

import numpy as np
import pygmo
from measure import Answer, Run, time_repeats, timed
from work import CONSTRICTION, Work

CONSTRICTION_VARIANT = 5
GLOBAL_BEST = 1


def run(work: Work, _variant: str) -> Run:
    def solve() -> Answer:
        swarm = pygmo.pso(
            gen=work.iterations,
            omega=CONSTRICTION,
            eta1=work.rule.pull / CONSTRICTION,
            eta2=work.rule.pull / CONSTRICTION,
            max_vel=work.rule.max_velocity,
            variant=CONSTRICTION_VARIANT,
            neighb_type=GLOBAL_BEST,
            seed=1,
        )
        start = pygmo.population(pygmo.rastrigin(work.dimensions), work.particles, seed=2)
        end = pygmo.algorithm(swarm).evolve(start)
        return Answer(np.array([end.champion_x]), end.champion_f)

    _, cold_seconds = timed(solve)
    answer, warm_seconds = time_repeats(solve)
    return Run(answer, cold_seconds, warm_seconds, f"pygmo {pygmo.__version__}")
