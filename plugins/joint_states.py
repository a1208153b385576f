"""`joint_states`: the positions, velocities and efforts of hinge and slide joints."""

import mujoco

from mujoco_ros import PluginContext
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
    standby: bool = setting(False, "Silent while another node publishes `topic`.")


class _Standby:
    """Publishes the states unless another node has their topic."""

    def __init__(self, states: JointStateTopic, context: PluginContext, topic: str) -> None:
        self._states = states
        self._node = context.node
        self._topic = context.ros.full_name(topic)
        self._count = 0  # Of the topic's publishers, when they were last looked at.
        self._is_alone = True

    def publish(self) -> None:
        node = self._node
        if (count := node.count_publishers(self._topic)) != self._count:
            self._count = count
            publishers = node.get_publishers_info_by_topic(self._topic)
            self._is_alone = all(other.node_name == node.get_name() for other in publishers)
        if self._is_alone:
            self._states.publish()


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
        self._states = states
        publish = _Standby(states, self.context, topic).publish if config.standby else self._publish
        self._task = self.context.every(
            config.rate, publish, needs=states.needs, publishes=[states.publisher]
        )

    def _publish(self) -> None:
        self._states.publish()
        self._states.hand_over(self._task)
