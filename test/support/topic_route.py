"""Robots and senders for the tests of `joint_control`'s JointState topics."""

import math
import time

from rclpy.time import Time
from sensor_msgs.msg import JointState

from support.robots import joint, link, urdf

FIELDS = ("position", "velocity", "effort")
# By joint, its command and its state interfaces.
INTERFACES = {
    "idle": ((), ("position",)),
    "lift": (FIELDS, FIELDS),
    "follower": ((), ("position", "velocity")),
    "turn": (("position",), ("position", "velocity")),
}


def robot():
    """Gravity loads `lift`. `follower` mimics `turn`, and `idle` has only a state."""
    parts = ['<link name="world"/>']
    for index, name in enumerate(INTERFACES):
        axis = "0 1 0" if name == "lift" else "0 0 1"
        more = '<mimic joint="turn"/>' if name == "follower" else ""
        limit = {"lower": -2, "upper": 2, "effort": 80, "velocity": 4}
        parts.append(link(f"{name}_link", 2, 0.05, "0.3 0 0"))
        parts.append(
            joint(name, "world", f"{name}_link", at=f"0 {index} 1", axis=axis, more=more, **limit)
        )
    parts.append('<ros2_control name="topics" type="system"><hardware><plugin>')
    parts.append("joint_state_topic_hardware_interface/JointStateTopicSystem</plugin></hardware>")
    for name, (commands, states) in INTERFACES.items():
        parts.append(f'<joint name="{name}">')
        parts += [f'<command_interface name="{interface}"/>' for interface in commands]
        parts += [f'<state_interface name="{interface}"/>' for interface in states]
        parts.append("</joint>")
    return urdf(*parts, "</ros2_control>")


def hardware_message(position=math.nan, velocity=math.nan, effort=math.nan, turn=math.nan):
    """As the topic hardware sends it: every joint's name, packed arrays, and wall time."""
    message = JointState(
        name=list(INTERFACES), position=[position, turn], velocity=[velocity], effort=[effort]
    )
    message.header.stamp = Time(nanoseconds=time.time_ns()).to_msg()
    return message


def position_of(client, name):
    joints = client.step(0).joints
    return joints.position[joints.name.index(name)]


class Controller:
    """It answers each state of `lift` with an effort, after `delay` seconds."""

    def __init__(self, client, namespace=""):
        self.delay = 0.0
        self.is_silent = False
        self.seen = []
        self._commands = client.publisher(JointState, f"{namespace}/robot_joint_commands")
        topic = f"{namespace}/robot_joint_states"
        client.node.create_subscription(JointState, topic, self._take, 100)
        client.until(lambda: self.seen)

    def answer(self):
        position, velocity = self.seen[-1]
        effort = 30 * (0.5 - position) - 3 * velocity
        self._commands.publish(JointState(name=["lift"], effort=[effort]))

    def _take(self, state):
        index = state.name.index("lift")
        self.seen.append((state.position[index], state.velocity[index]))
        time.sleep(self.delay)
        if not self.is_silent:
            self.answer()
