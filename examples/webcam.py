"""Draws each head's pose over a webcam or a video: python3 webcam.py face_landmarker.task [VIDEO]

It needs `pip install mediapipe`, which brings OpenCV, and the model file of MediaPipe's Face
Landmarker. The key q ends it.
"""

import argparse
import importlib
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swarmfit

Image = NDArray[np.uint8]  # blue, green and red for each pixel, as OpenCV has them
Points = NDArray[np.float64]
Colour = tuple[int, int, int]

RED, GREEN, BLUE, WHITE = (0, 0, 255), (0, 255, 0), (255, 0, 0), (255, 255, 255)
AXIS_MM = 80


def draw_dots(image: Image, pixels: Points, colour: Colour) -> None:
    for x, y in pixels[(pixels >= 1).all(axis=1)].astype(int):
        image[y - 1 : y + 2, x - 1 : x + 2] = colour


def draw_axes(image: Image, row: dict[str, Any]) -> None:
    """From the middle of the head: red to its left, green up, and blue where it looks."""
    rvec = np.array([row["rvec_x"], row["rvec_y"], row["rvec_z"]])
    origin = np.array([row["tx_mm"], row["ty_mm"], row["tz_mm"]])
    half_turns = np.linalg.norm(rvec) / np.pi
    centre = np.array([image.shape[1], image.shape[0]]) / 2
    for axis, colour in (([1, 0, 0], RED), ([0, -1, 0], GREEN), ([0, 0, -1], BLUE)):
        # This is Rodrigues' formula.
        across = np.cross(rvec, axis)
        turned = axis + np.sinc(half_turns) * across
        turned += np.sinc(half_turns / 2) ** 2 / 2 * np.cross(rvec, across)
        line = origin + np.linspace(0, AXIS_MM, 200)[:, None] * turned
        draw_dots(image, centre + row["focal_px"] * line[:, :2] / line[:, 2:], colour)


def draw_pose(
    tracker: swarmfit.Tracker, image: Image, landmarks: Points | None, seconds: float
) -> dict[str, Any]:
    """All that comes after the detector. Its landmarks are None if it found no face."""
    row = tracker.update(landmarks, time=seconds)
    if row["status"] in ("ok", "at_bound"):
        draw_dots(image, row["fitted"][row["inliers"]], WHITE)
        draw_axes(image, row)
    return row


def make_tracker(image: Image) -> swarmfit.Tracker:
    """A webcam's focal length is seldom known, so the tracker learns it."""
    height, width = image.shape[:2]
    focal_px = (0.5 * max(width, height), 2.0 * max(width, height))
    return swarmfit.Tracker((width, height), focal_px=focal_px, format="mediapipe", fitted=True)


def detect(model: str, video: str | None) -> Iterator[tuple[Image, Points | None, float]]:
    """Each frame, with its landmarks and its time."""
    cv2, mediapipe = map(importlib.import_module, ("cv2", "mediapipe"))
    vision = mediapipe.tasks.vision
    options = vision.FaceLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model_asset_path=model), running_mode=vision.RunningMode.VIDEO
    )
    capture = cv2.VideoCapture(video or 0)
    if not capture.isOpened():
        raise SystemExit(f"cannot open {video or 'the webcam'}")
    milliseconds = -1
    with vision.FaceLandmarker.create_from_options(options) as detector:
        while (image := capture.read()[1]) is not None:
            now = capture.get(cv2.CAP_PROP_POS_MSEC) if video else 1000 * time.monotonic()
            milliseconds = max(round(now), milliseconds + 1)
            rgb = mediapipe.Image(
                mediapipe.ImageFormat.SRGB, cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
            )
            faces = detector.detect_for_video(rgb, milliseconds).face_landmarks
            landmarks = np.array([(point.x, point.y) for point in faces[0]]) if faces else None
            yield image, landmarks, milliseconds / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="MediaPipe's face_landmarker.task")
    parser.add_argument("video", nargs="?", help="the webcam by default")
    arguments = parser.parse_args()
    cv2 = importlib.import_module("cv2")
    tracker = None
    for image, landmarks, seconds in detect(arguments.model, arguments.video):
        tracker = tracker or make_tracker(image)
        draw_pose(tracker, image, landmarks, seconds)
        cv2.imshow("swarmfit", image)
        if cv2.waitKey(1) == ord("q"):
            break


if __name__ == "__main__":
    main()
