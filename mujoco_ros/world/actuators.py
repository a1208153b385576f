"""What a model's own actuators can do for one joint."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import mujoco

_TRN, _GAIN, _BIAS, _DYN = mujoco.mjtTrn, mujoco.mjtGain, mujoco.mjtBias, mujoco.mjtDyn
_ON_JOINT = (int(_TRN.mjTRN_JOINT), int(_TRN.mjTRN_JOINTINPARENT))
_FOLLOWS_CTRL = (int(_DYN.mjDYN_NONE), int(_DYN.mjDYN_FILTER), int(_DYN.mjDYN_FILTEREXACT))


@dataclass(frozen=True)
class Linear:
    """An actuator whose joint force is `gain * ctrl + offset - kp * q - kv * dq`."""

    actuator: int
    ctrl: int  # Address in mjData.ctrl.
    gain: float
    offset: float
    kp: float
    kv: float

    def control(self, position: float, velocity: float, effort: float) -> float:
        """The ctrl that gives `effort + kp (position - q) + kv (velocity - dq)`."""
        return (
            position * (self.kp / self.gain)
            + velocity * (self.kv / self.gain)
            + (effort - self.offset) / self.gain
        )


class Reach(NamedTuple):
    """The joint forces that controls can bring about: from `low` to `high`, less kp q + kv dq."""

    low: float = -math.inf
    high: float = math.inf
    kp: float = 0.0
    kv: float = 0.0


@dataclass(frozen=True)
class JointActuators:
    """The actuators of one hinge or slide joint, and the first of each kind among them."""

    every: list[int]  # Through fixed tendons too.
    position: Linear | None
    velocity: Linear | None
    motor: Linear | None
    low: float  # The joint's effort limit.
    high: float

    def controls_per_unit(self) -> Iterator[tuple[int, Linear, float]]:
        """For the position (0), the velocity (1) and the effort (2), if it has an actuator for
        that: the number, the actuator, and its control for one unit."""
        if self.position:
            yield 0, self.position, self.position.kp / self.position.gain
        if self.velocity:
            yield 1, self.velocity, self.velocity.kv / self.velocity.gain
        if self.motor:
            yield 2, self.motor, 1 / self.motor.gain


def _linear(model: mujoco.MjModel, actuator: int, gear: float) -> Linear | None:
    gain_type, bias_type = model.actuator_gaintype[actuator], model.actuator_biastype[actuator]
    if model.actuator_plugin[actuator] >= 0 or bias_type > int(_BIAS.mjBIAS_AFFINE):
        return None
    bias = model.actuator_biasprm[actuator, :3].tolist() if bias_type else [0.0, 0.0, 0.0]
    if gain_type == int(_GAIN.mjGAIN_PID) and model.actuator_ctrlspec[actuator] & 1:
        gain = -bias[1]  # Its first input is the position.
    elif gain_type == int(_GAIN.mjGAIN_FIXED):
        gain = float(model.actuator_gainprm[actuator, 0])
    else:
        return None
    if gain * gear == 0:
        return None
    address = int(model.actuator_ctrladr[actuator])
    square = gear * gear
    return Linear(
        actuator, address, gain * gear, bias[0] * gear, -bias[1] * square, -bias[2] * square
    )


def _moment_arm(model: mujoco.MjModel, actuator: int, joint: int) -> float:
    """Joint force for each unit of actuator force; 0 if the actuator does not drive the joint."""
    target = model.actuator_trnid[actuator, 0]
    gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
    if model.actuator_trntype[actuator] in _ON_JOINT:
        return gear if target == joint else 0.0
    if model.actuator_trntype[actuator] == int(_TRN.mjTRN_TENDON):
        start = model.tendon_adr[target]
        for wrap in range(start, start + model.tendon_num[target]):
            on_joint = model.wrap_type[wrap] == int(mujoco.mjtWrap.mjWRAP_JOINT)
            if on_joint and model.wrap_objid[wrap] == joint:
                return gear * float(model.wrap_prm[wrap])
    return 0.0


def _force_range(
    model: mujoco.MjModel, actuator: int, arm: float, motor: Linear | None
) -> list[float]:
    low, high = -math.inf, math.inf
    if model.actuator_forcelimited[actuator]:
        low, high = sorted(float(x) * arm for x in model.actuator_forcerange[actuator])
    if motor is not None and model.actuator_ctrllimited[motor.ctrl]:
        reach = sorted(float(x) * motor.gain for x in model.actuator_ctrlrange[motor.ctrl])
        low, high = max(low, reach[0]), min(high, reach[1])
    return [low, high]


def _kind(linear: Linear, dynamics: int) -> str:
    """`position`, `velocity`, `motor`, or nothing if its force does not follow its control."""
    if linear.kp > 0 and dynamics in (*_FOLLOWS_CTRL, int(_DYN.mjDYN_PID)):
        return "position"
    if linear.kp == 0 and dynamics in _FOLLOWS_CTRL:
        return "velocity" if linear.kv > 0 else "motor"
    return ""


def joint_actuators(model: mujoco.MjModel, joint: int) -> JointActuators:
    """For a hinge or slide joint."""
    every, ranges = [], []
    kinds: dict[str, Linear] = {}
    nearby = (model.actuator_trnid[:, 0] == joint) | (
        model.actuator_trntype == int(_TRN.mjTRN_TENDON)
    )
    for actuator in map(int, nearby.nonzero()[0]):
        if not (arm := _moment_arm(model, actuator, joint)):
            continue
        every.append(actuator)
        direct = model.actuator_trntype[actuator] in _ON_JOINT
        linear = _linear(model, actuator, arm) if direct else None
        kind = _kind(linear, model.actuator_dyntype[actuator]) if linear else ""
        if linear and kind:
            kinds.setdefault(kind, linear)
        ranges.append(_force_range(model, actuator, arm, linear if kind == "motor" else None))
    low, high = map(sum, zip(*ranges, strict=True)) if ranges else (-math.inf, math.inf)
    if model.jnt_actfrclimited[joint]:
        joint_low, joint_high = model.jnt_actfrcrange[joint].tolist()
        low, high = max(low, joint_low), min(high, joint_high)
    return JointActuators(
        every, kinds.get("position"), kinds.get("velocity"), kinds.get("motor"), low, high
    )


def is_enabled(model: mujoco.MjModel, actuator: int) -> bool:
    group = int(model.actuator_group[actuator])
    return not (0 <= group < 31 and model.opt.disableactuator >> group & 1)


def _acts_at_once(model: mujoco.MjModel, actuator: int) -> bool:
    lags = model.actuator_dyntype[actuator] or model.actuator_delay[actuator]
    return not lags and is_enabled(model, actuator)


def direct_reach(model: mujoco.MjModel, joint: int, own: JointActuators) -> Reach | None:
    """None unless the joint has actuators, each on it alone, linear, and without lag."""
    parts = []
    for actuator in own.every:
        linear = _linear(model, actuator, _moment_arm(model, actuator, joint))
        direct = model.actuator_trntype[actuator] in _ON_JOINT
        if not (linear and direct and _acts_at_once(model, actuator)):
            return None
        limited = model.actuator_ctrllimited[linear.ctrl]
        controls = model.actuator_ctrlrange[linear.ctrl] if limited else (-math.inf, math.inf)
        low, high = sorted(float(ctrl) * linear.gain + linear.offset for ctrl in controls)
        parts.append(Reach(low, high, linear.kp, linear.kv))
    return Reach(*map(sum, zip(*parts, strict=True))) if parts else None


def _moves_as_one(model: mujoco.MjModel, tendon: int, joint: int) -> bool:
    """Whether equality constraints tie the other joints of a fixed tendon to this one."""
    tied = {joint}
    for index in (model.eq_active0 & (model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT))).nonzero()[0]:
        if joint in (pair := (model.eq_obj1id[index], model.eq_obj2id[index])):
            tied.update(pair)
    return tied.issuperset(model.wrap_objid[model.tendon_adr[tendon] :][: model.tendon_num[tendon]])


def acts_like_a_motor(model: mujoco.MjModel, joint: int, own: JointActuators) -> bool:
    """Whether a force on this joint alone, within its limits, is one that its actuators could give.
    That holds for a gripper's tendon too, if its fingers move as one and its force is limited."""
    if direct_reach(model, joint, own) is not None:
        return True
    return (
        math.isfinite(own.high - own.low)
        and bool(own.every)
        and all(
            model.actuator_trntype[actuator] == int(_TRN.mjTRN_TENDON)
            and _linear(model, actuator, 1.0)
            and _acts_at_once(model, actuator)
            and _moves_as_one(model, model.actuator_trnid[actuator, 0], joint)
            for actuator in own.every
        )
    )


def _tendon_length(model: mujoco.MjModel, data: mujoco.MjData, tendon: int) -> float:
    """Of a fixed tendon."""
    wraps = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    return float(model.wrap_prm[wraps] @ data.qpos[model.jnt_qposadr[model.wrap_objid[wraps]]])


def hold_position(model: mujoco.MjModel, data: mujoco.MjData, joint: int) -> None:
    """Makes the present position the target of the joint's position servos, and of those on the
    fixed tendons that it is part of."""
    for actuator in joint_actuators(model, joint).every:
        gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
        if not (servo := _linear(model, actuator, gear)) or servo.kp <= 0:
            continue
        position = float(data.qpos[model.jnt_qposadr[joint]])
        if model.actuator_trntype[actuator] not in _ON_JOINT:
            position = _tendon_length(model, data, model.actuator_trnid[actuator, 0])
        target, dynamics = servo.control(position, 0.0, 0.0), model.actuator_dyntype[actuator]
        if dynamics != int(_DYN.mjDYN_INTEGRATOR):  # There, the activation alone is the target.
            data.ctrl[servo.ctrl] = target
        if model.actuator_actnum[actuator] == 1 and dynamics != int(_DYN.mjDYN_PID):
            data.act[model.actuator_actadr[actuator]] = target
