"""Frames as NumPy arrays, and frame statuses as errors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.config.settings import PLANES
from mujoco_ros.errors import FrameError, FrameStatusCode
from mujoco_ros.native import render

RGB, DEPTH, SEGMENT = range(3)


def error_of(status: render.FrameStatus, place: str = "") -> FrameError | None:
    if not status.code:
        return None
    message = f"{place}: {status.message}" if place else status.message
    return FrameError(FrameStatusCode(status.code), message)


def check(status: render.FrameStatus) -> None:
    if error := error_of(status):
        raise error


def planes_in(mask: int) -> list[int]:
    return [plane for plane in range(len(PLANES)) if mask >> plane & 1]


class Frame(np.ndarray[Any, np.dtype[Any]]):
    """A read-only view on a leased slot, top row first.

    RGB and segmentation are `(height, width, 3)` uint8; depth is `(height, width)` float32, or
    uint16 for `16UC1`. A plane with distortion, noise or that encoding is a copy, without a lease.
    The lease lasts until this array and every view of it are gone, so a `with` block is a matter
    of style: it cannot take the pixels from under a view that outlives it.
    """

    capture_id: int
    frame_generation: int
    stamp_ns: int

    def __array_finalize__(self, parent: Any) -> None:
        self.__dict__.update(getattr(parent, "__dict__", {}))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else np.asarray(array)  # A result is no frame.

    def __enter__(self) -> "Frame":
        return self

    def __exit__(self, *_: object) -> None:
        pass


def lease(capture: render.Capture, plane: int) -> Frame:
    """Blocks, without the GIL, until that plane is drawn."""
    status, pixels = capture.lease(plane)
    check(status)
    size = (capture.height, capture.width)
    dtype, shape = (np.float32, size) if plane == DEPTH else (np.uint8, (*size, 3))
    return as_frame(np.frombuffer(pixels, dtype).reshape(shape), capture)


def as_frame(pixels: NDArray[Any], capture: render.Capture) -> Frame:
    frame = pixels.view(Frame)
    frame.flags.writeable = False
    frame.capture_id, frame.frame_generation = capture.id, capture.generation
    frame.stamp_ns = capture.stamp_ns
    return frame
