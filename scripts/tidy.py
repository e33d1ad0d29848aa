"""Runs clang-tidy on every translation unit of a build:  tidy.py BUILD_FOLDER [NAME_PART ...]

The compile commands are GCC's and nvcc's, so only their definitions and include paths are kept.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMON = ["-std=c++20", "-Wall", "-Wextra"]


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


def is_clean(source: str, flags: list[str]) -> bool:
    command = ["clang-tidy-22", "--quiet", source, "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main(build: str, *name_parts: str) -> int:
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    # A file that is compiled for several instruction sets is checked for the last, the widest.
    units = {entry["file"]: clang_flags(entry["file"], entry["command"]) for entry in entries}
    units.setdefault(str(ROOT / "cuda/unavailable.cpp"), [*COMMON, f"-I{ROOT}", f"-I{ROOT}/src"])
    chosen = [name for name in units if not name_parts or any(p in name for p in name_parts)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda name: is_clean(name, units[name]), chosen))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
