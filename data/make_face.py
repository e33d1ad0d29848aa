#!/usr/bin/env python3
"""Write the built-in faces, face.csv and classic_face.csv:  make_face.py [FOLDER]

The face is drawn from named measures, and a mode is a change in a few of them.
Millimetres, in the head frame: x to the image's right, y down, z away from the camera.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

Point = tuple[float, float, float]
Shape = list[Point]


@dataclass(frozen=True)
class Measures:
    """An adult face. Heights count down from the pupils, depths back from the eyelids."""

    pupil_distance: float = 63
    eye_width: float = 27
    eye_opening: float = 9
    brow_height: float = 22
    brow_protrusion: float = 9
    face_width: float = 146  # in front of the ears
    face_depth: float = 88  # eyelids to ears
    ear_drop: float = 12  # pupils to the top of the jaw line
    jaw_flare: float = 14  # 0 is an ellipse from the front, more is squarer
    chin_height: float = 43  # below the line of the lips
    chin_protrusion: float = 7
    nose_length: float = 45  # pupils to the base of the nose
    nose_width: float = 26  # across the nostrils
    nose_protrusion: float = 19  # the tip, ahead of the base
    nose_tip_height: float = 12  # the tip, above the base
    midface_protrusion: float = 19  # the base of the nose
    upper_lip_height: float = 22  # the base of the nose to the line of the lips
    lip_thickness: float = 8
    lip_protrusion: float = 22
    mouth_width: float = 54
    mouth_depth: float = 18  # the corners, behind the lips' middle
    corner_lift: float = 0
    lip_gap: float = 3
    jaw_drop: float = 0  # at the chin
    neutral_pitch_deg: float = 2.5  # turns the drawing nose down, to the pose that counts as level


# One standard deviation of each mode. The most useful come first, since `shape: N` keeps N.
MODES: dict[str, dict[str, float]] = {
    "jaw_open": {"jaw_drop": 7},
    "smile": {"mouth_width": 6, "corner_lift": 3, "mouth_depth": 3, "lip_gap": 2},
    "mouth_protrusion": {"lip_protrusion": 2.5},
    "chin_height": {"chin_height": 4},
    "face_depth": {"face_depth": 9},  # wide: landmark schemes disagree on where the jaw lies
    "nose_length": {"nose_length": 3},
    "face_width": {"face_width": 8, "pupil_distance": 1.5},
    "brow_raise": {"brow_height": 3},
    "mouth_width": {"mouth_width": 4},
    "nose_protrusion": {"nose_protrusion": 2, "midface_protrusion": 1},
    "chin_protrusion": {"chin_protrusion": 4},
    "profile_slope": {"midface_protrusion": 2, "lip_protrusion": 2.5, "chin_protrusion": 3},
    "upper_lip_height": {"upper_lip_height": 2.5},
    "nose_tilt": {"nose_tip_height": 1.5},
}

# Each point on the image's left, and its twin on the right. The rest lie on the midline.
TWINS = {
    **{i: 16 - i for i in range(8)},  # jaw
    **{i: 43 - i for i in range(17, 22)},  # brow
    **{31: 35, 32: 34},  # nostril
    **{36: 45, 37: 44, 38: 43, 39: 42, 40: 47, 41: 46},  # eye
    **{48: 54, 49: 53, 50: 52, 58: 56, 59: 55, 60: 64, 61: 63, 67: 65},  # lips
}

# Inverse variances. Nothing on the skin marks a jaw point, and lips move more than the modes do.
WEIGHTS = [0.3] * 17 + [1.0] * 31 + [0.6] * 20

FIVE_POINTS = [range(36, 42), range(42, 48), [30], [48], [54]]

# The 2013 program's mean face, as it had it: y up, z toward the camera.
CLASSIC_MEAN = [
    (-31.1956, 34.2044, 94.8308),
    (30.3130, 34.2285, 94.5579),
    (0.0072, 10.1444, 128.9015),
    (-29.3909, -33.8801, 98.1061),
    (29.1029, -33.5093, 97.8227),
]


def jaw(m: Measures) -> dict[int, Point]:
    """A quarter of a rounded oval, from the ear (0) to the chin (8)."""
    chin = m.nose_length + m.upper_lip_height + m.chin_height + m.jaw_drop
    front = -m.chin_protrusion + 0.6 * m.jaw_drop  # the jaw swings back as it opens
    points = {}
    for i in range(9):
        turn = math.pi / 2 * i / 8
        out, down = math.cos(turn), math.sin(turn)
        points[i] = (
            -(m.face_width / 2 + m.jaw_flare * down**2) * out,
            m.ear_drop + (chin - m.ear_drop) * down,
            front + (m.face_depth - front) * out**1.3,
        )
    return points


def brow(m: Measures) -> dict[int, Point]:
    x, y, z = -m.pupil_distance / 2, -m.brow_height, -m.brow_protrusion
    return {
        17: (x - 25, y + 6, z + 18),
        18: (x - 17, y + 1, z + 9),
        19: (x - 6, y - 1, z + 3),
        20: (x + 5, y, z),
        21: (x + 16, y + 3, z - 1),
    }


def nose(m: Measures) -> dict[int, Point]:
    base_y, base_z = m.nose_length, -m.midface_protrusion
    root_y, root_z = -3.0, -13.0
    tip_y, tip_z = base_y - m.nose_tip_height, base_z - m.nose_protrusion
    ridge = {
        27 + i: (0.0, root_y + (tip_y - root_y) * i / 3, root_z + (tip_z - root_z) * i / 3)
        for i in range(4)
    }
    return ridge | {
        31: (-m.nose_width / 2, base_y - 3, base_z + 6),
        32: (-m.nose_width / 4, base_y - 1, base_z + 2),
        33: (0, base_y, base_z),
    }


def eye(m: Measures) -> dict[int, Point]:
    x, corner, lid = -m.pupil_distance / 2, m.eye_width / 2, m.eye_opening / 2
    return {
        36: (x - corner, 0, 7),
        37: (x - corner / 3, -lid, 0),
        38: (x + corner / 3, -lid, 0),
        39: (x + corner, 1, 3),
        40: (x + corner / 3, lid, 1),
        41: (x - corner / 3, lid, 2),
    }


def lips(m: Measures) -> dict[int, Point]:
    def at(out: float, below: float, inward: float = 0) -> Point:
        """`out` runs from 0 at the midline to 1 at the corner; `below` is from the lips' line."""
        # The lower lip rides on the jaw, the corners follow in part, and the upper lip hardly.
        drop = m.jaw_drop * (0.9 if below > 0 else 0.1 if below < 0 else 0.4)
        return (
            -m.mouth_width / 2 * out,
            m.nose_length + m.upper_lip_height + below - m.corner_lift * out**2 + drop,
            -m.lip_protrusion + m.mouth_depth * out**2 + inward + 0.4 * drop,
        )

    gap, lip = m.lip_gap / 2, m.lip_thickness
    return {
        48: at(1, 0),
        49: at(0.65, -gap - 0.6 * lip),
        50: at(0.25, -gap - 0.9 * lip),
        51: at(0, -gap - 0.8 * lip),
        57: at(0, gap + 1.1 * lip, 2),
        58: at(0.3, gap + lip, 2),
        59: at(0.65, gap + 0.7 * lip, 2),
        60: at(0.88, 0, 3),
        61: at(0.3, -gap, 3),
        62: at(0, -gap, 3),
        66: at(0, gap, 4),
        67: at(0.3, gap, 4),
    }


