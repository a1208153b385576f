"""A camera's optical frame where the model has a body of that name, as a URDF has a link."""

import math

import mujoco
import numpy as np

from mujoco_ros.cameras import geometry
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.sim.edits.poses import compose
from mujoco_ros.world.world import Floats, World

_SAME_METRES = 1e-3
_SAME_RADIANS = 2e-3  # URDFs write a right angle as 1.57.


def find(world: World, camera: str, frame: str) -> int | None:
    """The body that is this frame in the camera's scope, unless it is the world."""
    scope = world.scope_of("camera", camera)
    bodies = world.names_in(scope).ids("body")
    return bodies.get(frame) or bodies.get(scope.own_frame(frame)) or None


def _in_rigid_part(
    model: mujoco.MjModel, body: int, pose: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """A pose in `body`, as a pose in the top one of the bodies that are fixed to it."""
    while body != model.body_weldid[body]:
        pose = compose((model.body_pos[body], model.body_quat[body]), pose)
        body = model.body_parentid[body]
    return pose


def _difference(world: World, camera: int, link: int, forward_axis: str) -> str:
    model, carrier = world.model, world.model.cam_bodyid[camera]
    is_one_part = model.body_weldid[link] == model.body_weldid[carrier]
    if not (is_one_part and geometry.is_fixed(model, camera)):
        return "does not move with the camera"
    optical = (np.zeros(3), geometry.FRAME_IN_LINK[forward_axis])
    lens = compose(geometry.link_pose(model, world.data, camera), optical)
    position, quaternion = _in_rigid_part(model, carrier, lens)
    origin = (np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]))
    link_position, link_quaternion = _in_rigid_part(model, link, origin)
    distance = math.dist(position, link_position)
    angle = 2 * math.acos(min(abs(float(quaternion @ link_quaternion)), 1.0))
    if distance <= _SAME_METRES and angle <= _SAME_RADIANS:
        return ""
    return f"is {distance * 1000:.1f} mm and {math.degrees(angle):.1f} degrees off the camera"


def disagreement(world: World, camera: str, settings: CameraSettings) -> str:
    """A warning if its frame is a body that is not where the camera looks from; else empty."""
    frame, index = settings.frame_id, world.names.find("camera", camera)
    link = find(world, camera, frame)
    if link is None or not (how := _difference(world, index, link, settings.forward_axis)):
        return ""
    return (
        f"cam_config.{camera}.frame_id: the link '{frame}' {how}, so TF will misplace what it sees;"
        f" attach the camera with `body: {frame}` and `pose: 0 0 0 0 1 0 0`, or set a frame_id"
        " that is not a link"
    )
