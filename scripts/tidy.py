"""Runs clang-tidy on every translation unit of a build:  tidy.py BUILD_FOLDER [NAME_PART ...]

The compile commands are GCC's and nvcc's, so only their definitions and include paths are kept.
A unity build is checked in its batches, and file by file where a batch has a finding.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMON = ["-std=c++20", "-Wall", "-Wextra"]
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy"]


def clang_flags(source: str, command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem").replace("-isystem=", "-isystem"))
    kept = [word for word in words if word.startswith(("-D", "-I", "-isystem", "-march"))]
    if not source.endswith(".cu"):
        return [*COMMON, "-fopenmp", *kept]
    toolkit = Path(next(word for word in words if word.endswith("nvcc"))).parent.parent
    return [
        *COMMON,
        *kept,
        *["-x", "cuda", "--cuda-host-only", "--cuda-gpu-arch=sm_80", "-nocudalib"],
        *[f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", "-Wno-unknown-cuda-version"],
    ]


def passes(command: list[str], report: bool = True) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0 and report:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def members(unit: str) -> list[str]:
    if Path(unit).parent.name != "Unity":
        return [unit]
    return re.findall(r'^#include "(.*)"', Path(unit).read_text(), re.MULTILINE)


def join(sources: list[str], path: Path) -> None:
    """Pastes the files together, because some checks pass over whatever is included."""
    lines: list[str] = []
    for source in sources:
        included = {line for line in lines if line.startswith("#include")}
        lines += [line for line in Path(source).read_text().splitlines() if line not in included]
    path.write_text("\n".join(lines) + "\n")


def batch_is_clean(unit: str, sources: list[str], flags: list[str]) -> bool:
    joined = Path(unit).with_suffix(".joined.cpp")
    join(sources, joined)
    folders = sorted({f"-iquote{Path(source).parent}" for source in sources})
    return passes([*TIDY, str(joined), "--", *flags, *folders], report=False)


def main(build: str, *name_parts: str) -> int:
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    entries = [entry for entry in entries if "/site-packages/" not in entry["file"]]  # nanobind's
    # A file that is compiled for several instruction sets is checked for the last, the widest.
    units = {entry["file"]: clang_flags(entry["file"], entry["command"]) for entry in entries}
    last_of = {tuple(members(unit)): unit for unit in units}
    units = {unit: units[unit] for unit in last_of.values()}
    folders = [f"-I{ROOT / folder}" for folder in ("", "src", "include")]
    units.setdefault(str(ROOT / "cuda/unavailable.cpp"), [*COMMON, *folders])
    chosen = {
        unit: [s for s in members(unit) if not name_parts or any(p in s for p in name_parts)]
        for unit in units
    }
    flags = {source: units[unit] for unit in units for source in chosen[unit]}
    batches = sorted((u for u in units if len(chosen[u]) > 1), key=lambda u: -len(chosen[u]))
    cleared: set[str] = set()

    def check_batch(unit: str) -> None:
        if batch_is_clean(unit, chosen[unit], units[unit]):
            cleared.update(chosen[unit])
        else:
            print(f"clang-tidy: checking the files of {unit} one by one", flush=True)

    def is_clean(source: str) -> bool:
        return source in cleared or passes([*TIDY, source, "--", *flags[source]])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check_batch, batches))
        verdicts = list(pool.map(is_clean, flags))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
