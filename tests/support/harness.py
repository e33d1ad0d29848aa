"""Runs the built program in a scratch folder."""

import csv
import io
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SWARMFIT_BUILD", ROOT / "build"))
PROGRAM = BUILD / "swarmfit"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDE = sorted(ROOT.glob("docs/guide/*.md"))
# On loopback and shared memory only.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:3"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_ended(process):
    """An orphan may stay a zombie in a container."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def has_gpu():
    return "cuda:0" in subprocess.check_output([PROGRAM, "devices"], text=True)


def devices():
    return ["reference", "cpu", *(["cuda"] if has_gpu() else [])]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def swarmfit(self, *arguments, code=0):
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result

    def rows(self, *arguments, code=0):
        return read_rows(self.swarmfit(*arguments, "--output", "-", code=code).stdout)
