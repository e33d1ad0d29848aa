"""swarmfit on a BBOB problem, through the program built from bbob_driver.cpp."""

import subprocess
from pathlib import Path

import numpy as np
from bbob_trial import Trial

VARIANTS = {
    "default": "swarmfit",
    "no-cma-es": "without CMA-ES",
    "no-coordinates": "without the coordinate search",
    "no-swarm-moves": "particle swarms scatter but never move",
    "no-growth": "a population of 16 in every search",
    "no-magnitudes": "without searches by magnitude",
    "no-kink-polish": "without the polish for kinks",
    "no-polish": "without any polish",
    "no-swarms": "no swarm moves: the polish from random starts",
    "textbook": "only textbook swarms, restarted",
}


def run(driver: Path, variant: str, trial: Trial) -> str:
    task = trial.task
    bounds = np.column_stack([trial.lower, trial.upper]).ravel().tolist()
    command = [str(part) for part in (driver.resolve(), task.seed, task.budget, variant, *bounds)]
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
