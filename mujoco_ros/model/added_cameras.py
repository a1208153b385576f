"""`model.cameras`: cameras that the model's file does not have."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.config.settings import AddedCamera, AddedSensor
from mujoco_ros.errors import UnknownNameError, nearest
from mujoco_ros.model.description import Description


def facing(position: Sequence[float], point: Sequence[float]) -> NDArray[np.float64]:
    """The orientation that has z upward in the picture, or y if it looks straight down."""
    back = np.subtract(position, point)
    back /= np.abs(back).max()  # Its square might underflow.
    back /= np.linalg.norm(back)
    right = np.cross((0, 0, 1), back) if np.hypot(*back[:2]) > 1e-9 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, np.column_stack([right, np.cross(back, right), back]).ravel())
    return quaternion


def _add(body: mujoco.MjsBody, name: str, settings: AddedCamera) -> None:
    position = settings.pose[:3]
    camera = body.add_camera(name=name, pos=position, quat=settings.pose[3:], fovy=settings.fovy)
    if isinstance(settings.look_at, str):
        camera.mode = mujoco.mjtCamLight.mjCAMLIGHT_TARGETBODY
        camera.targetbody = settings.look_at
    elif settings.look_at is not None:
        camera.quat = facing(position, settings.look_at)


def has_bodies(
    description: Description, place: str, added: AddedCamera | AddedSensor, lenient: bool
) -> bool:
    """Whether the model has those that it names. Unless `lenient`, it must."""
    bodies = [body.name for body in description.spec.bodies if body.name]
    for key, body in (("body", added.body), ("look_at", added.look_at)):
        if isinstance(body, str) and body not in bodies:
            problem = f"{place}.{key}: no such body '{body}'"
            if not lenient:
                raise UnknownNameError(f"{problem}; the model has {nearest(body, bodies)}")
            description.skipped.append(problem)
            return False
    return True


def add_cameras(
    description: Description, cameras: Mapping[str, AddedCamera], lenient: bool
) -> None:
    """`lenient` skips a camera that names a body which the model lacks."""
    for name, camera in cameras.items():
        if has_bodies(description, f"model.cameras.{name}", camera, lenient):
            _add(body_named(description.spec, camera.body), name, camera)


def body_named(spec: mujoco.MjSpec, name: str) -> mujoco.MjsBody:
    return next(body for body in spec.bodies if body.name == name)
