"""`joint_states`: the positions, velocities and efforts of hinge and slide joints."""

import mujoco

from mujoco_ros_plugins.joint_state_topic import FIELDS, JointStateTopic, choose_joints
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, setting


class JointStatesSettings(PluginSettings):
    """The settings of `joint_states`."""

    topic: str = setting("joint_states", "sensor_msgs/JointState.")
    rate: NotNegative = setting(100.0, "Hz; 0 is every step.")
    joints: tuple[str, ...] = setting((), "All named hinge and slide joints if empty.")
    effort: bool = setting(True, "Include what actuators and joint commands apply.")
    clamp: bool = setting(True, "A small overshoot of a limit is published as the limit.")


class JointStates(RebindingPlugin):
    """Publishes the joints' state for robot_state_publisher and MoveIt."""

    Config = JointStatesSettings
    config: JointStatesSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config = self.config
        joints = choose_joints(self.context, config.joints)
        topic = config.resolve(config.topic)
        fields = FIELDS if config.effort else ("position", "velocity")
        states = JointStateTopic(self.context, model, data, topic, joints, fields, config.clamp)
        self.context.every(
            config.rate, states.publish, needs=states.needs, publishes=[states.publisher]
        )
