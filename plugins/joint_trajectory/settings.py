"""The settings of a trajectory controller."""

from pydantic import ConfigDict, Field

from mujoco_ros_plugins.settings import DrivingSettings, NotNegative, Positive, Section, setting


class JointConstraints(Section):
    """One joint's position tolerances, in rad or m."""

    trajectory: NotNegative = setting(0.0, "Largest position error on the way; 0 is unchecked.")
    goal: NotNegative = setting(0.05, "Largest position error at the end; 0 is unchecked.")


class Constraints(Section):
    """The tolerances for goals that give none. Any other key is a joint's name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, JointConstraints] = Field(init=False)

    goal_time: NotNegative = setting(1.0, "Seconds that the goal may be late; 0 waits for ever.")
    stopped_velocity_tolerance: NotNegative = setting(
        0.05, "Largest speed at the end; 0 is unchecked."
    )


class JointTrajectorySettings(DrivingSettings):
    """The settings of `joint_trajectory`."""

    joints: tuple[str, ...] = setting(..., "The joints that it moves.", min_length=1)
    allow_partial_joints_goal: bool = setting(False, "Joints that a goal leaves out hold still.")
    constraints: Constraints = Field(default_factory=Constraints)
    update_rate: NotNegative = setting(500.0, "Hz of the commands; 0 is every step.")
    action_monitor_rate: Positive = setting(20.0, "Hz of the feedback.")
    state_publish_rate: NotNegative = setting(50.0, "Hz of `controller_state`; 0 is every step.")
