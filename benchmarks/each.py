"""Times `each` on inverse kinematics, as a whole Python call, and checks the tips with NumPy.

The arm is planar, with six links of length 1 and joints within ±2.5. Each target is the tip of a
random pose, so it can be reached.
"""

import argparse
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmfit

LINKS = 6
LIMIT = 2.5
CLOSE = 1e-6

LOOPS = f"""
heading = [sum(q[j] for j in range(i + 1)) for i in range({LINKS})]
dx = sum(cos(heading)) - x
dy = sum(sin(heading)) - y
"""
HEADINGS = [" + ".join(f"q[{j}]" for j in range(i + 1)) for i in range(LINKS)]
WRITTEN = f"""
dx = {" + ".join(f"cos({heading})" for heading in HEADINGS)} - x
dy = {" + ".join(f"sin({heading})" for heading in HEADINGS)} - y
"""
AT_TARGET = ["dx == 0", "dy == 0"]
# The ways to state the problem: a formula, and its constraints.
FORMS: dict[str, tuple[str, list[str] | None]] = {
    "squared": (WRITTEN + "dx^2 + dy^2", None),
    "loops": (LOOPS + "dx^2 + dy^2", None),
    "distance": (WRITTEN + "hypot(dx, dy)", None),
    "constraints": (WRITTEN + "0", AT_TARGET),
    "least_bending": (WRITTEN + "sum(q^2)", AT_TARGET),
}


def tips_of(angles: NDArray[np.float64]) -> NDArray[Any]:
    """As complex numbers."""
    return np.asarray(np.exp(1j * np.cumsum(angles, axis=1)).sum(axis=1))


def measure(form: str, targets: NDArray[Any], device: str, repeats: int) -> None:
    formula, constraints = FORMS[form]
    columns = {"x": targets.real.copy(), "y": targets.imag.copy()}
    bounds = {"q": {"min": -LIMIT, "max": LIMIT, "size": LINKS}}
    for run in range(repeats):
        began = time.perf_counter()
        table = swarmfit.minimize(
            formula, bounds, constraints=constraints, each=columns, device=device
        )
        seconds = time.perf_counter() - began
        angles = np.column_stack([table[f"q[{i}]"] for i in range(LINKS)])
        is_close = np.abs(tips_of(angles) - targets) <= CLOSE
        reached = np.mean(is_close & (np.abs(angles) <= LIMIT).all(axis=1))
        print(
            f"{form}, call {run + 1}: {len(targets) / seconds / 1e6:.3g} million rows a second "
            f"({seconds:.3f} s; setup {table.timing['setup_ms']:.0f} ms, "
            f"search {table.timing['search_ms']:.0f} ms), {reached:.4%} within {CLOSE}, "
            f"{table['evaluations'].mean():.0f} evaluations a row, on {table.device}",
            flush=True,
        )
        del table  # so that freeing it is not part of the next call


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--repeats", type=int, default=3, help="the first call may compile")
    arguments = parser.parse_args()
    poses = np.random.default_rng(1).uniform(-LIMIT, LIMIT, (arguments.rows, LINKS))
    for form in arguments.forms:
        measure(form, tips_of(poses), arguments.device, arguments.repeats)


if __name__ == "__main__":
    main()
