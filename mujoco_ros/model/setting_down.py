"""Starts a URDF's robot on the ground: neither within it, nor dropped from above."""

import mujoco
import numpy as np

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model import ground, placement, scenery
from mujoco_ros.model.description import Description
from mujoco_ros.model.start_pose import JointPositions, at_start

_FLUSH = 1e-6  # A link that reaches no further into the floor, in m, stands on it.
_ROOM_BELOW = 0.01  # Between a fixed robot and a floor that had to be lowered, in m.


def _floating_base(spec: mujoco.MjSpec) -> mujoco.MjsBody | None:
    base = placement.base_of(spec)
    floats = base and any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in base.joints)
    return base if floats else None


def _lift(spec: mujoco.MjSpec, base: str, height: float) -> None:
    next(body for body in spec.worldbody.bodies if body.name == base).pos[2] += height


def base_without_a_pose(description: Description, settings: ModelSettings) -> str | None:
    """That of a URDF which floats, and has a height from neither the settings nor its file."""
    if not description.is_urdf or description.with_servos or "pose" in settings.model_fields_set:
        return None
    base = _floating_base(description.spec)
    if base is None or (settings.base == "model" and base.pos[2] != 0):
        return None
    return str(base.name)


def put_on_floor(description: Description, base: str | None, initial: JointPositions) -> None:
    """Adds the default scene. `base` is set down on its floor; without one, the floor gives way."""
    spec = description.spec
    floor, floating = scenery.add_floor(spec), _floating_base(spec)
    model, data = at_start(description, initial)
    plane = model.geom(floor.name).id
    moving = ground.solid_geoms(model) & (model.body_weldid[model.geom_bodyid] != 0)
    if base is not None:
        own = moving & (model.body_rootid[model.geom_bodyid] == model.body(base).id)
        height = -ground.clearance(model, data, own, plane)
        _lift(spec, base, height)
        data.joint(model.body(base).jntadr[0]).qpos[2] += height
        mujoco.mj_kinematics(model, data)
    elif (lowest := ground.clearance(model, data, moving, plane)) < -_FLUSH:
        floor.pos[2] = lowest if floating else lowest - _ROOM_BELOW
    robot = np.arange(model.ngeom) != plane
    corners = ground.bounds(model, data, robot) if robot.any() else (np.zeros(3), np.ones(3))
    body = floating or spec.worldbody
    placed = data.body(body.name)
    carrier = scenery.Carrier(body, placed.xpos, placed.xmat.reshape(3, 3))
    scenery.add_scenery(spec, floor, carrier, *corners)


def put_on_ground(description: Description, base: str, initial: JointPositions) -> None:
    """On whatever its world has below it."""
    model, data = at_start(description, initial)
    height = ground.GroundSearch(model, data, model.body(base).id).resting_lift()
    if height is None:
        description.warnings.append(
            f"link '{base}' floats, but finds no ground to rest on in model.world;"
            " it stays where its file has it, unless you give a model.pose"
        )
    else:
        _lift(description.spec, base, height)
