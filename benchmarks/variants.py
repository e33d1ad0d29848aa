"""Which rule, topology and boundary suits which landscape, as a Markdown table of median costs."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from typing import Any

from jobs import run_job

SEEDS = range(1, 10)
PARTICLES = 64
RASTRIGIN = "sum(z^2 + 10 - 10*cos(2*pi*z))"
# The formula, half of each range, the dimensions and the evaluations. Every minimum is 0, at z = 0.
LANDSCAPES = {
    "ellipsoid": ("sum(1e6^(range(len(z))/len(z))*z^2)", 5, 30, 50_000),
    "Rosenbrock": ("w = z + 1; sum(100*(w[1:] - w[:-1]^2)^2 + z[:-1]^2)", 5, 30, 200_000),
    "Rastrigin": (RASTRIGIN, 5, 30, 200_000),
    "Ackley": ("20 + e - 20*exp(-0.2*sqrt(mean(z^2))) - exp(mean(cos(2*pi*z)))", 32, 50, 200_000),
    "angles": ("sum(2 - cos(z) - cos(2*z))", 3.14159265, 30, 50_000),
    "sphere, 500": ("sum(z^2)", 5, 500, 300_000),
    "Rastrigin, 500": (RASTRIGIN, 5, 500, 300_000),
}
VARIANTS: dict[str, dict[str, str]] = {
    "global, reflect": {},
    **{name: {"topology": name} for name in ("ring", "von_neumann", "random")},
    **{name: {"boundary": name} for name in ("clamp", "wrap")},
    **{name: {"rule": name} for name in ("fully_informed", "comprehensive", "competitive")},
}


def cost(landscape: str, swarm: dict[str, str], seed: int) -> float:
    formula, reach, size, evaluations = LANDSCAPES[landscape]
    # Off the centre of the box, which some rules are drawn to.
    shift = f"z = x - {0.8 * reach}*sin(range({size})^2 + {seed})"
    problem = {
        "formula": f"{shift}; {formula}",
        "parameters": {"x": {"min": -reach, "max": reach, "size": size}},
    }
    particles = 2 * PARTICLES if swarm.get("rule") == "competitive" else PARTICLES  # its default
    fixed = {"strategy": "plain", "particles": particles, "iterations": evaluations // particles}
    job: dict[str, Any] = {"minimize": problem, "swarm": fixed | swarm, "stop": {"stall": "off"}}
    job |= {"polish": False, "seed": seed, "device": "cpu", "threads": 1}
    return float(run_job(job).rows[0]["cost"])


def main() -> None:
    print(f"| | {' | '.join(LANDSCAPES)} |\n|{'---|' * (len(LANDSCAPES) + 1)}")
    with ThreadPoolExecutor(cpu_count()) as pool:
        for variant, swarm in VARIANTS.items():
            costs = [pool.map(partial(cost, landscape, swarm), SEEDS) for landscape in LANDSCAPES]
            print(f"| {variant} | {' | '.join(f'{statistics.median(c):.2g}' for c in costs)} |")


if __name__ == "__main__":
    main()
