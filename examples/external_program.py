"""Minimizes what another program prints, and runs several copies of that program at a time.

Here the program is awk. Put the command of your simulator in its place.
"""

import math
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import swarmfit

# It prints all its digits, because the polish estimates slopes from very small steps.
SIMULATOR = ["awk", '{ printf "%.17g", ($1 - 1)^2 + 10*($2 - $1 - 1)^2 }']


def simulate(x: Iterable[float]) -> float:
    line = " ".join(map(str, x)) + "\n"
    done = subprocess.run(SIMULATOR, input=line, capture_output=True, text=True)
    # NaN tells the swarm that this point failed, and the search goes on.
    return float(done.stdout) if done.returncode == 0 else math.nan


def main() -> None:
    swarm = swarmfit.Swarm([(-5, 5), (-5, 5)], evaluations=200)
    with ThreadPoolExecutor(4) as pool:
        while not swarm.done:
            swarm.tell(list(pool.map(simulate, swarm.ask())))
    print(f"the minimum is at {swarm.x[0]:.2f}, {swarm.x[1]:.2f}")


if __name__ == "__main__":
    main()
