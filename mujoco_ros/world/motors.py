"""The motors of a compiled model, and the joints that mimic theirs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import mujoco

from mujoco_ros.model.joint_drive import TENDON_SUFFIX, JointDrive
from mujoco_ros.model.names import Names


class Follower(NamedTuple):
    """A joint whose position is `offset + multiplier * that of the joint which it follows`."""

    joint: int
    offset: float
    multiplier: float


class Motor(NamedTuple):
    """The native Motor, which motors.h explains."""

    joint: int
    actuator: int
    tendon: int
    speed: float
    followers: list[tuple[int, float]]


class Couplings:
    """The linear joint equalities that a model starts with."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._direct: dict[int, list[Follower]] = {}
        on_joints = model.eq_active0 & (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT))
        for index in (on_joints & (model.eq_obj2id >= 0)).nonzero()[0]:
            if not model.eq_data[index, 2:5].any():
                follower = Follower(int(model.eq_obj1id[index]), *model.eq_data[index, :2].tolist())
                self._direct.setdefault(int(model.eq_obj2id[index]), []).append(follower)

    def followers_of(self, joint: int) -> Iterator[Follower]:
        """Those of its followers too."""
        seen, leaders = {joint}, [Follower(joint, 0.0, 1.0)]
        for leader in leaders:  # It grows on the way.
            for own in self._direct.get(leader.joint, ()):
                if own.joint not in seen:
                    seen.add(own.joint)
                    offset = own.offset + own.multiplier * leader.offset
                    leaders.append(Follower(own.joint, offset, own.multiplier * leader.multiplier))
                    yield leaders[-1]


def find_motors(
    model: mujoco.MjModel, names: Names, drives: Mapping[str, JointDrive]
) -> dict[int, Motor]:
    """By joint id. A plugin's `edit_spec` may have removed a part of one, and with it the motor."""
    wanted = [name for name, drive in drives.items() if drive.has_motor]
    if not wanted:
        return {}
    couplings, motors = Couplings(model), {}
    for name in wanted:
        joint = names.ids("joint").get(name)
        actuator = names.ids("actuator").get(name)
        tendon = names.ids("tendon").get(name + TENDON_SUFFIX)
        if joint is not None and actuator is not None and tendon is not None:
            followers = [(own.joint, own.multiplier) for own in couplings.followers_of(joint)]
            motors[joint] = Motor(joint, actuator, tendon, drives[name].speed, followers)
    return motors
