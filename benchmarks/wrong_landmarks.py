"""Poses of AFLW2000 with most landmarks wrong, beside OpenCV's RANSAC. Both get one core."""

import argparse
import csv
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from work import Array

import swarmfit

SIDE = 450
FOCAL = 5000.0
FAILURE_DEGREES = 20
ROOT = Path(__file__).resolve().parent.parent


def scatter(face: Array, count: int, random: np.random.Generator) -> None:
    face[random.choice(len(face), count, replace=False)] = random.uniform(0, SIDE, (count, 2))


def cover(face: Array, count: int, random: np.random.Generator) -> None:
    """A hand: the landmarks nearest to one of them lie anywhere in their own box."""
    hidden = np.argsort(np.linalg.norm(face - random.choice(face), axis=1))[:count]
    face[hidden] = random.uniform(face[hidden].min(axis=0), face[hidden].max(axis=0), (count, 2))


def by_swarmfit(faces: Array) -> Array:
    table = swarmfit.pose(faces, (SIDE, SIDE), focal_px=FOCAL, device="cpu", threads=1)
    return np.column_stack([table[f"rvec_{axis}"] for axis in "xyz"])


def by_ransac(faces: Array) -> Array:
    model = np.loadtxt(ROOT / "data/face.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
    camera = np.array([[FOCAL, 0, SIDE / 2], [0, FOCAL, SIDE / 2], [0, 0, 1]])
    rvecs = np.full((len(faces), 3), np.nan)
    for face, rvec in zip(faces, rvecs, strict=True):
        is_found, found, _, _ = cv2.solvePnPRansac(
            model,
            face,
            camera,
            None,
            iterationsCount=5000,
            reprojectionError=15,
            flags=cv2.SOLVEPNP_AP3P,
        )
        if is_found:
            rvec[:] = found.ravel()
    return rvecs


def failures(rvecs: Array, truth: Array) -> int:
    """The data set's angles are those of R = Rx(-pitch) Ry(yaw) Rz(roll)."""
    failed = 0
    for rvec, (yaw, pitch, roll) in zip(rvecs, np.radians(truth), strict=True):
        x, y, z = (cv2.Rodrigues(turn)[0] for turn in np.diag([-pitch, yaw, roll]))
        cosine = (np.sum(cv2.Rodrigues(rvec)[0] * (x @ y @ z)) - 1) / 2
        failed += not (np.isfinite(rvec).all() and cosine > np.cos(np.radians(FAILURE_DEGREES)))
    return failed


def numbers_in(file: Path) -> Array:
    with file.open() as text:
        return np.array([row[1:] for row in list(csv.reader(text))[1:]], dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with landmarks.csv and truth.csv")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", action="store_true", help="also run RANSAC")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    cv2.setNumThreads(1)
    truth = numbers_in(arguments.folder / "truth.csv")
    counts = np.abs(truth).max(axis=1) <= 99
    clean = numbers_in(arguments.folder / "landmarks.csv").reshape(-1, 68, 2)[counts]
    solvers: dict[str, Callable[[Array], Array]] = {"swarmfit": by_swarmfit}
    if arguments.peers:
        solvers[f"OpenCV {cv2.__version__}"] = by_ransac
    cases = [(scatter, 0), (scatter, 41), (scatter, 48), (scatter, 54), (cover, 41), (cover, 48)]
    for spoil, count in cases:
        faces, random = clean.copy(), np.random.default_rng(arguments.seed)
        for face in faces:
            spoil(face, count, random)
        for name, solve in solvers.items():
            start = time.perf_counter()
            rvecs = solve(faces)
            milliseconds = 1e3 * (time.perf_counter() - start) / len(faces)
            print(
                f"{spoil.__name__} {count}: {name} fails on {failures(rvecs, truth[counts])} of "
                f"{len(faces)}, in {milliseconds:.2f} ms a face",
                flush=True,
            )


if __name__ == "__main__":
    main()
