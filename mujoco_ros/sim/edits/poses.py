"""Poses in requests, and mocap targets."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.errors import RequestError
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import Floats


class Pose(NamedTuple):
    """Metres, and a quaternion in the order w x y z. `frame` is `world` or the name of a body."""

    position: Sequence[float] = (0.0, 0.0, 0.0)
    quaternion: Sequence[float] = (1.0, 0.0, 0.0, 0.0)
    frame: str = "world"

    @classmethod
    def from_message(cls, pose: Any, frame: str = "world") -> "Pose":
        """From a geometry_msgs/Pose."""
        point, turn = pose.position, pose.orientation
        return cls((point.x, point.y, point.z), (turn.w, turn.x, turn.y, turn.z), frame)

    @classmethod
    def from_mocap_state(cls, state: Any) -> dict[str, "Pose"]:
        """From a mujoco_ros_msgs/MocapState."""
        poses = [cls.from_message(stamped.pose, stamped.header.frame_id) for stamped in state.pose]
        return by_name(state.name, poses)


def by_name(names: Sequence[str], poses: Sequence[Pose]) -> dict[str, Pose]:
    if len(names) != len(poses):
        raise RequestError(f"mocap: {len(poses)} poses for {len(names)} names")
    return dict(zip(names, poses, strict=True))


def finite(what: str, values: Sequence[float] | Floats, size: int) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise RequestError(f"{what} needs {size} numbers") from None
    if array.shape != (size,):
        raise RequestError(f"{what} needs {size} numbers, not {array.size}")
    if not (np.abs(array) < mujoco.mjMAXVAL).all():
        raise RequestError(f"{what} must be finite and below 1e10, not {array.tolist()}")
    return array


def unit_quaternion(what: str, values: Sequence[float]) -> Floats:
    quaternion = finite(f"{what}: the quaternion", values, 4)
    if np.linalg.norm(quaternion) < 1e-10:
        raise RequestError(f"{what}: the quaternion is zero; no rotation is w = 1")
    mujoco.mju_normalize4(quaternion)
    return quaternion


def compose(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    position, quaternion = np.empty(3), np.empty(4)
    mujoco.mju_mulPose(position, quaternion, *first, *second)
    return position, quaternion


def inverse(pose: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    position, quaternion = np.empty(3), np.empty(4)
    mujoco.mju_negPose(position, quaternion, *pose)
    return position, quaternion


def in_world(sim: Simulation, what: str, pose: Pose) -> tuple[Floats, Floats]:
    if not isinstance(pose, tuple | list) or len(pose) < 2 or isinstance(pose[0], int | float):
        raise RequestError(f"{what}: a pose is given as Pose(position, quaternion)")
    local = finite(f"{what}: the position", pose[0], 3), unit_quaternion(what, pose[1])
    frame = pose[2] if len(pose) > 2 else "world"
    if frame in ("", "world"):
        return local
    body = sim.world.names.find("body", frame, f"{what}: frame")
    sim.require(Stage.MOTION)
    return compose((sim.world.data.xpos[body], sim.world.data.xquat[body]), local)


MocapTargets = dict[int, tuple[Floats, Floats]]


def plan_mocap(sim: Simulation, poses: Mapping[str, Pose]) -> MocapTargets:
    """Checks all the targets, and changes nothing."""
    limits.check_size("number of mocap bodies", len(poses))
    world, targets = sim.world, {}
    for name, pose in poses.items():
        index = int(world.model.body_mocapid[world.names.find("body", name)])
        if index < 0:
            raise RequestError(f"body '{name}' is not a mocap body")
        targets[index] = in_world(sim, f"mocap body '{name}'", pose)
    return targets


def apply_mocap(sim: Simulation, targets: MocapTargets) -> None:
    data = sim.world.data
    for index, pose in targets.items():
        data.mocap_pos[index], data.mocap_quat[index] = pose
    sim.outdate()
