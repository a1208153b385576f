"""The plugin itself."""

from collections.abc import Callable, Mapping
from functools import partial
from math import isnan
from typing import Any

import mujoco

from mujoco_ros import Access, AccessError, JointTarget, RequestError, messages
from mujoco_ros_plugins.joint_control.interfaces import Interfaces, Values, read_declared
from mujoco_ros_plugins.joint_control.lockstep import Lockstep
from mujoco_ros_plugins.joint_control.manager import Manager
from mujoco_ros_plugins.joint_control.rates import Rates, Traffic
from mujoco_ros_plugins.joint_control.repeats import Repeats
from mujoco_ros_plugins.joint_control.settings import JointControlSettings
from mujoco_ros_plugins.joint_state_topic import FIELDS, JointStateTopic, choose_joints
from mujoco_ros_plugins.rebinding import RebindingPlugin

_JOINT_COMMAND = "~/joint_command"
_ACTUATOR_COMMAND = "~/actuator_command"
_WALL_TIME_SECONDS = 10**9  # A later stamp is from the wall clock.
_STOP = {"velocity": 0.0}


class JointControl(RebindingPlugin):
    """Takes joint and actuator commands from topics."""

    Config = JointControlSettings
    config: JointControlSettings

    def __init__(self) -> None:
        self._loaded = False
        self._declared = read_declared(self.context)
        self._manager = Manager(self.context)
        self._traffic = Traffic(self.context.logger)
        self._lockstep: Lockstep | None = None
        self._repeats = Repeats()
        self._driven: set[str] = set()  # The joints that ros2_control's hardware has commanded.
        self._stops: dict[str, JointTarget] = {}  # What holds those that were told to stand still.
        self._has_told_of_repeats = False

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        context = self.context
        self._joints = choose_joints(context, config.joints)
        self._interfaces = Interfaces(context, config, self._declared)
        config.apply_gains(context)
        for kind, topic, callback in (
            ("mujoco_ros_msgs/msg/JointCommand", _JOINT_COMMAND, self._on_joints),
            ("mujoco_ros_msgs/msg/ActuatorCommand", _ACTUATOR_COMMAND, self._on_actuators),
            ("sensor_msgs/msg/JointState", config.joint_commands_topic, self._on_hardware),
        ):
            context.ros.subscription(kind, config.resolve(topic), callback, access=Access.OPEN)
        self._model = model
        self._states = self._state_topic(model, data)
        self._schedule_states()
        if not self._loaded:
            self._loaded = True
            self.on_reset(model, data)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._restart()
        here = {
            name: JointTarget(data.joint(joint).qpos.item()) for name, joint in self._joints.items()
        }
        for joint in sorted(self._driven & here.keys()):
            is_placed = self._repeats.uses_position(joint)
            self._keep(joint, here[joint] if is_placed else self.context.standstill(joint))
        if self.config.hold_initial_pose:
            self.context.command_joints(here)

    def save_state(self) -> Any:
        """The positions at which joints are held for a velocity of zero."""
        stops = self._stops.items()
        return {joint: stop.position for joint, stop in stops if not isnan(stop.position)} or None

    def restore_state(self, state: Any) -> None:
        self._restart()
        self._stops = {joint: JointTarget(position) for joint, position in (state or {}).items()}

    def close(self) -> None:
        self._manager.close()
        self._end_lockstep()

    def _state_topic(self, model: mujoco.MjModel, data: mujoco.MjData) -> JointStateTopic:
        """The hardware throws on a value for an interface that it lacks, but skips NaN."""
        config, joints, has_state = self.config, self._joints, self._interfaces.has_state
        fields = [field for field in FIELDS if any(has_state(joint, field) for joint in joints)]
        topic = config.resolve(config.joint_states_topic)
        states = JointStateTopic(self.context, model, data, topic, joints, fields, config.clamp)
        for field in fields:
            for joint in joints:
                if not has_state(joint, field):
                    states.leave_blank(joint, field)
        return states

    def _schedule_states(self) -> None:
        config, context, states = self.config, self.context, self._states
        if config.lockstep:
            self._lockstep = self._lockstep or Lockstep(context, self._manager)
            self._lockstep.bind(config, self._model, states)
        else:
            self._end_lockstep()
            context.every(
                config.rate, states.publish, needs=states.needs, publishes=[states.publisher]
            )

    def _end_lockstep(self) -> None:
        if self._lockstep is not None:
            self._lockstep.close()
            self._lockstep = None

    def _restart(self) -> None:
        self._repeats.outdate(self._states.last_sent())
        self._stops.clear()
        if self._lockstep is not None:
            self._lockstep.restart()

    def _keep(self, joint: str, target: JointTarget) -> None:
        """In place of the hardware's commands, which are for the episode that has ended."""
        try:
            self.context.command_joints({joint: target}, gated=True)
        except AccessError as refusal:
            self.context.logger.warning("joint '%s' is not held after a reset: %s", joint, refusal)

    def _on_joints(self, message: Any) -> None:
        self._take(_JOINT_COMMAND, 0, partial(self._apply_joints, message))

    def _on_actuators(self, message: Any) -> None:
        self._take(_ACTUATOR_COMMAND, 0, partial(self._apply_actuators, message))

    def _on_hardware(self, message: Any) -> None:
        config, context, manager = self.config, self.context, self._manager
        timestep = self._model.opt.timestep
        manager.rates = Rates(config.rate, context.clock_rate, timestep, config.lockstep)
        manager.look_behind(config.resolve(config.joint_commands_topic))
        if not manager.is_found:
            self._traffic.note_command(context.time_ns, manager.rates)
        stamp = messages.nanoseconds(message.header.stamp)
        self._take(config.joint_commands_topic, stamp, partial(self._apply_hardware, message))

    def _take(self, topic: str, stamp: int, apply: Callable[[], None]) -> None:
        if self._lockstep is None:
            apply()
        else:
            self._lockstep.take(topic, stamp, apply)

    def _apply_joints(self, message: Any) -> None:
        self._command(JointTarget.from_message(message))
        for joint in message.name:
            self._stops.pop(joint, None)

    def _apply_actuators(self, message: Any) -> None:
        self.context.command_actuators(message.name, message.ctrl)
        self._stops.clear()

    def _apply_hardware(self, message: Any) -> None:
        sent = self._interfaces.unpack(message)
        self._check_joints(sent)
        meant = self._repeats.take(sent)
        if not self._is_from_hardware(message):
            self._command_values(sent)
            self._driven -= sent.keys()
            return
        self._command_values(meant)
        self._driven |= sent.keys()
        if len(meant) < len(sent) and not self._has_told_of_repeats:
            self._has_told_of_repeats = True
            self.context.logger.info(
                "commands from before a reset or a restored state are ignored until they change;"
                f" those on {_JOINT_COMMAND} always act"
            )

    def _is_from_hardware(self, message: Any) -> bool:
        """Any other sender means all that it sends. In lockstep, a wrong guess that it does not
        would keep its runs from repeating."""
        if self._manager.is_found or self.config.lockstep:
            return self._manager.is_found
        has_wall_time = message.header.stamp.sec > _WALL_TIME_SECONDS
        is_alike = has_wall_time and self._repeats.has_repeated
        return is_alike or self._interfaces.declares_commands(message.name)

    def _command_values(self, values: Values) -> None:
        targets, stops = {}, {}
        for joint, parts in values.items():
            if parts == _STOP:
                stops[joint] = self._stops.get(joint) or self.context.standstill(joint)
            targets[joint] = stops.get(joint) or JointTarget(**parts)
        self._command(targets)
        for joint in values:
            self._stops.pop(joint, None)
        self._stops |= stops

    def _check_joints(self, commands: Mapping[str, object]) -> None:
        if self.config.joints and (others := commands.keys() - self._joints.keys()):
            raise RequestError(f"joint '{min(others)}' is not among this plugin's `joints`")
        for joint in commands:
            self.context.names.find_scalar_joint(joint)

    def _command(self, targets: Mapping[str, JointTarget]) -> None:
        self._check_joints(targets)
        self.context.command_joints(targets, gated=True)
