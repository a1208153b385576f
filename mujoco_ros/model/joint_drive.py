"""How a joint is driven, as far as a MuJoCo model cannot say it."""

import math
from dataclasses import dataclass

import mujoco

TENDON_SUFFIX = "_motor"
# A motor's actuator only holds its target. With this gain it is a position servo, without force.
_TOKEN_GAIN = 1e-12


@dataclass(frozen=True)
class JointDrive:
    """What the stepper is told of one hinge or slide joint."""

    has_motor: bool = False
    speed: float = math.inf  # The limit, in rad/s or m/s.
    delay: float = 0.0  # Seconds before a command acts.
    interpolate: float = 0.0  # Seconds over which a new command is approached.


def set_effort_limit(joint: mujoco.MjsJoint, effort: float) -> None:
    joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_AUTO
    joint.actfrcrange = (-effort, effort) if effort < math.inf else (0, 0)


def add_position_servo(
    spec: mujoco.MjSpec, joint: mujoco.MjsJoint, kp: float, kv: float
) -> mujoco.MjsActuator:
    """With the joint's name, range and effort limit."""
    servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.biastype = mujoco.mjtBias.mjBIAS_AFFINE
    servo.forcerange = joint.actfrcrange
    servo.gainprm[0] = kp
    servo.biasprm[:3] = (0, -kp, -kv)
    if joint.range[0] < joint.range[1]:
        servo.inheritrange = 1
    return servo


def add_motor(spec: mujoco.MjSpec, joint: mujoco.MjsJoint) -> None:
    """An actuator for its target, and a tendon whose friction the stepper turns into the motor."""
    add_position_servo(spec, joint, _TOKEN_GAIN, 0.0)
    spec.add_tendon(name=joint.name + TENDON_SUFFIX).wrap_joint(joint.name, 1.0)
