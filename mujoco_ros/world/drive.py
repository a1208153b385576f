"""Joint and actuator commands, and how each is carried out."""

import math
from collections.abc import Callable, Mapping, Sequence
from math import isnan, nan
from typing import Any, NamedTuple

import mujoco

from mujoco_ros import limits
from mujoco_ros.errors import RequestError
from mujoco_ros.model.names import Names
from mujoco_ros.native import stepper
from mujoco_ros.world.actuators import JointActuators, Linear, joint_actuators

# The default gains are critically damped at this many radians a step. The law is integrated
# explicitly, which is stable up to about 0.8 for one joint; coupled joints need the margin.
_DEFAULT_BANDWIDTH = 0.15
_LARGEST = mujoco.mjMAXVAL
_SMALLEST = (-_LARGEST, -_LARGEST, -_LARGEST, 0.0, 0.0, 0.0)  # By field of a JointTarget.


class JointTarget(NamedTuple):
    """A command for one hinge or slide joint, in SI units. NaN means "not commanded"."""

    position: float = nan
    velocity: float = nan
    effort: float = nan
    kp: float = nan
    kd: float = nan
    max_effort: float = nan  # Lowers the joint's effort limit.

    @classmethod
    def from_arrays(
        cls, names: Sequence[str], **arrays: Sequence[float]
    ) -> dict[str, "JointTarget"]:
        """From parallel arrays as ROS messages have them: each empty, or as long as `names`."""
        limits.check_size("number of joints", len(names))
        for field, values in arrays.items():
            if len(values) not in (0, len(names)):
                raise RequestError(f"{field} has {len(values)} values for {len(names)} joint names")
        if not names:
            return {}
        unset = [nan] * len(names)
        columns = [arrays[at] if len(arrays.get(at, ())) else unset for at in cls._fields]
        targets = dict(zip(names, map(cls._make, zip(*columns, strict=True)), strict=True))
        if len(targets) < len(names):
            twice = next(name for name in targets if list(names).count(name) > 1)
            raise RequestError(f"joint '{twice}' is named twice")
        return targets

    @classmethod
    def from_message(cls, command: Any) -> dict[str, "JointTarget"]:
        """From a mujoco_ros_msgs/JointCommand."""
        return cls.from_arrays(command.name, **{at: getattr(command, at) for at in cls._fields[:5]})


class _Plan(NamedTuple):
    controls: list[tuple[int, float]]
    muted: list[int]
    law: tuple[float, ...] | None
    cap: float


def _or(value: float, default: float = 0.0) -> float:
    return default if isnan(value) else value


def _check(name: str, target: JointTarget) -> None:
    for index, value in enumerate(target):
        if value > _LARGEST or value < _SMALLEST[index]:
            huge = abs(value) > _LARGEST
            rule = f"be finite and below 1e10, not {value}" if huge else "not be negative"
            raise RequestError(f"joint '{name}': {target._fields[index]} must {rule}")


def _own_controls(own: JointActuators, target: JointTarget) -> list[tuple[Linear, float]] | None:
    """The actuators that can carry out a command without gains, or None."""
    position, velocity, effort = target[:3]
    kinds = ((own.position, position), (own.velocity, velocity), (own.motor, effort))
    wanted = [(kind, at) for kind, (at, value) in enumerate(kinds) if not isnan(value)]
    if all(at for _, at in wanted):
        parts = [(position, 0.0, 0.0), (0.0, velocity, 0.0), (0.0, 0.0, effort)]
        return [(at, at.control(*parts[kind])) for kind, at in wanted if at]
    if own.position and not isnan(position):  # The rest becomes an offset to the servo's target.
        return [(own.position, own.position.control(position, _or(velocity), _or(effort)))]
    return None


