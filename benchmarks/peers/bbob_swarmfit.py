"""swarmfit on a BBOB problem, through the program built from bbob_driver.cpp."""

import subprocess
from pathlib import Path

import numpy as np
from bbob_trial import Trial

VARIANTS = {
    "default": "swarmfit",
    "no-descent": "without descents from the middle and from random points",
    "no-cma-es": "without CMA-ES from those",
    "no-surrogate": "CMA-ES without its surrogate",
    "no-axes": "without the search of the axes",
    "no-kink-polish": "without the polish for kinks",
    "no-magnitudes": "without searches by magnitude",
    "textbook": "only textbook swarms, restarted",
}


def run(driver: Path, variant: str, trial: Trial, batch: int = 0) -> str:
    task = trial.task
    bounds = np.column_stack([trial.lower, trial.upper]).ravel().tolist()
    settings = task.seed, task.budget, variant, batch, trial.integers
    command = [str(part) for part in (driver.resolve(), *settings, *bounds)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        while header := process.stdout.read(8):
            count = int(np.frombuffer(header, np.uint64)[0])
            data = bytearray(process.stdout.read(8 * count * task.dimensions))
            if trial.over:
                break
            points = np.frombuffer(data).reshape(count, task.dimensions)
            process.stdin.write(trial.costs(points).tobytes())
            process.stdin.flush()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return VARIANTS[variant]
