"""The `swarmfit` command of the wheel. It is outside the package, so that NumPy is not imported."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "swarmfit", "bin", "swarmfit")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.execv(program, [program, *sys.argv[1:]])
