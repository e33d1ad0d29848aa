"""Measures what ranks cost, and estimates from that how a job would scale to 64 GPUs.

A job of R rows on N ranks is taken to last  start + R * (lead + (alone - lead) / N).  `alone` is a
row's time in one process. `lead` is what stays with rank 0: reading the input, taking in results
and writing them. Resuming a finished checkpoint does just that. CPU ranks check the model.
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

    def seconds(self, job: str, rows: int, flags: list[str], ranks: int = 1) -> float:
        launcher = [*self.mpirun, "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
        command = [*launcher, str(PROGRAM), "run", *self.command(job, rows), *flags]
        command += ["--quiet", "--precision=float32", f"--output={self.folder / 'out.csv'}"]
        times = []
        for _ in range(3):
            start = time.perf_counter()
            subprocess.run(command, check=True)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def costs(self, job: str, rows: int, flags: list[str]) -> tuple[float, float, float]:
        """In seconds: the start of one process, and a row's `alone` and `lead`."""
        start = self.seconds(job, 1, flags)
        checkpoint = self.folder / "finished.ckpt"
        checkpoint.unlink(missing_ok=True)
        # Only the first of the three runs solves anything.
        resumed = self.seconds(job, rows, [*flags, f"--checkpoint={checkpoint}", "--resume"])
        alone = self.seconds(job, rows, flags)
        return start, (alone - start) / rows, max(resumed - start, 0) / rows


def gain(costs: tuple[float, float, float], mpi_start: float, rows: int, ranks: int) -> float:
    start, alone, lead = costs
    return (start + rows * alone) / (start + mpi_start + rows * (lead + (alone - lead) / ranks))


def check_on_cpu(timer: Timer, mpi_start: float, job: str, rows: int) -> None:
    flags = ["--device=cpu", "--threads=1"]
    start, alone, _ = costs = timer.costs(job, rows, flags)
    wanted = (timer.folder / "out.csv").read_bytes()
    for ranks in (n for n in (2, 8) if n <= len(os.sched_getaffinity(0))):
        measured = (start + rows * alone) / timer.seconds(job, rows, flags, ranks)
        assert (timer.folder / "out.csv").read_bytes() == wanted
        modelled = gain(costs, mpi_start, rows, ranks)
        print(f"{job}, {rows} rows, {ranks} CPU ranks: {measured:.1f}x, the model {modelled:.1f}x")


def estimate_for_gpus(timer: Timer, mpi_start: float, job: str, rows: int, large: int) -> None:
    start, alone, lead = timer.costs(job, rows, ["--device=cuda"])
    if job == "restarts":
        # A checkpoint holds only the best of them. Their messages are timed on the least swarm.
        least = ["--device=cpu", "--set=swarm.particles=1", "--set=swarm.iterations=1"]
        lead = (timer.seconds(job, 20_000, [*least, "--set=polish=false"], 2) - mpi_start) / 20_000
    gains = (f"{gain((start, alone, lead), mpi_start, large, n):.1f}x on {n}" for n in (4, 16, 64))
    print(
        f"{job}: start {start:.2f} s, alone {1e6 * alone:.2f} us, lead {1e6 * lead:.2f} us; "
        f"{large} rows take {start + large * alone:.0f} s on one GPU; estimated {', '.join(gains)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with any options")
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(Path(folder), shlex.split(parser.parse_args().mpirun))
        mpi_start = timer.seconds("faces", 2, [], 2) - timer.seconds("faces", 2, [])
        print(f"MPI starts in {mpi_start:.2f} s")
        check_on_cpu(timer, mpi_start, "faces", 100_000)
        check_on_cpu(timer, mpi_start, "classic", 3200)
        if has_gpu():
            estimate_for_gpus(timer, mpi_start, "faces", 1_000_000, 100_000_000)
            estimate_for_gpus(timer, mpi_start, "classic", 1_000_000, 100_000_000)
            estimate_for_gpus(timer, mpi_start, "restarts", 256, 100_000)


if __name__ == "__main__":
    main()
