"""How one joint's command is carried out: by its actuators, by its motor, or as a force law."""

import enum
import math
from collections.abc import Sequence
from math import isnan, nan
from typing import NamedTuple

from mujoco_ros.world.actuators import JointActuators, Linear
from mujoco_ros.world.joint_target import JointTarget
from mujoco_ros.world.reach import Reach

# The default gains are critically damped at this many radians a step. Without a motor the law is
# integrated explicitly, which is stable up to about 0.8 for one joint, and less for several.
_DEFAULT_BANDWIDTH = 0.15


class Mode(enum.IntEnum):
    """The native JointLaw::Mode."""

    FORCE = 0
    SPEED = 1
    POSITION = 2


class Law(NamedTuple):
    """The native JointLaw, which joint_law.h explains."""

    joint: int
    mode: int
    position: float = 0.0
    velocity: float = 0.0
    effort: float = 0.0
    kp: float = 0.0
    kd: float = 0.0
    kp_by_inertia: bool = False
    kd_by_inertia: bool = False
    low: float = -math.inf
    high: float = math.inf
    cap: float = math.inf
    reach: Sequence[Reach] = ()


class Stream(NamedTuple):
    """The native Stream, which stream.h explains."""

    joint: int
    parts: int
    speed: float
    controls: list[tuple[int, float, list[float]]]


class Plan(NamedTuple):
    """A checked command: the controls that it sets, the actuators that it switches off, its law,
    and the limit that it puts on the joint's actuator force."""

    target: JointTarget
    controls: list[tuple[int, float]]
    muted: list[int]
    law: Law | None
    cap: float
    stream: Stream | None = None  # If the stepper may give it new values.


class Positioner(NamedTuple):
    """The short way to the plan for a position alone, where that is just one control."""

    servo: Linear
    has_motor: bool
    muted: list[int]

    def plan(self, target: JointTarget) -> Plan:
        servo, has_motor, muted = self
        control = target[0] if has_motor else servo.control(target[0], 0.0, 0.0)
        return Plan(target, [(servo.ctrl, control)], muted, None, nan)


def _or(value: float, default: float = 0.0) -> float:
    return default if isnan(value) else value


def _own_controls(own: JointActuators, target: JointTarget) -> list[tuple[Linear, float]] | None:
    """The actuators that can carry out a command without gains, each with its control; or None."""
    position, velocity, effort = target[:3]
    wanted = []
    if not isnan(position):
        wanted.append((own.position, (position, 0.0, 0.0)))
    if not isnan(velocity):
        wanted.append((own.velocity, (0.0, velocity, 0.0)))
    if not isnan(effort):
        wanted.append((own.motor, (0.0, 0.0, effort)))
    controls = [(actuator, actuator.control(*part)) for actuator, part in wanted if actuator]
    if len(controls) == len(wanted):
        return controls
    if own.position and not isnan(position):  # The rest becomes an offset to the servo's target.
        return [(own.position, own.position.control(position, _or(velocity), _or(effort)))]
    return None


def by_actuators(own: JointActuators, target: JointTarget) -> Plan | None:
    """For a command without gains."""
    if not own.every or not (controls := _own_controls(own, target)):
        return None
    used = [linear.actuator for linear, _ in controls]
    muted = [actuator for actuator in own.every if actuator not in used]
    values = [(linear.ctrl, value) for linear, value in controls]
    return Plan(target, values, muted, None, target.max_effort)


def by_motor(joint: int, ctrl: int, target: JointTarget) -> Plan | None:
    """For a command without gains. The motor finds the force that a position or a velocity takes,
    so an effort beside one of those is part of it already."""
    position, velocity = target[:2]
    if not isnan(position):
        law = Law(joint, Mode.POSITION, 0.0, velocity) if _or(velocity) else None
        return Plan(target, [(ctrl, position)], [], law, target.max_effort)
    if not isnan(velocity):
        return Plan(target, [], [], Law(joint, Mode.SPEED, 0.0, velocity), target.max_effort)
    return None


def force_law(
    joint: int,
    own: JointActuators,
    target: JointTarget,
    default_gains: tuple[float, float] | None,
    timestep: float,
    reach: Sequence[Reach],
) -> Law:
    position, velocity, effort, kp, kd, cap = target
    default_kp, default_kd = default_gains or (nan, nan)
    kp = 0.0 if isnan(position) else _or(kp, default_kp)
    kd = _or(kd, 0.0 if isnan(position) and isnan(velocity) else default_kd)
    frequency = _DEFAULT_BANDWIDTH / timestep
    return Law(
        joint=joint,
        mode=Mode.FORCE,
        position=_or(position),
        velocity=_or(velocity),
        effort=_or(effort),
        kp=_or(kp, frequency**2),
        kd=_or(kd, 2 * frequency),
        kp_by_inertia=isnan(kp),
        kd_by_inertia=isnan(kd),
        low=own.low,
        high=own.high,
        cap=_or(cap, math.inf),
        reach=reach,
    )
