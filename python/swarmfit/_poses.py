"""Poses of heads and of rigid objects: for a batch of images, or live."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._jobs import solve
from ._keys import Keys, Path, add, array_of, keys_of, rows_of
from ._results import Callback, warn
from ._table import Table, fitted_names

_NOTHING = np.empty(0)


def _camera_keys(
    image_size: Sequence[float] | None,
    focal_px: float | Sequence[float] | None,
    camera: Path | Mapping[str, Any] | None,
    settings: Mapping[str, Any],
) -> Keys:
    keys = keys_of(settings, "pose.")
    if hasattr(camera, "shape"):
        raise _core.InputError("camera: give a matrix as camera={'matrix': K, 'distortion': d}")
    add(keys, "pose.camera" if isinstance(camera, Mapping) else "pose.camera.file", camera)
    add(keys, "pose.camera.focal_px", focal_px)
    if image_size is not None:
        if len(image_size) != 2:
            raise _core.InputError(f"image_size: expected (width, height), and not {image_size}")
        add(keys, "pose.camera", {"width": image_size[0], "height": image_size[1]})
    return keys


def pose(
    landmarks: ArrayLike | Path,
    image_size: Sequence[float] | None = None,
    *,
    focal_px: float | Sequence[float] | None = None,
    camera: Path | Mapping[str, Any] | None = None,
    callback: Callback | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    on_device: bool = False,
    **settings: Any,
) -> Table:
    """Fits a head pose to each face.

    landmarks:   pixels in an array of shape (faces, points, 2), with NaN for a gap; or a file
    image_size:  (width, height)
    focal_px:    the focal length, or a range to fit it in
    camera:      a calibration file, or the keys of a job's `pose.camera`, such as `matrix`
    on_device:   the columns of numbers are returned in the GPU's memory

    `model` takes a file or an array of shape (points, 3), and `confidence` one of shape
    (faces, points). With `fitted=True`, the result has `fitted` and `inliers`.
    """
    keys = _camera_keys(image_size, focal_px, camera, settings)
    if isinstance(landmarks, (str, os.PathLike)):
        add(keys, "pose.landmarks", landmarks)
    else:
        keys["pose.landmarks"] = rows_of(landmarks, "landmarks")
    return Table(solve(None, keys, callback, checkpoint, resume, on_device))


def _floats_of(values: ArrayLike | None, name: str) -> NDArray[np.float64]:
    if values is None:
        return _NOTHING
    array = array_of(values, name)
    if array.dtype.kind in "SU":
        raise _core.InputError(f"{name}: this is no array of real numbers: it holds texts")
    return array.astype(np.float64, copy=False)


def _one_face(points: ArrayLike | None) -> NDArray[np.float64]:
    array = _floats_of(points, "points")
    if array.size == 0 or array.ndim == 1 or array.shape[1:] == (2,):
        return array
    face = np.squeeze(array)
    if face.ndim == 1 or (face.ndim == 2 and face.shape[1] in (2, 3)):
        return face if face.ndim == 1 else np.ascontiguousarray(face[:, :2])
    raise _core.InputError(f"points: expected one face of shape (points, 2), and not {array.shape}")


class Tracker:
    """Follows heads through a live video, from the frames so far. It takes the keys of `pose`."""

    def __init__(
        self,
        image_size: Sequence[float] | None = None,
        *,
        focal_px: float | Sequence[float] | None = None,
        camera: Path | Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._tracker = _core.Tracker(_camera_keys(image_size, focal_px, camera, settings))
        warn(self._tracker.warnings(), frames_from_user=1)

    def update(
        self,
        points: ArrayLike | None,
        time: float | None = None,
        person: object = 0,
        confidence: ArrayLike | None = None,
    ) -> dict[str, Any]:
        """Returns the frame's row, as a dict of the result's columns.

        points:      of shape (points, 2), or None if the detector has lost the face
        time:        in seconds; without it, a person's frames are 1/30 s apart
        person:      any name or number that tells faces apart
        confidence:  of each landmark

        With `fitted=True`, the arrays `fitted` and `inliers` take the place of their columns.
        """
        row = self._tracker.update(
            _one_face(points),
            math.nan if time is None else float(time),
            str(person),
            _floats_of(confidence, "confidence"),
        )
        if row["status"] == "poor_fit":
            warn(self._tracker.warnings(), frames_from_user=1)
        if "inlier0" in row:
            coordinates, inliers = fitted_names(row)
            row["fitted"] = np.reshape([row.pop(name) for name in coordinates], (-1, 2))
            row["inliers"] = np.array([row.pop(name) for name in inliers], dtype=bool)
        return row
