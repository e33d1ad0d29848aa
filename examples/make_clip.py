"""Writes the landmarks of a head that turns and nods:  make_clip.py CLIP.csv

It stands in for a video and a landmark detector. The column `true_yaw_deg` holds the right answer.
"""

import sys
from pathlib import Path

import numpy as np

FACE = Path(__file__).resolve().parent.parent / "data/face.csv"
FRAMES = 90
FOCAL_PX = 600
CENTRE_PX = (320, 240)
DISTANCE_MM = 900
NOISE_PX = 2


def main(file: str) -> None:
    face = np.loadtxt(FACE, delimiter=",", skiprows=1, usecols=(1, 2, 3))
    draws = np.random.default_rng(1)
    rows = []
    for frame in range(FRAMES):
        yaw, pitch = np.radians([15 * np.sin(frame / 14), 8 * np.sin(frame / 9)])
        turn = np.array([[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]])
        nod = np.array(
            [[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]]
        )
        points = face @ (turn @ nod).T + [0, 0, DISTANCE_MM]
        pixels = FOCAL_PX * points[:, :2] / points[:, 2:] + CENTRE_PX
        rows.append([frame, np.degrees(yaw), *draws.normal(pixels, NOISE_PX).ravel()])
    header = "frame,true_yaw_deg," + ",".join(f"x{i},y{i}" for i in range(len(face)))
    np.savetxt(file, rows, fmt="%.5g", delimiter=",", header=header, comments="")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
