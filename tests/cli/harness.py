"""Runs the built program in a scratch folder."""

import csv
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SWARMFIT_BUILD", ROOT / "build"))
PROGRAM = BUILD / "swarmfit"


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def has_gpu():
    return "cuda:0" in subprocess.check_output([PROGRAM, "devices"], text=True)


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
