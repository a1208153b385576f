"""Joint commands whose values change at every tick of a controller, without Python's help."""

from collections.abc import Callable, Sequence
from math import isnan, nan

from mujoco_ros.world.joint_plans import Plan, Stream
from mujoco_ros.world.joint_target import JointTarget


def with_stream(
    plan_for: Callable[[JointTarget], Plan], joint: int, command: Sequence[float], speed: float
) -> Plan:
    """A plan for all commands with the same parts: position, velocity and effort, or NaN.

    Controls are linear in those, so the plan for one unit of each gives their factors.
    """
    zeros = [nan if isnan(value) else 0.0 for value in command]
    zero = JointTarget(*zeros)
    offsets = plan_for(zero).controls
    units = [
        plan_for(zero._replace(position=zero.position + 1)),
        plan_for(zero._replace(velocity=zero.velocity + 1)),
        plan_for(zero._replace(effort=zero.effort + 1)),
    ]
    controls = [
        (address, offset, [dict(unit.controls)[address] - offset for unit in units])
        for address, offset in offsets
    ]
    parts = sum(1 << part for part, value in enumerate(command) if not isnan(value))
    # A motor has no law for a velocity of zero, but needs one for the velocities to come.
    plan = plan_for(JointTarget(*(value + 1 for value in zeros)))
    return plan._replace(stream=Stream(joint, parts, speed, controls))


def after(plan: Plan, command: Sequence[float]) -> Plan:
    """The plan of a stream, with the values that the stepper has last followed."""
    position, velocity, effort = (0.0 if isnan(value) else value for value in command)
    law = plan.law and plan.law._replace(position=position, velocity=velocity, effort=effort)
    return plan._replace(target=JointTarget(*command), law=law)
