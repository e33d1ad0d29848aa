"""Hard problems with best known values, as swarmfit's jobs. The values come from:

clusters  the Cambridge Cluster Database: Wales and Doye 1997 (Lennard-Jones), Doye and Wales
          1997 (Morse), and Wales and Ulker 2006 (Thomson)
chains    Vanaret, Gotteland, Durand and Alliot 2020, "Certified global minima for a benchmark of
          difficult optimization problems"; for Eggholder 30, our own best, which is below theirs
circles   Specht's Packomania: the largest sum of radii in a unit square
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import record_costs as costs
from record_costs import Array, Circles, Cost

Job = dict[str, Any]

# How near the best known value a run must come.
RELATIVE_SLACK = 2e-5
CIRCLES_SLACK = 1e-6  # absolute, since other packings come very close to the best
CIRCLES_TOLERANCE = 1e-9

SQUARED = "squared(i, j) = (x[i] - x[j])^2 + (y[i] - y[j])^2 + (z[i] - z[j])^2"
LENNARD_JONES = "energy(s) = 4*(1/s^3)*(1/s^3 - 1)"
MORSE = "energy(s) = (exp(6 - 6*sqrt(s)) - 1)^2 - 1"
COULOMB = "energy(s) = 1/sqrt(s)"
ON_A_SPHERE = "x = sin(polar)*cos(azimuth); y = sin(polar)*sin(azimuth); z = cos(polar)"
RANA = (
    "a = x[:-1]; b = x[1:] + 1; s = sqrt(abs(b - a)); t = sqrt(abs(b + a));"
    " sum(a*sin(s)*cos(t) + b*cos(s)*sin(t))"
)
EGGHOLDER = "a = x[:-1]; b = x[1:] + 47; -sum(b*sin(sqrt(abs(b + a/2))) + a*sin(sqrt(abs(a - b))))"
MICHALEWICZ = "-sum(sin(x)*sin(range(1, len(x) + 1)*x^2/pi)^20)"


@dataclass(frozen=True)
class Problem:
    name: str
    section: Job  # what a job has under `minimize` or `maximize`
    cost: Cost
    best: float

    @property
    def sign(self) -> int:
        """The formula's value times this is the cost, which is minimized."""
        return -1 if isinstance(self.cost, Circles) else 1

    @property
    def target_cost(self) -> float:
        slack = CIRCLES_SLACK if isinstance(self.cost, Circles) else RELATIVE_SLACK * abs(self.best)
        return self.sign * self.best + slack

    def job(self) -> Job:
        return {"minimize" if self.sign > 0 else "maximize": self.section}

    def bounds(self) -> tuple[Array, Array]:
        vectors = self.section["parameters"].values()
        ranges = np.array([(v["min"], v["max"]) for v in vectors for _ in range(v["size"])], float)
        return ranges[:, 0].copy(), ranges[:, 1].copy()

    def columns(self) -> list[str]:
        vectors = self.section["parameters"].items()
        return [f"{name}[{i}]" for name, vector in vectors for i in range(vector["size"])]

    def meets_constraints(self, x: Array) -> bool:
        if not isinstance(self.cost, Circles):
            return True
        return self.cost.largest_miss(x) <= CIRCLES_TOLERANCE


def vectors(names: str, size: int, lower: float, upper: float, **more: bool) -> Job:
    return {name: {"min": lower, "max": upper, "size": size, **more} for name in names.split()}


def all_pairs(count: int) -> str:
    return f"for i in range({count}) for j in range(i)"


def pair_energy(potential: str, count: int) -> str:
    return f"{potential}; {SQUARED}; sum(energy(squared(i, j)) {all_pairs(count)})"


def cluster(name: str, formula: str, potential: costs.Potential, size: int, best: float) -> Problem:
    parameters = vectors("x y z", size, -2.5, 2.5)
    section = {"formula": pair_energy(formula, size), "parameters": parameters}
    return Problem(name, section, costs.Cluster(potential), best)


def atoms(count: int, best: float) -> Problem:
    return cluster(f"{count} atoms", LENNARD_JONES, costs.lennard_jones, count, best)


def thomson(count: int, best: float) -> Problem:
    angles = vectors("polar azimuth", count, 0, math.tau, periodic=True)
    section = {"formula": f"{ON_A_SPHERE}; {pair_energy(COULOMB, count)}", "parameters": angles}
    return Problem(f"Thomson {count}", section, costs.Thomson(), best)


def chain(formula: str, cost: Cost, size: int, best: float, *bounds: float) -> Problem:
    section = {"formula": formula, "parameters": vectors("x", size, *bounds)}
    return Problem(f"{type(cost).__name__} {size}", section, cost, best)


def circles(count: int, best: float) -> Problem:
    apart = f"(x[i] - x[j])^2 + (y[i] - y[j])^2 >= (r[i] + r[j])^2 {all_pairs(count)}"
    section = {
        "formula": "sum(r)",
        "parameters": vectors("x y", count, 0, 1) | vectors("r", count, 0, 0.5),
        "constraints": ["r <= x <= 1 - r", "r <= y <= 1 - r", apart],
        "tolerance": CIRCLES_TOLERANCE,
    }
    return Problem(f"{count} circles", section, Circles(count), best)


GROUPS = {
    "core": [
        atoms(26, -108.315616),
        atoms(38, -173.928427),
        atoms(55, -279.248470),
        chain(RANA, costs.Rana(), 20, -9722.399, -512, 512),
        chain(EGGHOLDER, costs.Eggholder(), 10, -8291.240068, -512, 512),
        chain(EGGHOLDER, costs.Eggholder(), 30, -26607.7, -512, 512),
        chain(MICHALEWICZ, costs.Michalewicz(), 50, -49.6248323, 0, math.pi),
    ],
    "harder": [
        chain(RANA, costs.Rana(), 50, -25073.53, -512, 512),
        circles(26, 2.635983085),
        circles(32, 2.939572771),
        atoms(75, -397.492331),
        thomson(200, 18438.842718),
    ],
    # The method's constants were chosen without these. Keep it so.
    "held-out": [
        atoms(31, -133.586422),
        atoms(44, -207.688728),
        atoms(50, -244.549926),
        cluster("Morse 55", MORSE, costs.morse, 55, -250.286609),
    ],
}
