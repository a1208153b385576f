"""Holds the joint and actuator commands of one world, and hands them to the stepper."""

import contextlib
import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import isnan, nan
from typing import NamedTuple

import mujoco

from mujoco_ros import limits
from mujoco_ros.errors import RequestError
from mujoco_ros.model.joint_drive import JointDrive
from mujoco_ros.model.names import Names
from mujoco_ros.native import stepper
from mujoco_ros.world import actuators, joint_plans, ramps, reach, streams
from mujoco_ros.world.actuators import JointActuators
from mujoco_ros.world.joint_plans import Mode, Plan, Positioner
from mujoco_ros.world.joint_target import JointTarget, check_target
from mujoco_ros.world.motors import Motor, find_motors
from mujoco_ros.world.ramps import Ramp, Setpoint

JointPlans = dict[str, Plan]
_AT_ONCE = contextlib.nullcontext()
_LARGEST = mujoco.mjMAXVAL
_NOTHING_MORE = JointTarget()[1:]  # NaN equals only itself, so another NaN takes the long way.
_FORCES_STAGE = 3  # The native kForces.


class ActuatorPlan(NamedTuple):
    """An actuator command that has been checked."""

    ids: list[int]
    addresses: list[int]
    ctrl: Sequence[float]


class Drive:
    """The commands of one world. A command is first planned, which checks all of it and changes
    nothing, and then applied.

    With `within_reach`, a law gives no force that the joint's own servos could not.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        names: Names,
        native: stepper.Stepper,
        drives: Mapping[str, JointDrive],
        within_reach: bool,
    ) -> None:
        self._model = model
        self._data = data
        self._names = names
        self._native = native
        self._drives = {name: drive for name, drive in drives.items() if name in names.ids("joint")}
        self._gradual = [name for name, drive in self._drives.items() if ramps.is_gradual(drive)]
        self._within_reach = within_reach
        self._ctrl = data.ctrl
        self._actuators: dict[int, JointActuators] = {}
        self._positioners: dict[str, Positioner] = {}
        self._plans: JointPlans = {}
        self._gains: dict[str, tuple[float, float]] = {}  # In place of the default kp and kd.
        self.ramps: dict[str, Ramp] = {}
        self.motors: dict[int, Motor] = {}  # By joint.
        self.has_delays = False
        self._has_streams = False
        self.hold({})

    @property
    def held(self) -> dict[str, JointTarget]:
        self._catch_up()
        return {name: plan.target for name, plan in self._plans.items()}

    def plan_joints(self, targets: Mapping[str, JointTarget]) -> JointPlans:
        plans = {}
        for name, target in targets.items():
            is_position = target[1:] == _NOTHING_MORE and abs(target[0]) <= _LARGEST
            if is_position and (positioner := self._positioners.get(name)):
                plans[name] = positioner.plan(target)
                continue
            joint = self._names.find_scalar_joint(name)
            check_target(name, target)
            if not all(map(isnan, target[:5])):
                plan = plans[name] = self._plan(name, joint, target)
                if is_position and plan.law is None and (servo := self._own(joint).position):
                    self._positioners[name] = Positioner(servo, joint in self.motors, plan.muted)
        return plans

    def standstill(self, name: str) -> JointTarget:
        """A motor holds at a velocity of zero. A wheel or a joint that has only a velocity servo is
        left to that too, as a position would pull it back to where it began to brake."""
        joint, model = self._names.find_scalar_joint(name), self._model
        own = self._own(joint)
        root = model.body_rootid[model.jnt_bodyid[joint]]
        is_on_a_vehicle = model.body_dofnum[root] > 1
        is_wheel = is_on_a_vehicle and not model.jnt_limited[joint]
        if joint in self.motors or is_wheel or (own.velocity and not own.position):
            return JointTarget(velocity=0.0)
        return JointTarget(float(self._data.qpos[model.jnt_qposadr[joint]]))

    def beyond_actuators(self, plans: JointPlans) -> list[str]:
        """The joints on which these plans would put a force that no actuator could."""
        return [
            name
            for name, plan in plans.items()
            if not self._is_actuators_work(self._names.find("joint", name), plan)
        ]

    def stream(self, name: str, plan: Plan) -> bool:
        """Applies a plan without gains so that the stepper itself can follow further commands with
        the same parts. False, and nothing is done, for a joint with a delay or a ramp."""
        if name in self._gradual or self.delay_of(name, plan):
            return False
        joint, command = self._names.find("joint", name), plan.target[:3]
        speed = self._drives[name].speed if name in self._drives else math.inf
        plan = streams.with_stream(partial(self._plan_as_given, name, joint), joint, command, speed)
        self._has_streams = True
        self.apply_joints({name: plan})
        return self._native.follow(joint, command)

    def follow(self, targets: Mapping[str, JointTarget]) -> dict[str, JointTarget]:
        """Gives streams new values. Returns the targets, all without gains, that have none."""
        ids, follow = self._names.ids("joint"), self._native.follow
        return {
            name: target for name, target in targets.items() if not follow(ids[name], target[:3])
        }

    def apply_joints(self, plans: JointPlans) -> None:
        self._catch_up()
        held, ctrl = self._plans, self._ctrl
        needs_upload = bool(self._gradual)
        with self._gradually():
            for name, plan in plans.items():
                for address, value in plan.controls:
                    ctrl[address] = value
                needs_upload = needs_upload or name not in held or held[name][2:] != plan[2:]
            held.update(plans)
        if needs_upload:
            self._upload()
        else:  # They differ in their targets and controls alone.
            self._native.invalidate()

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
        return ActuatorPlan(ids, addresses, ctrl)

    def apply_actuators(self, plan: ActuatorPlan) -> None:
        ids = set(plan.ids)
        self._catch_up()
        with self._gradually():
            self._ctrl[plan.addresses] = plan.ctrl
            for name in list(self._plans):  # The later command wins.
                if not ids.isdisjoint(self._own_by_name(name).every):
                    del self._plans[name]
        self._upload()

    def speed_limit(self, joint: str) -> float:
        return self._drives[joint].speed if joint in self._drives else math.inf

    def delay_of(self, joint: str, plan: Plan | None = None) -> float:
        """Seconds. MuJoCo delays an actuator's control itself, but a law goes round that."""
        delay = self._drives[joint].delay if joint in self._drives else 0.0
        if plan is not None and plan.law is not None and plan.muted:
            delay += float(self._model.actuator_delay[plan.muted].max())
        return delay

    def parts_of(self, plan: ActuatorPlan) -> Iterator[tuple[str, str, tuple[float, ...]]]:
        """For each actuator: the delayed joint that it drives, if any; its name; its controls."""
        delayed = [name for name, drive in self._drives.items() if drive.delay]
        joints = {actuator: name for name in delayed for actuator in self._own_by_name(name).every}
        values = iter(plan.ctrl)
        for actuator in plan.ids:
            ctrl = tuple(float(next(values)) for _ in range(self._model.actuator_ctrlnum[actuator]))
            yield joints.get(actuator, ""), self._names.name("actuator", actuator), ctrl

    def hold(self, targets: Mapping[str, JointTarget]) -> None:
        """Replaces all held commands, leaving ctrl alone. Also takes up changes to the model."""
        self._actuators.clear()
        self._positioners.clear()
        self.motors = find_motors(self._model, self._names, self._drives)
        self._native.set_motors(list(self.motors.values()))
        delayed = any(drive.delay for drive in self._drives.values())
        self.has_delays = delayed or bool(self._model.actuator_delay.any())
        joints = self._names.ids("joint")
        self._has_streams = False
        self._plans = {
            name: self._plan(name, joints[name], target)
            for name, target in targets.items()
            if name in joints
        }
        self._upload()

    def restore(self, targets: Mapping[str, JointTarget], under_way: Mapping[str, Ramp]) -> None:
        self.ramps = {name: under_way[name] for name in self._gradual if name in under_way}
        self.hold(targets)

    def release(self, joints: Container[int]) -> None:
        """These joints go by their actuators' controls again, from this moment."""
        self._catch_up()
        ids = self._names.ids("joint")
        self._plans = {name: plan for name, plan in self._plans.items() if ids[name] not in joints}
        self.ramps = {name: ramp for name, ramp in self.ramps.items() if ids[name] not in joints}
        self._upload()

    def set_default_gains(self, joint: str, kp: float, kd: float) -> None:
        self._gains[joint] = (kp, kd)
        self.hold(self.held)

    def take_over(self, other: "Drive") -> None:
        """Continues the commands of another world, for the joints that this one has too."""
        self._gains = dict(other._gains)
        self.restore(other.held, other.ramps)

    def _catch_up(self) -> None:
        """Takes note of the commands that the stepper has followed by itself."""
        if self._has_streams:
            for joint, command in self._native.take_followed():
                name = self._names.name("joint", joint)
                self._plans[name] = streams.after(self._plans[name], command)

    def _own(self, joint: int) -> JointActuators:
        if joint not in self._actuators:
            self._actuators[joint] = actuators.joint_actuators(self._model, joint)
        return self._actuators[joint]

    def _own_by_name(self, name: str) -> JointActuators:
        return self._own(self._names.find("joint", name))

    def _is_actuators_work(self, joint: int, plan: Plan) -> bool:
        if joint in self.motors or plan.law is None:
            return True
        return bool(plan.law.reach)

    def _weakens_a_servo(self, joint: int, plan: Plan) -> bool:
        """Switching an actuator off, or capping it, may be more than its control could do."""
        weakened = plan.muted if isnan(plan.cap) else self._own(joint).every
        return not reach.can_go_limp(self._model, joint, weakened)

    def _plan(self, name: str, joint: int, target: JointTarget) -> Plan:
        if name in self._drives and abs(target.velocity) > (speed := self._drives[name].speed):
            target = target._replace(velocity=math.copysign(speed, target.velocity))
        return self._plan_as_given(name, joint, target)

    def _plan_as_given(self, name: str, joint: int, target: JointTarget) -> Plan:
        own, has_motor = self._own(joint), joint in self.motors
        if isnan(target.kp) and isnan(target.kd):
            if has_motor and own.position:
                plan = joint_plans.by_motor(joint, own.position.ctrl, target)
            else:
                plan = joint_plans.by_actuators(own, target)
            if plan and (
                has_motor or not self._within_reach or not self._weakens_a_servo(joint, plan)
            ):
                return plan
        parts = (
            reach.reach_of(self._model, joint, own) if self._within_reach and not has_motor else []
        )
        gains, timestep = self._gains.get(name), self._model.opt.timestep
        law = joint_plans.force_law(joint, own, target, gains, timestep, parts)
        return Plan(target, [], [] if has_motor else own.every, law, nan)

    def _setpoint(self, name: str) -> Setpoint:
        plan, own = self._plans.get(name), self._own_by_name(name)
        law, muted = (plan.law, plan.muted) if plan else (None, [])
        if law is not None and law.mode != Mode.POSITION:
            return Setpoint(law.position if law.kp else nan, law.velocity, law.effort)
        values = [nan, law.velocity if law else 0.0, 0.0]
        for part, linear, per_unit in own.controls_per_unit():
            if linear.actuator not in muted:
                values[part] = float(self._ctrl[linear.ctrl]) / per_unit
        return Setpoint(*values)

    def _gives_force(self, name: str) -> bool:
        """Whether the joint has a motor that is told a force, in place of finding it."""
        law = self._plans[name].law if name in self._plans else None
        return self._drives[name].has_motor and law is not None and law.mode == Mode.FORCE

    def _motor_force(self, name: str) -> float:
        """Under the commands that the stepper has."""
        self._native.invalidate()
        self._native.refresh(_FORCES_STAGE)
        return float(self._data.joint(name).qfrc_actuator[0])

    def _gradually(self) -> contextlib.AbstractContextManager[None]:
        return self._starting_ramps() if self._gradual else _AT_ONCE

    @contextlib.contextmanager
    def _starting_ramps(self) -> Iterator[None]:
        before = {name: self._setpoint(name) for name in self._gradual}
        forced = set(filter(self._gives_force, self._gradual))
        yield
        for name, old in before.items():
            if name not in forced and self._gives_force(name):
                old = old._replace(effort=self._motor_force(name))
            position = float(self._data.joint(name).qpos[0])
            earlier, new = self.ramps.pop(name, None), self._setpoint(name)
            ramp = ramps.next_ramp(self._drives[name], earlier, old, new, position, self._data.time)
            if ramp is not None:
                self.ramps[name] = ramp

    def _control_offsets(self) -> Iterable[tuple[int, int, float]]:
        for index, (name, ramp) in enumerate(self.ramps.items()):
            for part, linear, per_unit in self._own_by_name(name).controls_per_unit():
                yield index, linear.ctrl, ramp[2:][part] * per_unit

    def _upload(self) -> None:
        plans, joints = self._plans, self._names.ids("joint")
        self._native.set_drive(
            [plan.law for plan in plans.values() if plan.law],
            list({actuator for plan in plans.values() for actuator in plan.muted}),
            [(joints[name], plan.cap) for name, plan in plans.items() if not isnan(plan.cap)],
        )
        if self._has_streams:
            self._native.set_streams([plan.stream for plan in plans.values() if plan.stream])
        if self._gradual:
            under_way = [(joints[name], *ramp) for name, ramp in self.ramps.items()]
            self._native.set_ramps(under_way, list(self._control_offsets()))
