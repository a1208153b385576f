"""`joint_control`: joint and actuator commands, and ros2_control's topic-based hardware."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import mujoco

from mujoco_ros import Access, JointTarget, RequestError
from mujoco_ros_plugins.joint_state_topic import JointStateTopic, choose_joints
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, setting

Interface = Literal["position", "velocity", "effort"]
_INTERFACES: tuple[Interface, ...] = ("position", "velocity", "effort")


class JointControlSettings(DrivingSettings):
    """The settings of `joint_control`."""

    joints: tuple[str, ...] = setting((), "The joints that it commands and reports; all if empty.")
    hold_initial_pose: bool = setting(False, "Command the initial positions at load and reset.")
    command_interfaces: dict[str, tuple[Interface, ...]] = setting(
        {}, "As in the `<ros2_control>` block; `position` where a joint has none."
    )
    joint_commands_topic: str = setting("robot_joint_commands", "From ros2_control.")
    joint_states_topic: str = setting("robot_joint_states", "To ros2_control.")
    rate: NotNegative = setting(100.0, "Hz of `joint_states_topic`; 0 is every step.")
    clamp: bool = setting(True, "A small overshoot of a limit is published as the limit.")


class JointControl(RebindingPlugin):
    """Takes joint and actuator commands from topics."""

    Config = JointControlSettings
    config: JointControlSettings

    def __init__(self) -> None:
        self._loaded = False

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        context = self.context
        self._joints = choose_joints(context, config.joints)
        for joint in config.command_interfaces:
            context.names.find_scalar_joint(joint, "command_interfaces")
        config.apply_gains(context)
        for kind, topic, callback in (
            ("mujoco_ros_msgs/msg/JointCommand", "~/joint_command", self._on_joints),
            ("mujoco_ros_msgs/msg/ActuatorCommand", "~/actuator_command", self._on_actuators),
            ("sensor_msgs/msg/JointState", config.joint_commands_topic, self._on_hardware),
        ):
            context.ros.subscription(kind, config.resolve(topic), callback, access=Access.OPEN)
        topic = config.resolve(config.joint_states_topic)
        JointStateTopic(
            context, model, data, topic, self._joints, config.rate, effort=True, clamp=config.clamp
        )
        if not self._loaded:
            self._loaded = True
            self.on_reset(model, data)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        if self.config.hold_initial_pose:
            positions = {
                name: data.joint(joint).qpos.item() for name, joint in self._joints.items()
            }
            self.context.command_joints(
                {name: JointTarget(position) for name, position in positions.items()}
            )

    def _command(self, targets: Mapping[str, JointTarget]) -> None:
        if self.config.joints and (others := targets.keys() - self._joints.keys()):
            raise RequestError(f"joint '{min(others)}' is not among this plugin's `joints`")
        self.context.command_joints(targets, gated=True)

    def _on_joints(self, message: Any) -> None:
        self._command(JointTarget.from_message(message))

    def _on_actuators(self, message: Any) -> None:
        self.context.command_actuators(message.name, message.ctrl)

    def _on_hardware(self, message: Any) -> None:
        arrays = {
            kind: self._align(message.name, kind, getattr(message, kind)) for kind in _INTERFACES
        }
        self._command(
            JointTarget.from_arrays(message.name, **{str(k): v for k, v in arrays.items()})
        )

    def _align(
        self, names: Sequence[str], interface: Interface, values: Sequence[float]
    ) -> Sequence[float]:
        """The hardware lists every joint, but gives values only for those with that interface."""
        modes = self.config.command_interfaces
        if len(values) == 0:
            return values
        if len(values) == len(names):
            pairs = zip(names, values, strict=True)
            return [
                x if interface in modes.get(name, _INTERFACES) else math.nan for name, x in pairs
            ]
        owners = [name for name in names if interface in modes.get(name, ("position",))]
        if len(owners) != len(values):
            raise RequestError(
                f"{interface} has {len(values)} values for {len(names)} joints, of which"
                f" command_interfaces gives {len(owners)} that interface"
            )
        by_name = dict(zip(owners, values, strict=True))
        return [by_name.get(name, math.nan) for name in names]
