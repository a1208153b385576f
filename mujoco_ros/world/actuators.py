"""What a model's own actuators can do for one joint."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import mujoco

_TRN, _GAIN, _BIAS, _DYN = mujoco.mjtTrn, mujoco.mjtGain, mujoco.mjtBias, mujoco.mjtDyn
ON_JOINT = (int(_TRN.mjTRN_JOINT), int(_TRN.mjTRN_JOINTINPARENT))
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


def linear_of(model: mujoco.MjModel, actuator: int, gear: float) -> Linear | None:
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


def moment_arm(model: mujoco.MjModel, actuator: int, joint: int) -> float:
    """Joint force for each unit of actuator force; 0 if the actuator does not drive the joint."""
    target = model.actuator_trnid[actuator, 0]
    gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
    if model.actuator_trntype[actuator] in ON_JOINT:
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
        if not (arm := moment_arm(model, actuator, joint)):
            continue
        every.append(actuator)
        direct = model.actuator_trntype[actuator] in ON_JOINT
        linear = linear_of(model, actuator, arm) if direct else None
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


def _tendon_length(model: mujoco.MjModel, data: mujoco.MjData, tendon: int) -> float:
    """Of a fixed tendon."""
    wraps = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    return float(model.wrap_prm[wraps] @ data.qpos[model.jnt_qposadr[model.wrap_objid[wraps]]])


def hold_position(model: mujoco.MjModel, data: mujoco.MjData, joint: int) -> None:
    """Makes the present position the target of the joint's position servos, and of those on the
    fixed tendons that it is part of."""
    for actuator in joint_actuators(model, joint).every:
        gear = float(model.actuator_gear[model.actuator_outadr[actuator], 0])
        if not (servo := linear_of(model, actuator, gear)) or servo.kp <= 0:
            continue
        position = float(data.qpos[model.jnt_qposadr[joint]])
        if model.actuator_trntype[actuator] not in ON_JOINT:
            position = _tendon_length(model, data, model.actuator_trnid[actuator, 0])
        target, dynamics = servo.control(position, 0.0, 0.0), model.actuator_dyntype[actuator]
        if dynamics != int(_DYN.mjDYN_INTEGRATOR):  # There, the activation alone is the target.
            data.ctrl[servo.ctrl] = target
        if model.actuator_actnum[actuator] == 1 and dynamics != int(_DYN.mjDYN_PID):
            data.act[model.actuator_actadr[actuator]] = target
