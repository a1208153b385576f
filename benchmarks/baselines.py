"""What a user would write without this server. Each runs as a process of its own."""

import sys
import time
from typing import Any

import mujoco
import rclpy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Empty


def _scalar_joints(model: mujoco.MjModel) -> tuple[list[str], Any, Any]:
    """Their names, and their addresses in qpos and in qvel."""
    scalar = (model.jnt_type >= int(mujoco.mjtJoint.mjJNT_SLIDE)).nonzero()[0]
    names = [model.joint(joint).name for joint in scalar]
    return names, model.jnt_qposadr[scalar], model.jnt_dofadr[scalar]


def plain_loop(path: str) -> None:
    """Unbounded, with /clock and joint states at 100 Hz."""
    model = mujoco.MjModel.from_xml_path(path)
    data, node = mujoco.MjData(model), rclpy.create_node("plain_loop")
    clock = node.create_publisher(Clock, "/clock", 100)
    joints = node.create_publisher(JointState, "/joint_states", 100)
    names, positions, dofs = _scalar_joints(model)
    due = 0.0
    while True:
        mujoco.mj_step(model, data)
        if data.time >= due:
            due += 0.01
            now = Clock()
            now.clock.sec, now.clock.nanosec = int(data.time), int(data.time % 1 * 1e9)
            state = JointState(name=names, position=data.qpos[positions].tolist())
            state.header.stamp, state.velocity = now.clock, data.qvel[dofs].tolist()
            clock.publish(now)
            joints.publish(state)


def image_sink(*topics: str) -> None:
    """A subscriber in a process of its own, as a vision stack would be."""
    node = rclpy.create_node("image_sink")
    for topic in topics:
        node.create_subscription(Image, topic, lambda _: None, 1, raw=True)
    rclpy.spin(node)


def empty_service() -> None:
    node = rclpy.create_node("empty_service")
    node.create_service(Empty, "/empty", lambda _, response: response)
    rclpy.spin(node)


def plain_lockstep(path: str) -> None:
    """Steps, and answers with joint positions, velocities and efforts, all on one thread."""
    from mujoco_ros_msgs.srv import StepAndObserve

    model = mujoco.MjModel.from_xml_path(path)
    data, node = mujoco.MjData(model), rclpy.create_node("plain_lockstep")
    names, positions, dofs = _scalar_joints(model)

    def step(request: Any, response: Any) -> Any:
        mujoco.mj_step(model, data, request.num_steps)
        response.success, joints = True, response.joints
        joints.name, joints.position = names, data.qpos[positions].tolist()
        joints.velocity, joints.effort = data.qvel[dofs].tolist(), data.qfrc_actuator[dofs].tolist()
        return response

    node.create_service(StepAndObserve, "/plain_lockstep", step)
    rclpy.spin(node)


def minimal_start(path: str) -> None:
    """Imports the libraries that the server does, makes a node, loads the model, sends /clock."""
    import diagnostic_msgs.msg  # noqa: F401
    import mujoco_ros_msgs.action
    import mujoco_ros_msgs.srv  # noqa: F401
    import pydantic.main  # noqa: F401
    import rclpy.action
    import simulation_interfaces.action
    import simulation_interfaces.srv  # noqa: F401
    import tf2_msgs.msg  # noqa: F401
    import yaml  # noqa: F401

    clock = rclpy.create_node("minimal").create_publisher(Clock, "/clock", 10)
    model = mujoco.MjModel.from_xml_path(path)
    mujoco.mj_step(model, mujoco.MjData(model))
    while True:
        clock.publish(Clock())
        time.sleep(0.005)


if __name__ == "__main__":
    rclpy.init()
    try:
        globals()[sys.argv[1]](*sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(0)
