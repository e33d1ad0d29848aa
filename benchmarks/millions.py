"""Times millions of spots and faces as a user waits for them, and checks the answers.

Each time is the median of warm repeats, with the files in memory. The spots and faces repeat after
the first few thousand, and each is searched with other draws.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spots
import work
from jobs import PROGRAM, has_gpu
from numpy.typing import NDArray

import swarmfit

DISTINCT_SPOTS = 20_000
Columns = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Case:
    name: str
    array: NDArray[Any]
    job: Callable[[str], dict[str, Any]]  # of the array's file
    call: Callable[..., swarmfit.Table]
    check: Callable[[Columns], str]


def spot_case(count: int) -> Case:
    truth, counts = spots.generate(DISTINCT_SPOTS)
    best = np.resize(spots.costs_from_truth(truth, counts), count)
    fit = {"formula": spots.FORMULA, "parameters": spots.BOUNDS}
    return Case(
        f"{count:,} spots",
        np.resize(counts.astype(np.uint16), (count, 5, 5)),
        lambda file: {"fit": {"data": file, **fit}},
        partial(swarmfit.fit, spots.FORMULA, {}, parameters=spots.BOUNDS),
        lambda found: (
            f"{np.count_nonzero(~(found['cost'] <= best * (1 + 1e-6)))} above the cost reached "
            "from the truth"
        ),
    )


def face_case(count: int) -> Case:
    yaws = np.resize(work.true_poses("faces")[:, 3], count)
    camera = {"width": 640, "height": 480, "focal_px": work.POSE_FOCAL_PX}
    return Case(
        f"{count:,} faces",
        np.resize(work.generated_faces("faces").astype(np.float32), (count, 68, 2)),
        lambda file: {"pose": {"landmarks": file, "camera": camera}},
        partial(swarmfit.pose, camera=camera),
        lambda found: f"median yaw error {np.median(np.abs(found['yaw_deg'] - yaws)):.3f} degrees",
    )


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.3f} s ({min(times):.3f} to {max(times):.3f})"


def time_processes(case: Case, folder: Path, device: str, repeats: int) -> None:
    np.save(folder / "input.npy", case.array)
    (folder / "job.yaml").write_text(json.dumps(case.job("input.npy")))
    for output in (folder / "out.csv", folder / "out.npz"):
        times = []
        for _ in range(repeats + 1):
            output.unlink(missing_ok=True)
            start = time.perf_counter()
            command = [str(PROGRAM), "run", str(folder / "job.yaml"), f"--device={device}"]
            subprocess.run([*command, "--quiet", f"--output={output}"], check=True)
            times.append(time.perf_counter() - start)
        print(f"{case.name}, .npy to {output.suffix}, whole process: {spread(times[1:])}")
    with np.load(folder / "out.npz") as columns:
        print(f"  {case.check(columns)}")


def time_calls(case: Case, device: str, repeats: int, torch: Any = None) -> None:
    """With PyTorch, the input and the results are on the GPU."""
    array = torch.from_numpy(case.array).cuda() if torch else case.array
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        table = case.call(array, device=device, on_device=bool(torch))
        times.append(time.perf_counter() - start)
        found = {name: table[name] for name in ("cost", "yaw_deg") if name in table}
        if torch:
            found = {name: torch.from_dlpack(each).cpu().numpy() for name, each in found.items()}
        verdict = f"{case.check(found)}, on {table.device}"
        del table, found  # so that freeing it is not part of the next call
    rate = len(case.array) / statistics.median(times[1:]) / 1e6
    where = "on the GPU" if torch else "from NumPy"
    print(f"{case.name}, a later call {where}: {spread(times[1:])}, {rate:.2f} million a second")
    print(f"  {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--spots", type=int, default=2_000_000)
    parser.add_argument("--faces", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    cases = spot_case(arguments.spots), face_case(arguments.faces)
    for case in cases:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            time_processes(case, Path(folder), arguments.device, arguments.repeats)
    for case in cases:
        time_calls(case, arguments.device, arguments.repeats)
    if has_gpu() and arguments.device != "cpu":
        for case in cases:
            time_calls(case, arguments.device, arguments.repeats, importlib.import_module("torch"))


if __name__ == "__main__":
    main()
