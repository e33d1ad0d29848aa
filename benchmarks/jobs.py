"""Runs a job through swarmfit's command line."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = Path(
    os.environ.get("SWARMFIT", Path(__file__).resolve().parent.parent / "build/swarmfit")
)


@dataclass(frozen=True)
class Finished:
    rows: list[dict[str, Any]]
    timing: dict[str, float]
    device: str
    process_seconds: float

    @property
    def solving_seconds(self) -> float:
        """Without the start of a GPU, compilation, files and the host's share of the work."""
        stages = ("upload", "search", "polish", "download")
        return sum(self.timing[f"{stage}_ms"] for stage in stages) / 1e3


def has_gpu() -> bool:
    return "cuda:0" in subprocess.check_output([PROGRAM, "devices"], text=True)


def run_job(job: dict[str, Any], most_rows: int = 1, cache: Path | None = None) -> Finished:
    """Paths in the job must be absolute. `cache` is where compiled kernels are kept."""
    with tempfile.TemporaryDirectory() as folder:
        file, output = Path(folder, "job.yaml"), Path(folder, "results.json")
        file.write_text(json.dumps(job))
        environment = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
        start = time.perf_counter()
        command = [str(PROGRAM), "run", str(file), "--quiet", "--output", str(output)]
        code = subprocess.run(command, env=environment, check=False).returncode
        seconds = time.perf_counter() - start
        if code not in (0, 3):
            raise RuntimeError(f"swarmfit ended with exit code {code}")

        # Line by line, as a million rows would take gigabytes as dictionaries.
        rows: list[dict[str, Any]] = []
        rest = ""
        with output.open() as lines:
            for line in lines:
                if not line.startswith("    {"):
                    rest += line
                elif len(rows) < most_rows:
                    rows.append(json.loads(line.rstrip(",\n")))
    summary = json.loads(rest)
    return Finished(rows, summary["timing"], summary["device"], seconds)
