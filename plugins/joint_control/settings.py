"""The settings of `joint_control`."""

from typing import Literal

from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, setting

Interface = Literal["position", "velocity", "effort"]


class JointControlSettings(DrivingSettings):
    """The settings of `joint_control`."""

    joints: tuple[str, ...] = setting((), "The joints that it commands and reports; all if empty.")
    hold_initial_pose: bool = setting(False, "Command the initial positions at load and reset.")
    command_interfaces: dict[str, tuple[Interface, ...]] = setting(
        {}, "What ros2_control commands of a joint; by default, as in the `<ros2_control>` block."
    )
    state_interfaces: dict[str, tuple[Interface, ...]] = setting(
        {}, "What `joint_states_topic` has of a joint; by default, as in that block, or else all."
    )
    joint_commands_topic: str = setting("robot_joint_commands", "From ros2_control.")
    joint_states_topic: str = setting("robot_joint_states", "To ros2_control.")
    rate: NotNegative = setting(100.0, "Hz of `joint_states_topic`; 0 is every step.")
    clamp: bool = setting(True, "A small overshoot of a limit is published as the limit.")
    lockstep: bool = setting(
        False, "From the first command on, physics waits for a command after each state."
    )
    lockstep_timeout: Positive = setting(
        5.0, "Seconds of wall time that it waits; then the simulation pauses."
    )
