#!/usr/bin/env python3
"""Print how far the built-in face is from other 68-point model files."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FACE = Path(__file__).resolve().parent.parent / "data" / "face.csv"
REGIONS = {"all 68": slice(0, 68), "no jaw": slice(17, 68)}


@dataclass(frozen=True)
class Model:
    mean: Array  # (points, 3), centred
    modes: Array  # (modes, points, 3)

    def part(self, points: slice) -> "Model":
        mean = self.mean[points]
        return Model(mean - mean.mean(axis=0), self.modes[:, points])


def read(path: Path) -> Model:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    if len(rows) != 68:
        raise ValueError(f"{len(rows)} points, expected 68")
    prefixes = ["", *(name[:-1] for name in rows[0] if name.endswith("_x"))]
    shapes = np.array([[[float(row[p + a]) for a in "xyz"] for row in rows] for p in prefixes])
    return Model(shapes[0] - shapes[0].mean(axis=0), shapes[1:])


def aligned(model: Model, target: Array) -> Model:
    """The model, turned and scaled to lie closest to the centred target."""
    u, singular, vt = np.linalg.svd(model.mean.T @ target)
    signs = np.array([1, 1, np.sign(np.linalg.det(u @ vt))])  # never a reflection
    transform = (u * signs) @ vt * (singular @ signs) / np.sum(model.mean**2)
    return Model(model.mean @ transform, model.modes @ transform)


def similarity_motions(points: Array) -> Array:
    """Small shifts, turns and a change of scale, as seven displacements."""
    shifts = [np.broadcast_to(axis, points.shape) for axis in np.eye(3)]
    turns = [np.cross(axis, points) for axis in np.eye(3)]
    return np.array([*shifts, *turns, points])


def unexplained(displacements: Array, basis: Array) -> float:
    """The sum of squares that a least-squares fit of the basis leaves."""
    a, b = (shapes.reshape(len(shapes), -1).T for shapes in (basis, displacements))
    return float(np.sum((b - a @ np.linalg.lstsq(a, b, rcond=None)[0]) ** 2))


def compare(ours: Model, other: Model) -> list[str]:
    other = aligned(other, ours.mean)
    gap = other.mean - ours.mean
    rigid = similarity_motions(ours.mean)
    flexible = np.concatenate([rigid, ours.modes])
    squares = [float(np.sum(gap**2)), unexplained(gap[None], flexible)]
    distances = [f"{np.sqrt(total / len(gap)):.1f}" for total in squares]
    if len(other.modes) == 0:
        return [*distances, "no modes"]
    spanned = 1 - unexplained(other.modes, flexible) / unexplained(other.modes, rigid)
    return [*distances, f"{spanned:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.csv")
    ours = read(FACE)
    table = [["model", "points", "RMS, mm", "after fitting our modes, mm", "its variance spanned"]]
    table.append(["---"] * 5)
    for path in parser.parse_args().models:
        try:
            other = read(path)
        except KeyError as column:
            parser.error(f"{path}: no column {column}")
        except (OSError, TypeError, ValueError) as error:
            parser.error(f"{path}: {error}")
        for region, points in REGIONS.items():
            table.append([path.name, region, *compare(ours.part(points), other.part(points))])
    for row in table:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
