"""Moves a model as a whole, puts it into another, and fixes or frees its base."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from mujoco_ros.model import library
from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.inertia import ensure_mass

_FREE, _SLIDE = mujoco.mjtJoint.mjJNT_FREE, mujoco.mjtJoint.mjJNT_SLIDE


def share_options(source: mujoco.MjOption, target: mujoco.MjOption) -> None:
    """Also before an attach: MuJoCo keeps the parent's options, and warns if they differ."""
    for name in dir(source):
        if not name.startswith("_"):
            setattr(target, name, getattr(source, name))


def attach(description: Description, whole: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    """Puts the model into a body of `whole`, with its names as they are, and becomes that."""
    share_options(whole.option, description.spec.option)
    whole.copy_during_attach = True
    whole.override_assets = True  # Files of one name have one content.
    library.quietly(whole.attach, description.spec, prefix="", frame=body.add_frame())
    description.spec = whole


def base_of(spec: mujoco.MjSpec) -> mujoco.MjsBody | None:
    """The top-level body with the most joints below it."""
    bodies = [body for body in spec.worldbody.bodies if not body.mocap]
    return max(bodies, key=lambda body: len(body.find_all(mujoco.mjtObj.mjOBJ_JOINT)), default=None)


def free_body(description: Description, body: mujoco.MjsBody) -> None:
    body.add_freejoint()
    if description.is_urdf and (mend := ensure_mass(body)):
        description.warnings.append(f"link '{body.name}': {mend}")


def set_base(description: Description, floating: bool) -> None:
    spec, base = description.spec, base_of(description.spec)
    free = [joint for joint in base.joints if joint.type == _FREE] if base else []
    if base is None or bool(free) == floating:
        return
    if floating and base.joints:
        raise ValueError(f"its base '{base.name}' has a joint to the world, so it cannot float")
    keys = [(key, list(key.qpos), list(key.qvel)) for key in spec.keys]
    if keys:
        model = library.quietly(spec.compile)
        earlier = model.jnt_bodyid < base.id
        first_qpos = model.jnt_qposadr[~earlier][0] if not earlier.all() else model.nq
        first_dof = model.jnt_dofadr[~earlier][0] if not earlier.all() else model.nv
        new_qpos = [*model.body_pos[base.id], *model.body_quat[base.id]] if floating else []
        new_qvel = [0.0] * 6 if floating else []
        for key, qpos, qvel in keys:
            key.qpos, key.qvel = [], []
            if qpos:
                qpos[first_qpos : first_qpos + 7 * len(free)] = new_qpos
            if qvel:
                qvel[first_dof : first_dof + 6 * len(free)] = new_qvel
    if floating:
        free_body(description, base)
    else:
        spec.delete(free[0])
    if keys:
        library.quietly(spec.compile)  # It may have set the keys aside, to resize them.
        for key, (_, qpos, qvel) in zip(spec.keys, keys, strict=True):
            key.qpos, key.qvel = qpos, qvel


def _moved(pose: Sequence[float], scale: float, position: Any, quaternion: Any) -> list[float]:
    moved, turned, turn = np.empty(3), np.empty(4), np.array(pose[3:]) / np.linalg.norm(pose[3:])
    mujoco.mju_mulPose(moved, turned, np.array(pose[:3]), turn, scale * position, quaternion)
    return [*moved, *turned]


def move_keyframes(spec: mujoco.MjSpec, pose: Sequence[float], scale: float) -> None:
    """Keyframes give free and mocap bodies in the world's frame. Call this before the move."""
    if not spec.keys:
        return
    model = library.quietly(spec.compile)
    servos = (model.actuator_trntype == 0) & (model.actuator_biasprm[:, 1] < 0)
    for key, qpos, ctrl in zip(spec.keys, model.key_qpos, model.key_ctrl, strict=False):
        for start in model.jnt_qposadr[model.jnt_type == int(_FREE)]:
            qpos[start : start + 7] = _moved(
                pose, scale, qpos[start : start + 3], qpos[start + 3 : start + 7]
            )
        slides = model.jnt_type == int(_SLIDE)
        qpos[model.jnt_qposadr[slides]] *= scale
        ctrl[
            model.actuator_ctrladr[servos & np.isin(model.actuator_trnid[:, 0], slides.nonzero())]
        ] *= scale
        mocap = zip(
            model.key_mpos[key.id].reshape(-1, 3),
            model.key_mquat[key.id].reshape(-1, 4),
            strict=True,
        )
        poses = np.reshape([_moved(pose, scale, *each) for each in mocap], (-1, 7))
        key.qpos = qpos
        key.ctrl = ctrl
        key.mpos = poses[:, :3].ravel()
        key.mquat = poses[:, 3:].ravel()


def move(spec: mujoco.MjSpec, pose: Sequence[float]) -> None:
    """Everything in the world body, but its planes and lights."""
    world = spec.worldbody
    geoms = [geom for geom in world.geoms if geom.type != mujoco.mjtGeom.mjGEOM_PLANE]
    elements = (*world.bodies, *geoms, *world.sites, *world.cameras, *world.frames)
    loose = [element for element in elements if element.frame is None]
    frame = world.add_frame(pos=pose[:3], quat=pose[3:])
    for element in loose:
        element.set_frame(frame)
