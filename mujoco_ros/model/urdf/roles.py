"""Which of a URDF's joints are driven, and why."""

import math
import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.settings import JointSettings
from mujoco_ros.model.description import Role
from mujoco_ros.model.joint_overrides import settings_of
from mujoco_ros.model.urdf.joints import limit_of, scalar_joints

IDLE_ATTRIBUTE = "idle_because"  # Of a <joint> that was converted from SDF.
_TRN = mujoco.mjtTrn
_IDLE_NAMES = re.compile("cast[eo]r|roller|passive", re.IGNORECASE)
_LEAST_TRAIL = 0.002  # Metres by which a caster's wheel lies behind its swivel.


def _names(robot: Element, path: str) -> set[str]:
    return {element.get("name", "") for element in robot.findall(path)}


def _actuated(model: mujoco.MjModel) -> Iterator[str]:
    """The joints that an actuator acts on, directly or through a fixed tendon."""
    for kind, (target, _) in zip(model.actuator_trntype, model.actuator_trnid, strict=True):
        if _TRN(kind) in (_TRN.mjTRN_JOINT, _TRN.mjTRN_JOINTINPARENT):
            yield model.joint(target).name
        elif _TRN(kind) == _TRN.mjTRN_TENDON:
            first = model.tendon_adr[target]
            for wrap in range(first, first + model.tendon_num[target]):
                if model.wrap_type[wrap] == int(mujoco.mjtWrap.mjWRAP_JOINT):
                    yield model.joint(model.wrap_objid[wrap]).name


def _leaders(model: mujoco.MjModel) -> Iterator[tuple[str, str]]:
    """Each follower with its leader, by <mimic> or by an equality in <mujoco>."""
    on_joints = model.eq_active0 & (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT))
    for index in (on_joints & (model.eq_obj2id >= 0)).nonzero()[0]:
        yield model.joint(model.eq_obj1id[index]).name, model.joint(model.eq_obj2id[index]).name


def _casters(model: mujoco.MjModel, data: mujoco.MjData, endless: list[str]) -> Iterator[str]:
    """Each upright swivel with a wheel that trails it. A steered wheel lies on the axis."""
    by_body = {model.joint(name).bodyid[0]: model.joint(name).id for name in endless}
    for body, wheel in by_body.items():
        swivel = by_body.get(model.body_weldid[model.body_parentid[body]])
        is_last = model.body_subtreemass[body] < 2 * model.body_mass[body]
        if swivel is None or not is_last or abs(data.xaxis[swivel, 2]) < 0.99:
            continue
        if model.body_weldid[model.body_parentid[model.jnt_bodyid[swivel]]] != 0:
            continue  # It is on an arm, and not on the base.
        rolling = np.cross(data.xaxis[wheel], data.xaxis[swivel])
        trail = abs((data.xanchor[wheel] - data.xanchor[swivel]) @ rolling)
        is_round = np.linalg.norm(data.subtree_com[body] - data.xanchor[wheel]) < trail
        if np.linalg.norm(rolling) > 0.99 and trail > _LEAST_TRAIL and is_round:
            yield from (model.joint(swivel).name, model.joint(wheel).name)


class Roles:
    """Decides for each joint of one robot, which stands in its rest pose."""

    def __init__(self, robot: Element, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._joints = scalar_joints(robot)
        self._leaders = dict(_leaders(model))
        self._listed = _names(robot, "ros2_control/joint")
        self._commanded = _names(robot, "ros2_control/joint[command_interface]")
        self._transmitted = _names(robot, "transmission/joint")
        self._actuated = set(_actuated(model))
        endless = [
            name for name, joint in self._joints.items() if joint.get("type") == "continuous"
        ]
        self._endless = set(endless)
        self._casters = set(_casters(model, data, endless))

    def of_all(self, given: Mapping[str, JointSettings]) -> dict[str, Role]:
        return {name: self._of(name, settings_of(name, given).passive) for name in self._joints}

    def _of(self, name: str, passive: bool | None) -> Role:
        if name in self._leaders:
            return Role("mimic", f"it follows '{self._leaders[name]}'")
        if name in self._actuated:
            return Role("actuated", "<mujoco> gives it an actuator")
        if passive is not None:
            return Role("passive" if passive else "driven", "the settings say so")
        if name in self._commanded:
            return Role("driven", "<ros2_control> gives it a command interface")
        if name in self._listed:
            return Role("passive", "<ros2_control> lists it without a command interface")
        if name in self._endless and self._listed:
            return Role("passive", "it is continuous, and <ros2_control> does not list it")
        if reason := self._joints[name].get(IDLE_ATTRIBUTE):
            return Role("passive", reason)
        if name in self._transmitted:
            return Role("driven", "it has a <transmission>")
        if name in self._endless and (idle := self._why_idle(name)):
            return Role("passive", idle)
        return Role("driven", "nothing says that it is passive")

    def _why_idle(self, name: str) -> str:
        joint = self._joints[name]
        child = joint.findall("child")[0].get("link", "")
        if found := _IDLE_NAMES.search(f"{name} {child}"):
            return f"it is continuous, and its name or its link's has '{found[0]}'"
        if name in self._casters:
            return "it is part of a caster: a wheel that trails an upright swivel"
        if self._transmitted and limit_of(joint, "effort") == math.inf:
            return "it is continuous, without the <transmission> that others have, or an effort"
        return ""
