"""Puts a trial copy of a model into the pose in which it will start."""

from collections.abc import Collection, Mapping, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model import library
from mujoco_ros.model.description import Description
from mujoco_ros.model.names import JOINT_POSITIONS

JointPositions = Mapping[str, Sequence[float]]


def joint_couplings(model: mujoco.MjModel) -> list[int]:
    """The equalities by which one joint follows another."""
    on_joints = model.eq_active0 & (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT))
    return list((on_joints & (model.eq_obj2id >= 0)).nonzero()[0].tolist())


def follow_leaders(
    model: mujoco.MjModel, poses: NDArray[np.float64], kept: Collection[int] = ()
) -> None:
    """Sets each follower but those `kept`, in `poses`, which has one qpos in each row."""
    couplings = [each for each in joint_couplings(model) if model.eq_obj1id[each] not in kept]
    for _ in couplings:  # A follower may lead others.
        before = poses.copy()
        for coupling in couplings:
            own, leader = model.jnt_qposadr[[model.eq_obj1id[coupling], model.eq_obj2id[coupling]]]
            moved = poses[:, leader] - model.qpos0[leader]
            poses[:, own] = model.qpos0[own] + np.polyval(model.eq_data[coupling, 4::-1], moved)
        if np.array_equal(before, poses):
            break


def at_start(
    description: Description, initial: JointPositions
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """With its bodies and geoms placed. `initial` has the settings' positions, by joint.

    Those that do not fit are passed over here, and refused when the initial state is resolved.
    """
    # A compilation would fill the keyframes up with the positions that the bodies have now.
    spec = description.spec.copy() if description.spec.keys else description.spec
    model = library.quietly(spec.compile)
    data = mujoco.MjData(model)
    for name, position in description.rest_positions.items():
        data.joint(name).qpos = position
    given = []
    for name, values in initial.items():
        joint = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, name)
        fits = joint >= 0 and len(values) == JOINT_POSITIONS[model.jnt_type[joint]]
        if fits and np.abs(values).max() <= mujoco.mjMAXVAL:
            data.joint(joint).qpos = values
            given.append(joint)
    follow_leaders(model, data.qpos[np.newaxis], given)
    mujoco.mj_kinematics(model, data)
    return model, data
