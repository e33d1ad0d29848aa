"""Times default faces on MPI ranks of one thread, beside as many processes with a part each.

Each time is the median of whole processes, from .npy to CSV, with the files in memory.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import work
from jobs import PROGRAM


def command(landmarks: Path, output: Path, threads: int = 1) -> list[str]:
    camera = ["--image-size=640x480", f"--focal={work.POSE_FOCAL_PX}"]
    settings = ["--device=cpu", f"--threads={threads}", "--quiet"]
    return [str(PROGRAM), "pose", str(landmarks), *camera, *settings, f"--output={output}"]


def seconds(commands: list[list[str]], repeats: int) -> float:
    """Until the last of them has ended."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        processes = [subprocess.Popen(each, stdin=subprocess.DEVNULL) for each in commands]
        assert [process.wait() for process in processes] == [0] * len(commands)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpirun", default="mpirun", help="the launcher, with any options")
    parser.add_argument("--ranks", type=int, default=min(len(os.sched_getaffinity(0)), 8))
    parser.add_argument("--faces", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    ranks, repeats = arguments.ranks, arguments.repeats
    faces = np.resize(work.generated_faces("faces").astype(np.float32), (arguments.faces, 68, 2))

    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = Path(name)
        parts = [folder / f"{rank}.npy" for rank in range(ranks)]
        for file, part in zip(parts, np.array_split(faces, ranks), strict=True):
            np.save(file, part)
        apart = seconds([command(file, file.with_suffix(".csv")) for file in parts], repeats)

        np.save(folder / "all.npy", faces)
        launcher = [*shlex.split(arguments.mpirun), "--bind-to", "none", "-n", str(ranks)]
        shared = seconds([launcher + command(folder / "all.npy", folder / "ranks.csv")], repeats)
        threads = seconds([command(folder / "all.npy", folder / "threads.csv", ranks)], 1)
        assert (folder / "ranks.csv").read_bytes() == (folder / "threads.csv").read_bytes()
    print(
        f"{len(faces):,} faces: {ranks} separate processes {apart:.2f} s; {ranks} ranks "
        f"{shared:.2f} s, {apart / shared:.0%} of their speed; {ranks} threads {threads:.2f} s"
    )


if __name__ == "__main__":
    main()
