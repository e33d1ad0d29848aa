"""Generated heads in front of a camera of 640 x 480 with a focal length of 600."""

import numpy as np
from harness import ROOT

SIZE = (640, 480)
FOCAL = 600
_TABLE = np.loadtxt(ROOT / "data/face.csv", delimiter=",", skiprows=1)
MEAN = _TABLE[:, 1:4]
MODES = _TABLE[:, -42:].reshape(68, 14, 3).transpose(1, 0, 2)


def rotation(yaw, pitch, roll):
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([yaw, pitch, roll])) for f in (np.cos, np.sin))
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_x = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    about_z = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return about_y @ about_x @ about_z


def project(points, angles, translation):
    placed = points @ rotation(*angles).T + translation
    return FOCAL * placed[:, :2] / placed[:, 2:] + np.array(SIZE) / 2


def angles_of(row):
    return np.array([row[f"{name}_deg"] for name in ("yaw", "pitch", "roll")]).T


def degrees_between(a, b):
    """For each pair of rows of angles."""
    pairs = zip(*np.broadcast_arrays(np.atleast_2d(a), np.atleast_2d(b)), strict=True)
    traces = np.array([np.sum(rotation(*x) * rotation(*y)) for x, y in pairs])
    return np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1)))


def still(_frame):
    return (20, -10, 5), (60, -30, 600)


def shaking(frame):
    angles = 35 * np.sin(frame / 2), 15 * np.sin(frame / 3), 10 * np.cos(frame / 2.5)
    return angles, (80 * np.sin(frame / 4), 20, 600 + 80 * np.cos(frame / 5))


def clip(motion, frames=60, seed=1, noise=1.5):
    """The landmarks and the true angles of one random identity that talks."""
    random = np.random.default_rng(seed)
    shape = random.normal(size=len(MODES))
    landmarks = []
    for frame in range(frames):
        shape[0] = np.sin(frame / 1.5)
        landmarks.append(project(MEAN + np.tensordot(shape, MODES, 1), *motion(frame)))
    truth = np.array([motion(frame)[0] for frame in range(frames)])
    return np.array(landmarks) + noise * random.normal(size=(frames, 68, 2)), truth
