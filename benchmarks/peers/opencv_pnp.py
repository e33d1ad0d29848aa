"""OpenCV's solvePnP on one thread. It fits the mean face rigidly, by least squares."""

import cv2
import numpy as np
from measure import Answer, Run, time_repeats, timed
from work import POSE_FOCAL_PX, Array, Work, landmarks, load_model

FRONTAL_DEPTH_MM = 900.0


def angles_of(rvec: Array) -> Array:
    r = cv2.Rodrigues(rvec)[0]
    radians = [np.arctan2(r[0, 2], r[2, 2]), np.arcsin(-r[1, 2]), np.arctan2(r[1, 0], r[1, 1])]
    return np.degrees(np.array(radians, dtype=np.float64))


def run(work: Work, variant: str) -> Run:
    cv2.setNumThreads(1)
    model, faces = load_model(work.job), landmarks(work)
    cx, cy = model.centre
    camera = np.array([[POSE_FOCAL_PX, 0, cx], [0, POSE_FOCAL_PX, cy], [0, 0, 1]])

    def solve_face(face: Array) -> tuple[Array, Array]:
        if variant == "sqpnp":
            _, rvec, tvec = cv2.solvePnP(model.mean, face, camera, None, flags=cv2.SOLVEPNP_SQPNP)
        else:
            frontal = np.zeros((3, 1)), np.array([[0], [0], [FRONTAL_DEPTH_MM]])
            _, rvec, tvec = cv2.solvePnP(
                model.mean, face, camera, None, *frontal, True, cv2.SOLVEPNP_ITERATIVE
            )
        return rvec, tvec

    def solve() -> list[tuple[Array, Array]]:
        return [solve_face(face) for face in faces]

    _, cold_seconds = timed(solve)
    poses, warm_seconds = time_repeats(solve)

    mean_shape = np.zeros(len(model.modes))
    points = [[*tvec.ravel(), *angles_of(rvec), POSE_FOCAL_PX, *mean_shape] for rvec, tvec in poses]
    pixels = np.array([cv2.projectPoints(model.mean, *pose, camera, None)[0] for pose in poses])
    costs = ((pixels.reshape(faces.shape) - faces) ** 2).sum(axis=(1, 2))
    answer = Answer(np.array(points), costs)
    return Run(answer, cold_seconds, warm_seconds, f"OpenCV {cv2.__version__}", "rigid")
