"""Measures what ranks cost, and estimates from that how a job would scale to 64 GPUs.

A job of R rows on N ranks is taken to last  start + R * (lead + (alone - lead) / N).  `alone` is a
row's time in one process. `lead` is what stays with rank 0: reading, messages and writing. It is
measured on two ranks with a search of almost no work. CPU ranks of one thread check the model.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import work
from jobs import PROGRAM, has_gpu

IDLE = ["swarm.particles=1", "swarm.iterations=1", "swarm.restarts=0", "polish=false"]
RESTARTS = {
    "minimize": {"function": "rastrigin", "dimensions": 64},
    "swarm": {"strategy": "plain", "particles": 16384, "iterations": 2000},
    "stop": {"stall": "off"},
}


class Timer:
    def __init__(self, folder: Path, mpirun: list[str]) -> None:
        self.folder, self.mpirun = folder, mpirun
        (folder / "restarts.yaml").write_text(json.dumps(RESTARTS))

    def command(self, job: str, rows: int) -> list[str]:
        if job == "restarts":
            return [str(self.folder / "restarts.yaml"), f"--set=swarm.restarts={rows - 1}"]
        faces = work.generated_faces(job).astype(np.float32)
        np.save(self.folder / "faces.npy", np.resize(faces, (rows, *faces.shape[1:])))
        landmarks = f"--set=pose.landmarks={self.folder / 'faces.npy'}"
        return [str(work.ROOT / f"configs/{job}.yaml"), landmarks]

    def seconds(self, job: str, rows: int, ranks: int, keys: list[str]) -> float:
        launcher = [*self.mpirun, "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
        flags = ["--quiet", "--precision=float32", f"--output={self.folder / 'out.csv'}"]
        command = [*launcher, str(PROGRAM), "run", *self.command(job, rows), *flags]
        times = []
        for _ in range(3):
            start = time.perf_counter()
            subprocess.run([*command, *(f"--set={key}" for key in keys)], check=True)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def line(self, job: str, rows: int, ranks: int, keys: list[str]) -> tuple[float, float]:
        """The seconds to start, and those for a row."""
        few = max(rows // 8, 1)
        short, long = self.seconds(job, few, ranks, keys), self.seconds(job, rows, ranks, keys)
        per_row = max(long - short, 0) / (rows - few)
        return short - few * per_row, per_row


def check_on_cpu(timer: Timer, job: str, rows: int) -> None:
    keys = ["device=cpu", "threads=1"]
    start, lead = timer.line(job, 8 * rows, 2, [*keys, *IDLE])
    alone = timer.seconds(job, rows, 1, keys) / rows
    wanted = (timer.folder / "out.csv").read_bytes()
    for ranks in (n for n in (2, 4, 8) if n <= len(os.sched_getaffinity(0))):
        measured = timer.seconds(job, rows, ranks, keys)
        assert (timer.folder / "out.csv").read_bytes() == wanted
        modelled = start + rows * (lead + (alone - lead) / ranks)
        print(
            f"{job}, {rows} rows, {ranks} CPU ranks: {rows * alone / measured:.1f}x measured, "
            f"{rows * alone / modelled:.1f}x by the model"
        )


def estimate_for_gpus(timer: Timer, job: str, rows: int, large: int) -> None:
    gpu_start, alone = timer.line(job, rows, 1, ["device=cuda"])
    mpi_start, lead = timer.line(job, max(rows, 100_000), 2, ["device=cpu", *IDLE])
    lead = min(lead, alone)
    one = gpu_start + large * alone
    gains = {
        n: one / (mpi_start + gpu_start + large * (lead + (alone - lead) / n)) for n in (4, 16, 64)
    }
    print(
        f"{job}: a row takes {1e6 * alone:.2f} us, of which {1e6 * lead:.2f} lead; "
        f"start {gpu_start:.2f} s + {mpi_start:.2f} s. {large} rows take {one:.0f} s on one GPU; "
        "estimated: " + ", ".join(f"{gain:.1f}x on {n}" for n, gain in gains.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with any options")
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(Path(folder), shlex.split(parser.parse_args().mpirun))
        check_on_cpu(timer, "faces", 40_000)
        check_on_cpu(timer, "classic", 1600)
        if has_gpu():
            estimate_for_gpus(timer, "faces", 1_000_000, 100_000_000)
            estimate_for_gpus(timer, "classic", 500_000, 100_000_000)
            estimate_for_gpus(timer, "restarts", 256, 100_000)


if __name__ == "__main__":
    main()
