"""Compiles and times one_block.cu."""

import time
from pathlib import Path

import cupy
import numpy as np
from gpu import event_seconds, require_gpu
from measure import Answer, Run, repeat
from work import Work, centred_landmarks, load_model


def run(work: Work, _variant: str) -> Run:
    require_gpu()
    start = time.perf_counter()
    source = Path(__file__).with_suffix(".cu").read_text()
    module = cupy.RawModule(code=source, options=("--std=c++17",))
    seed, search = module.get_function("seed"), module.get_function("search")

    model, (lower, upper) = load_model(work.job), work.bounds()
    max_speed = work.rule.max_velocity * (upper - lower)
    fields = (model.mean, model.modes, centred_landmarks(work), lower, upper, max_speed)
    job = cupy.asarray(np.concatenate([*(field.ravel() for field in fields), [work.rule.pull]]))
    leader = cupy.zeros(work.dimensions + 1)
    arguments = (job, cupy.asarray(work.inertias()), np.int32(work.iterations), leader)

    def solve() -> float:
        seed((1,), (work.particles,), ())
        return event_seconds(lambda: search((1,), (work.particles,), arguments))

    solve()
    cold_seconds = time.perf_counter() - start
    warm_seconds = repeat(solve)
    best = leader.get()
    answer = Answer(best[None, :-1], best[-1:])
    return Run(answer, cold_seconds, warm_seconds, f"CuPy {cupy.__version__}")
