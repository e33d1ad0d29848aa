"""Times `Tracker.update` from Python, for a head of 68 points that keeps turning."""

import time
from pathlib import Path

import numpy as np
from work import Array

import swarmfit

ROOT = Path(__file__).resolve().parent.parent
REPEATS = 9


def turning_head(frames: int) -> Array:
    """At 600 mm from a camera of 640 x 480, with 1.5 pixels of noise."""
    x, y, z = np.loadtxt(ROOT / "data/face.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3)).T
    yaw = 0.6 * np.sin(np.arange(frames) / 5)[:, None]
    depth = 600 + z * np.cos(yaw) - x * np.sin(yaw)
    across = x * np.cos(yaw) + z * np.sin(yaw)
    pixels: Array = 600 * np.dstack([across / depth, y / depth]) + np.array([320, 240])
    return pixels + np.random.default_rng(1).normal(0, 1.5, pixels.shape)


def microseconds_of_each(faces: Array) -> list[float]:
    tracker = swarmfit.Tracker((640, 480), focal_px=600)
    marks = [time.perf_counter()]
    for face in faces:
        assert tracker.update(face)["status"] == "ok"
        marks.append(time.perf_counter())
    return list(1e6 * np.diff(marks))


def main() -> None:
    for frames in (60, 300, 3000):
        faces = turning_head(frames)
        runs = [microseconds_of_each(faces) for _ in range(REPEATS)]
        mean, median, longest = np.median([(np.mean(x), np.median(x), max(x)) for x in runs], 0)
        print(f"{frames} frames: mean {mean:.0f} µs, median {median:.0f}, longest {longest:.0f}")


if __name__ == "__main__":
    main()
