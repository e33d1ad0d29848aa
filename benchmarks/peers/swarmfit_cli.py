"""swarmfit, through its command line. Every repeat is a process of its own."""

import json
import math
import os
import re
import select
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from measure import Answer, Run, UnavailableError, repeat, require
from work import ROOT, Work, landmarks

FLAGS = {
    "cuda": ["--device", "cuda"],
    "cpu": ["--device", "cpu"],
    "one thread": ["--device", "cpu", "--threads", "1"],
    "reference": ["--device", "reference"],
    "process": [],
}
POSE_COLUMNS = ("tx_mm", "ty_mm", "tz_mm", "yaw_deg", "pitch_deg", "roll_deg", "focal_px")
MOST_ROWS_CHECKED = 16_384


@dataclass(frozen=True)
class Process:
    output: str
    seconds: float
    peak_bytes: int

    def solving_seconds(self) -> float:
        stages = re.findall(r"(?:upload|search|polish|download) ([\d.]+) ms", self.output)
        require(bool(stages), "it printed no timings")
        return sum(map(float, stages)) / 1e3

    def prints(self, cost: float) -> bool:
        numbers = re.findall(r"\d+\.?\d*(?:e[-+]\d+)?", self.output)
        return any(math.isclose(float(number), cost, rel_tol=1e-4) for number in numbers)


def execute(*arguments: str) -> Process:
    command = [os.environ["SWARMFIT"], *arguments]
    start, peak_bytes = time.perf_counter(), 0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout is not None
        # The peak from getrusage would include this interpreter's, which a child inherits.
        while not select.select([process.stdout], [], [], 0.05)[0]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if peak := re.search(r"VmHWM:\s*(\d+) kB", status):
                peak_bytes = int(peak[1]) * 1024
        output = process.communicate()[0]
    if "no GPU is usable" in output:
        raise UnavailableError(output.strip().removeprefix("swarmfit: "))
    if process.returncode != 0:
        raise RuntimeError(f"exit code {process.returncode}: {output.strip()[-150:]}")
    return Process(output, time.perf_counter() - start, peak_bytes)


def job_arguments(work: Work) -> list[str]:
    settings: dict[str, object] = {"precision": work.precision}
    if work.job != "faces":
        settings |= {"swarm.particles": work.particles, "swarm.iterations": work.iterations}
    if work.job == "rastrigin":
        settings["minimize.dimensions"] = work.dimensions
    else:
        faces = landmarks(work).astype(np.float64 if work.rows == 1 else np.float32)
        np.save("landmarks.npy", np.resize(faces, (work.rows, *faces.shape[1:])))
        settings["pose.landmarks"] = Path("landmarks.npy").resolve()
    job = str(ROOT / "configs" / f"{work.job}.yaml")
    return [job, *(word for key, value in settings.items() for word in ("--set", f"{key}={value}"))]


def read_rows(path: Path, stride: int) -> list[dict[str, Any]]:
    """Line by line, as the results for a million faces take most of a gigabyte."""
    with path.open("rb") as file:
        lines = (line for line in file if line.startswith(b"    {"))
        return [json.loads(line.rstrip(b",\n")) for i, line in enumerate(lines) if i % stride == 0]


def to_answer(work: Work, rows: list[dict[str, Any]], stride: int) -> Answer:
    if work.job == "rastrigin":
        columns = [f"x[{i}]" for i in range(work.dimensions)]
    else:
        columns = [*POSE_COLUMNS, *(name for name in rows[0] if name.startswith("shape_"))]
    # The default pose job's own cost is robust and has a prior; its pixel error is comparable.
    costs = [
        row["rms_px"] ** 2 * row["points"] if work.job == "faces" else row["cost"] for row in rows
    ]
    points = [[row[name] for name in columns] for row in rows]
    return Answer(np.array(points, dtype=np.float64), np.array(costs), stride)


def run(work: Work, variant: str) -> Run:
    arguments = ["run", *job_arguments(work), *FLAGS[variant], "--quiet"]
    results = Path("results.json")
    cold = execute(*arguments, "--output", str(results))
    stride = math.ceil(work.rows / MOST_ROWS_CHECKED)
    rows = read_rows(results, stride)
    results.unlink()  # before the kernel starts to write it out behind the timed runs

    # A seed repeats, so the short table is enough to tie each repeat to the rows that are checked.
    warm = repeat(lambda: execute(*arguments))
    require(all(process.prints(rows[0]["cost"]) for process in warm), "a repeat gave another cost")

    note = ""
    if work.rows > MOST_ROWS_CHECKED:
        wall_seconds = statistics.median(process.seconds for process in warm)
        peak_bytes = max(process.peak_bytes for process in warm)
        note = f"whole process {wall_seconds:.2f} s in {peak_bytes / 1e6:.0f} MB"
    seconds = [p.seconds if variant == "process" else p.solving_seconds() for p in warm]
    version = f"swarmfit {execute('--version').output.strip()}"
    return Run(to_answer(work, rows, stride), cold.seconds, seconds, version, note)
