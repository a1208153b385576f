"""Frames as sensor_msgs."""

import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from mujoco_ros import messages
from mujoco_ros.world.world import Floats

_JPEG_QUALITY = 90
_ENCODINGS = {"uint8": "rgb8", "float32": "32FC1", "uint16": "16UC1"}


def camera_info(
    k: Floats, d: Iterable[float], size: tuple[int, ...], time_ns: int, frame_id: str
) -> Any:
    """`size` is height and width. A rectified image keeps the focal length and the centre."""
    info = CameraInfo(height=size[0], width=size[1], distortion_model="plumb_bob")
    info.d = array.array("d", d)
    messages.set_header(info.header, time_ns, frame_id)
    info.k, info.r, info.p = k.ravel(), np.eye(3).ravel(), np.hstack([k, np.zeros((3, 1))]).ravel()
    return info


def within_range(
    depth: NDArray[Any], nearest: float | None, farthest: float | None
) -> NDArray[Any]:
    """As REP 117 marks what is too near and too far. In millimetres, both are 0."""
    if depth.dtype == np.uint16 and (nearest or farthest):
        metres = within_range(depth.astype(np.float32) / 1000, nearest, farthest)
        return np.where(np.isfinite(metres), depth, np.uint16(0))
    if nearest:
        depth = np.where(depth < nearest, np.float32(-np.inf), depth)
    return np.where(depth > farthest, np.float32(np.inf), depth) if farthest else depth


def image_head(pixels: NDArray[Any], time_ns: int, frame_id: str) -> Any:
    """An Image, all but its data."""
    encoding = _ENCODINGS[pixels.dtype.name]
    image = Image(
        height=pixels.shape[0], width=pixels.shape[1], encoding=encoding, step=pixels.strides[0]
    )
    messages.set_header(image.header, time_ns, frame_id)
    return image


def image(pixels: NDArray[Any], time_ns: int, frame_id: str) -> Any:
    message = image_head(pixels, time_ns, frame_id)
    data = array.array("B")
    data.frombytes(pixels.data.cast("B"))
    message.data = data
    return message


def jpeg(pixels: NDArray[np.uint8], time_ns: int, frame_id: str) -> tuple[Any, NDArray[np.uint8]]:
    """A CompressedImage without its data, and the data."""
    import cv2  # Slow to import, and needed by few.

    message = CompressedImage(format="rgb8; jpeg compressed bgr8")
    messages.set_header(message.header, time_ns, frame_id)
    bgr = cv2.cvtColor(np.asarray(pixels), cv2.COLOR_RGB2BGR)
    return message, cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]


def cloud_head(points: NDArray[np.float32], time_ns: int, frame_id: str) -> Any:
    """An organised PointCloud2 of x, y and z, all but its data."""
    cloud = PointCloud2()
    messages.set_cloud_layout(cloud, *points.shape[:2])
    messages.set_header(cloud.header, time_ns, frame_id)
    return cloud
