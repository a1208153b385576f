"""What force a joint's actuators could give. In evaluation mode, a policy gets no other."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import mujoco

from mujoco_ros.world.actuators import ON_JOINT, JointActuators, linear_of, moment_arm

_ANY = (-math.inf, math.inf)


class Reach(NamedTuple):
    """The native Reach: one actuator's joint forces between its lowest and highest control. They
    run from `low` to `high`, less kp q + kv dq, and stay within `least` and `most`."""

    low: float
    high: float
    kp: float
    kv: float
    least: float
    most: float


def _acts_at_once(model: mujoco.MjModel, actuator: int) -> bool:
    group = int(model.actuator_group[actuator])
    is_disabled = 0 <= group < 31 and model.opt.disableactuator >> group & 1
    return not (is_disabled or model.actuator_dyntype[actuator] or model.actuator_delay[actuator])


def _wraps(model: mujoco.MjModel, tendon: int) -> slice:
    return slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])


def _moves_as_one(model: mujoco.MjModel, tendon: int, joint: int) -> bool:
    """Whether equality constraints tie the other joints of a fixed tendon to this one."""
    tied = {joint}
    for index in (model.eq_active0 & (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT))).nonzero()[0]:
        if joint in (pair := (model.eq_obj1id[index], model.eq_obj2id[index])):
            tied.update(pair)
    return tied.issuperset(model.wrap_objid[_wraps(model, tendon)])


def _scaled(bounds: Iterable[float], factor: float, offset: float = 0.0) -> list[float]:
    return sorted(float(bound) * factor + offset for bound in bounds)


def _reach(model: mujoco.MjModel, actuator: int, joint: int) -> Reach | None:
    arm = moment_arm(model, actuator, joint)
    if not ((linear := linear_of(model, actuator, arm)) and _acts_at_once(model, actuator)):
        return None
    controls = (
        model.actuator_ctrlrange[linear.ctrl] if model.actuator_ctrllimited[linear.ctrl] else _ANY
    )
    forces = model.actuator_forcerange[actuator] if model.actuator_forcelimited[actuator] else _ANY
    least, most = _scaled(forces, arm)
    joints = 1.0
    if model.actuator_trntype[actuator] not in ON_JOINT:
        tendon = model.actuator_trnid[actuator, 0]
        if not _moves_as_one(model, tendon, joint):
            return None
        coefficient = arm / model.actuator_gear[model.actuator_outadr[actuator], 0]
        joints = float(abs(model.wrap_prm[_wraps(model, tendon)]).sum() / abs(coefficient))
        if model.tendon_actfrclimited[tendon]:
            of_tendon = _scaled(model.tendon_actfrcrange[tendon], arm)
            least, most = max(least, of_tendon[0]), min(most, of_tendon[1])
    low, high = _scaled(controls, linear.gain, linear.offset)
    return Reach(low, high, linear.kp * joints, linear.kv * joints, least, max(least, most))


def reach_of(model: mujoco.MjModel, joint: int, own: JointActuators) -> list[Reach]:
    """Empty unless the joint has actuators that are all linear and without lag, each on it alone or
    on a tendon whose joints move as one, as in a gripper."""
    parts = [_reach(model, actuator, joint) for actuator in own.every]
    return [part for part in parts if part] if all(parts) else []


def can_go_limp(model: mujoco.MjModel, joint: int, actuators: Iterable[int]) -> bool:
    """Whether, wherever the joint stands, each has a control for which it gives no force."""
    positions = model.jnt_range[joint] if model.jnt_limited[joint] else _ANY
    for actuator in actuators:
        if (reach := _reach(model, actuator, joint)) is None:
            return False
        low, high = _scaled(positions, reach.kp) if reach.kp else (0.0, 0.0)
        slack = 1e-6 * (high - low) if math.isfinite(high - low) else 0.0
        brakes = reach.kv and not reach.kp and math.isfinite(reach.high - reach.low)
        if brakes or reach.low > low + slack or reach.high < high - slack:
            return False
    return True
