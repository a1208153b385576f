"""A camera's pinhole model and its frames."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.world.world import Floats

Intrinsics = tuple[float, float, float, float]  # fx, fy, cx, cy
Rays = tuple[NDArray[np.float32], NDArray[np.float32]]  # x / z and y / z in the optical frame.

# Quaternions are w x y z. MuJoCo's camera looks along -z with y up; `<camera>_link` looks along x
# with z up; the optical frame looks along z with y down.
LINK_IN_CAMERA = np.array([0.5, -0.5, 0.5, 0.5])
OPTICAL_IN_LINK = np.array([0.5, -0.5, 0.5, -0.5])
FRAME_IN_LINK = {"z": OPTICAL_IN_LINK, "x": np.array([1.0, 0.0, 0.0, 0.0])}  # By `forward_axis`.


def matrix(intrinsics: Intrinsics) -> Floats:
    """K. It is all zero for an orthographic camera, which ROS reads as "not calibrated"."""
    fx, fy, cx, cy = intrinsics
    return np.array([[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, float(fx != 0)]])


def is_fixed(model: mujoco.MjModel, camera: int) -> bool:
    return bool(model.cam_mode[camera] == int(mujoco.mjtCamLight.mjCAMLIGHT_FIXED))


def link_pose(model: mujoco.MjModel, data: mujoco.MjData, camera: int) -> tuple[Floats, Floats]:
    """Position and quaternion of `<camera>_link` in the camera's body."""
    position, rotation = model.cam_pos[camera].copy(), model.cam_quat[camera].copy()
    if not is_fixed(model, camera):
        body = model.cam_bodyid[camera]
        to_body = data.xmat[body].reshape(3, 3).T
        position = to_body @ (data.cam_xpos[camera] - data.xpos[body])
        mujoco.mju_mat2Quat(rotation, (to_body @ data.cam_xmat[camera].reshape(3, 3)).ravel())
    link = np.empty(4)
    mujoco.mju_mulQuat(link, rotation, LINK_IN_CAMERA)
    return position, link


def pinhole_rays(intrinsics: Intrinsics, shape: tuple[int, ...]) -> Rays:
    """For an image of that height and width: a row and a column, which broadcast to it."""
    fx, fy, cx, cy = map(np.float32, intrinsics)
    rows, columns = (np.arange(side, dtype=np.float32) for side in shape)
    return (columns - cx) / fx, ((rows - cy) / fy)[:, None]


def back_project(depth: NDArray[Any], rays: Rays) -> NDArray[np.float32]:
    """Points in the optical frame, `(height, width, 3)`; NaN where nothing was hit."""
    if depth.dtype == np.uint16:
        z = np.where(depth > 0, depth.astype(np.float32) / 1000, np.float32(np.nan))
    else:
        z = np.where(np.isfinite(depth), depth, np.float32(np.nan))
    points = np.empty((*depth.shape, 3), np.float32)
    points[..., 0] = z * rays[0]
    points[..., 1] = z * rays[1]
    points[..., 2] = z
    return points


def in_link_axes(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """From the optical frame to `<camera>_link`."""
    return np.stack([points[..., 2], -points[..., 0], -points[..., 1]], axis=-1)