class Drive:
    """Holds the commands of one world. The `prepare` methods check a whole command and return
    the function that applies it, so that several can be checked before any is applied."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, names: Names, native: stepper.Stepper
    ) -> None:
        self._model, self._names, self._native = model, names, native
        self._ctrl, self._options = data.ctrl, model.opt
        self._actuators: dict[int, JointActuators] = {}
        self._plans: dict[str, _Plan] = {}
        self.held: dict[str, JointTarget] = {}
        self.gains: dict[str, tuple[float, float]] = {}  # In place of the default kp and kd.

    def prepare_joints(self, targets: Mapping[str, JointTarget]) -> Callable[[], None]:
        plans = {}
        for name, target in targets.items():
            joint = self._names.find_scalar_joint(name)
            _check(name, target)
            if not all(map(isnan, target[:5])):
                plans[name] = self._plan(name, joint, target)

        def apply() -> None:
            for name, plan in plans.items():
                self.held[name] = targets[name]
                for address, value in plan.controls:
                    self._ctrl[address] = value
            self._plans.update(plans)
            self._upload()

        return apply

    def prepare_actuators(self, names: Sequence[str], ctrl: Sequence[float]) -> Callable[[], None]:
        """An actuator with several inputs takes that many values."""
        limits.check_size("number of actuators", len(names))
        ids = [self._names.find("actuator", name) for name in names]
        starts, counts = self._model.actuator_ctrladr, self._model.actuator_ctrlnum
        addresses = [at for i in ids for at in range(starts[i], starts[i] + counts[i])]
        if len(ctrl) != len(addresses):
            raise RequestError(f"ctrl has {len(ctrl)} values for {len(addresses)} actuator inputs")
        if not all(abs(value) <= _LARGEST for value in ctrl):
            raise RequestError("ctrl must be finite and below 1e10")

        def apply() -> None:
            self._ctrl[addresses] = ctrl
            for name in list(self.held):  # The later command wins.
                if set(ids) & set(self._own(self._names.find("joint", name)).every):
                    del self.held[name], self._plans[name]
            self._upload()

        return apply

    def hold(self, targets: Mapping[str, JointTarget]) -> None:
        """Replaces all held commands, leaving ctrl alone. Also takes up changes to the model."""
        self._actuators.clear()
        joints = self._names.ids("joint")
        self.held = {name: target for name, target in targets.items() if name in joints}
        self._plans = {name: self._plan(name, joints[name], at) for name, at in self.held.items()}
        self._upload()

    def _own(self, joint: int) -> JointActuators:
        if joint not in self._actuators:
            self._actuators[joint] = joint_actuators(self._model, joint)
        return self._actuators[joint]

    def _default_gains(self, name: str) -> tuple[float, float]:
        """Negative ones are for each unit of inertia, which native code measures at every step."""
        frequency = _DEFAULT_BANDWIDTH / self._options.timestep
        kp, kd = self.gains.get(name, (nan, nan))
        return _or(kp, -(frequency**2)), _or(kd, -2 * frequency)

    def _plan(self, name: str, joint: int, target: JointTarget) -> _Plan:
        own = self._own(joint)
        position, velocity, effort, kp, kd, cap = target
        if own.every and isnan(kp) and isnan(kd) and (controls := _own_controls(own, target)):
            used = [at.actuator for at, _ in controls]
            muted = [actuator for actuator in own.every if actuator not in used]
            return _Plan([(at.ctrl, value) for at, value in controls], muted, None, cap)
        if isnan(kp) or isnan(kd):
            default_kp, default_kd = self._default_gains(name)
            kp = _or(kp, default_kp)
            kd = _or(kd, 0.0 if isnan(position) and isnan(velocity) else default_kd)
        cap = _or(cap, math.inf)
        gains = (0.0 if isnan(position) else kp, kd)
        bounds = (max(own.low, -cap), min(own.high, cap))
        law = (joint, _or(position), _or(velocity), _or(effort), *gains, *bounds)
        return _Plan([], own.every, law, nan)

    def _upload(self) -> None:
        plans, joints = self._plans, self._names.ids("joint")
        self._native.set_drive(
            [plan.law for plan in plans.values() if plan.law],
            list({actuator for plan in plans.values() for actuator in plan.muted}),
            [(joints[name], plan.cap) for name, plan in plans.items() if not isnan(plan.cap)],
        )