def draw(m: Measures) -> Shape:
    left = jaw(m) | brow(m) | nose(m) | eye(m) | lips(m)
    right = {twin: (-left[i][0], left[i][1], left[i][2]) for i, twin in TWINS.items()}
    pitch = math.radians(m.neutral_pitch_deg)
    cos, sin = math.cos(pitch), math.sin(pitch)
    points = [point for _, point in sorted((left | right).items())]
    return [(x, cos * y - sin * z, sin * y + cos * z) for x, y, z in points]


def mean(points: Sequence[Point]) -> Point:
    x, y, z = map(fmean, zip(*points, strict=True))
    return x, y, z


def minus(a: Shape, b: Shape) -> Shape:
    return [(p[0] - q[0], p[1] - q[1], p[2] - q[2]) for p, q in zip(a, b, strict=True)]


def centred(shape: Shape) -> Shape:
    return minus(shape, [mean(shape)] * len(shape))


def mode(m: Measures, steps: dict[str, float]) -> Shape:
    changed = replace(m, **{name: getattr(m, name) + step for name, step in steps.items()})
    return minus(draw(changed), draw(m))


def five_points(shape: Shape) -> Shape:
    return [mean([shape[i] for i in group]) for group in FIVE_POINTS]


def write(path: Path, face: Shape, modes: dict[str, Shape], weights: Sequence[float] = ()) -> None:
    header = ["point", "x", "y", "z"] + (["weight"] if weights else [])
    lines = [",".join(header + [f"{name}_{axis}" for name in modes for axis in "xyz"])]
    for i, point in enumerate(face):
        row = [i, *point, *weights[i : i + 1], *(v for shape in modes.values() for v in shape[i])]
        lines.append(",".join(f"{round(v, 4) + 0.0:.8g}" for v in row))  # + 0.0 turns -0 into 0
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    m = Measures()
    modes = {name: mode(m, steps) for name, steps in MODES.items()}
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "face.csv", centred(draw(m)), modes, WEIGHTS)
    reduced = {name: five_points(shape) for name, shape in modes.items()}
    moving = {name: shape for name, shape in reduced.items() if any(map(any, shape))}
    write(folder / "classic_face.csv", centred([(x, -y, -z) for x, y, z in CLASSIC_MEAN]), moving)


if __name__ == "__main__":
    main()
