"""Joint and actuator commands, and how each is carried out."""

import math
from collections.abc import Mapping, Sequence
from math import isnan, nan
from typing import NamedTuple

import mujoco

from mujoco_ros import limits
from mujoco_ros.errors import RequestError
from mujoco_ros.model.names import Names
from mujoco_ros.native import stepper
from mujoco_ros.world import actuators
from mujoco_ros.world.actuators import JointActuators, Linear, Reach
from mujoco_ros.world.joint_target import JointTarget, check_target

# The default gains are critically damped at this many radians a step. The law is integrated
# explicitly, which is stable up to about 0.8 for one joint; coupled joints need the margin.
_DEFAULT_BANDWIDTH = 0.15
_ANY_FORCE = Reach()


class _Law(NamedTuple):
    """The native JointLaw, which drive.h explains."""

    joint: int
    position: float
    velocity: float
    effort: float
    kp: float
    kd: float
    kp_by_inertia: bool
    kd_by_inertia: bool
    low: float
    high: float
    reach: Reach


class _Plan(NamedTuple):
    """How one joint's command is carried out: by its actuators' controls, or else by a law."""

    target: JointTarget
    controls: list[tuple[int, float]]
    muted: list[int]
    law: _Law | None
    cap: float


JointPlans = dict[str, _Plan]


class ActuatorPlan(NamedTuple):
    """An actuator command that has been checked."""

    ids: set[int]
    addresses: list[int]
    ctrl: Sequence[float]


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


class Drive:
    """Holds the commands of one world. A command is first planned, which checks all of it and
    changes nothing, and then applied.

    With `within_reach`, a law gives no force that the joint's own servos could not.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        names: Names,
        native: stepper.Stepper,
        within_reach: bool,
    ) -> None:
        self._model = model
        self._names = names
        self._native = native
        self._within_reach = within_reach
        self._ctrl = data.ctrl
        self._options = model.opt
        self._actuators: dict[int, JointActuators] = {}
        self._plans: JointPlans = {}
        self._gains: dict[str, tuple[float, float]] = {}  # In place of the default kp and kd.

    @property
    def held(self) -> dict[str, JointTarget]:
        return {name: plan.target for name, plan in self._plans.items()}

    def plan_joints(self, targets: Mapping[str, JointTarget]) -> JointPlans:
        plans = {}
        for name, target in targets.items():
            joint = self._names.find_scalar_joint(name)
            check_target(name, target)
            if not all(map(isnan, target[:5])):
                plans[name] = self._plan(name, joint, target)
        return plans

    def beyond_actuators(self, plans: JointPlans) -> list[str]:
        """The joints on which these plans would put a force that no actuator could."""
        return [
            name
            for name, plan in plans.items()
            if not self._is_actuators_work(self._names.find("joint", name), plan)
        ]

    def apply_joints(self, plans: JointPlans) -> None:
        for plan in plans.values():
            for address, value in plan.controls:
                self._ctrl[address] = value
        self._plans.update(plans)
        self._upload()

    def plan_actuators(self, names: Sequence[str], ctrl: Sequence[float]) -> ActuatorPlan:
        """An actuator with several inputs takes that many values."""
        limits.check_size("number of actuators", len(names))
        ids = [self._names.find("actuator", name) for name in names]
        starts, counts = self._model.actuator_ctrladr, self._model.actuator_ctrlnum
        addresses = [starts[index] + offset for index in ids for offset in range(counts[index])]
        if len(ctrl) != len(addresses):
            raise RequestError(f"ctrl has {len(ctrl)} values for {len(addresses)} actuator inputs")
        if not all(abs(value) <= mujoco.mjMAXVAL for value in ctrl):
            raise RequestError("ctrl must be finite and below 1e10")
        return ActuatorPlan(set(ids), addresses, ctrl)

    def apply_actuators(self, plan: ActuatorPlan) -> None:
        self._ctrl[plan.addresses] = plan.ctrl
        for name in list(self._plans):  # The later command wins.
            if plan.ids.intersection(self._own(self._names.find("joint", name)).every):
                del self._plans[name]
        self._upload()

    def hold(self, targets: Mapping[str, JointTarget]) -> None:
        """Replaces all held commands, leaving ctrl alone. Also takes up changes to the model."""
        self._actuators.clear()
        joints = self._names.ids("joint")
        self._plans = {
            name: self._plan(name, joints[name], target)
            for name, target in targets.items()
            if name in joints
        }
        self._upload()

    def set_default_gains(self, joint: str, kp: float, kd: float) -> None:
        self._gains[joint] = (kp, kd)
        self.hold(self.held)

    def take_over(self, other: "Drive") -> None:
        """Continues the commands of another world, for the joints that this one has too."""
        self._gains = dict(other._gains)
        self.hold(other.held)

    def _own(self, joint: int) -> JointActuators:
        if joint not in self._actuators:
            self._actuators[joint] = actuators.joint_actuators(self._model, joint)
        return self._actuators[joint]

    def _is_actuators_work(self, joint: int, plan: _Plan) -> bool:
        if plan.law is None and not plan.muted:
            return True
        return actuators.acts_like_a_motor(self._model, joint, self._own(joint))

    def _plan(self, name: str, joint: int, target: JointTarget) -> _Plan:
        own = self._own(joint)
        without_gains = isnan(target.kp) and isnan(target.kd)
        if own.every and without_gains and (controls := _own_controls(own, target)):
            used = [linear.actuator for linear, _ in controls]
            muted = [actuator for actuator in own.every if actuator not in used]
            values = [(linear.ctrl, value) for linear, value in controls]
            return _Plan(target, values, muted, None, target.max_effort)
        return _Plan(target, [], own.every, self._law(name, joint, target), nan)

    def _law(self, name: str, joint: int, target: JointTarget) -> _Law:
        own = self._own(joint)
        position, velocity, effort, kp, kd, cap = target
        default_kp, default_kd = self._gains.get(name, (nan, nan))
        kp = 0.0 if isnan(position) else _or(kp, default_kp)
        kd = _or(kd, 0.0 if isnan(position) and isnan(velocity) else default_kd)
        frequency = _DEFAULT_BANDWIDTH / self._options.timestep
        cap = _or(cap, math.inf)
        reach = actuators.direct_reach(self._model, joint, own) if self._within_reach else None
        return _Law(
            joint=joint,
            position=_or(position),
            velocity=_or(velocity),
            effort=_or(effort),
            kp=_or(kp, frequency**2),
            kd=_or(kd, 2 * frequency),
            kp_by_inertia=isnan(kp),
            kd_by_inertia=isnan(kd),
            low=max(own.low, -cap),
            high=min(own.high, cap),
            reach=reach or _ANY_FORCE,
        )

    def _upload(self) -> None:
        plans, joints = self._plans, self._names.ids("joint")
        self._native.set_drive(
            [plan.law for plan in plans.values() if plan.law],
            list({actuator for plan in plans.values() for actuator in plan.muted}),
            [(joints[name], plan.cap) for name, plan in plans.items() if not isnan(plan.cap)],
        )
