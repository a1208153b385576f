"""What the stepper publishes and commands by itself must be what Python would have."""

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance, JointTrajectoryControllerState
from geometry_msgs.msg import QuaternionStamped, Twist, Vector3, Vector3Stamped
from mujoco_ros_msgs import msg, srv
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from support.models import mjcf
from support.plugins import plugin
from support.robots import pendulum, two_wheeler
from support.ros import stamp
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mujoco_ros.messages import nanoseconds

SWING = mjcf(
    """<body pos="0 0 1"><joint name="j" axis="0 1 0" range="-20 20"/><site name="tip" pos=".3 0 0"/>
    <geom size=".05" pos=".3 0 0"/></body>""",
    """<actuator><position joint="j" kp="2" kv=".1"/></actuator><sensor>
    <jointpos name="angle" joint="j" noise=".01"/><gyro name="gyro" site="tip" noise=".1"/>
    <accelerometer name="push" site="tip" noise=".2"/>
    <framequat name="turn" objtype="site" objname="tip" noise=".05"/>
    <framexaxis name="axis" objtype="site" objname="tip" noise=".05"/></sensor>""",
)
TOPICS = {
    "/joint_states": JointState,
    "angle": msg.ScalarStamped,
    "angle_GT": msg.ScalarStamped,
    "turn": QuaternionStamped,
    "axis": Vector3Stamped,
    "tip/imu": Imu,
}
BOTH_PATHS = ([], [plugin("PythonOnly")])


def delegated(env):
    return len(env._server.loop.sim.schedule.delegated)


def published(embedded, more_plugins):
    plugins = [{"type": "joint_states", "rate": 70}, {"type": "sensors"}, *more_plugins]
    env, client = embedded(SWING, MujocoPlugins=plugins)
    inboxes = {topic: client.subscribe(kind, topic) for topic, kind in TOPICS.items()}
    clock = client.subscribe(Clock, "/clock")
    env.step(100)
    env.reset()
    env.step(63)
    noise = msg.SensorNoiseModel(sensor_name="gyro", mean=[1.0], std=[0.5], set_flag=1)
    client.ok(srv.RegisterSensorNoiseModels, "register_noise_models", noise_models=[noise])
    env.set_gravity((0, 0, -30))
    env.step(87)
    messages = {}
    for topic, inbox in inboxes.items():
        client.at(inbox, env.time_ns)
        messages[topic] = [message for message in inbox if stamp(message)]
    client.until(lambda: nanoseconds(clock[-1].clock) == env.time_ns)
    messages["/clock"] = sorted({nanoseconds(message.clock) for message in clock})
    return messages, delegated(env)


def test_the_stepper_sends_the_messages_that_python_would(embedded):
    (native, count), (plain, none) = (published(embedded, more) for more in BOTH_PATHS)
    assert (count, none) == (6, 0)  # All but the axis, whose noise must keep its length.
    assert len(plain["tip/imu"]) > 40
    for topic, messages in plain.items():
        assert native[topic] == messages, topic


def test_an_unbounded_run_sends_every_message_in_order(embedded):
    env, client = embedded(SWING, MujocoPlugins=[{"type": "joint_states"}], num_steps=1000)
    states = client.subscribe(JointState, "/joint_states")
    env.set_rt_factor(-1)
    env.unpause()
    client.at(states, 2 * 10**9)
    assert [stamp(message) for message in states if stamp(message)] == list(
        range(10**7, 2 * 10**9 + 1, 10**7)
    )


def followed(embedded, model, more_plugins, tolerance):
    arm = {"type": "joint_trajectory", "name": "arm", "joints": ["j"], "update_rate": 300}
    env, client = embedded(model, MujocoPlugins=[arm, *more_plugins])
    states = client.subscribe(JointTrajectoryControllerState, "/arm/controller_state")
    points = [
        JointTrajectoryPoint(
            positions=[position],
            velocities=[0.1],
            effort=effort,
            time_from_start=Duration(nanosec=tenths * 10**8),
        )
        for tenths, position, effort in ((2, 0.1, []), (5, -0.2, [0.5]), (7, 0.3, []))
    ]
    goal = client.goal(
        FollowJointTrajectory,
        "/arm/follow_joint_trajectory",
        trajectory=JointTrajectory(joint_names=["j"], points=points),
        path_tolerance=[JointTolerance(name="j", velocity=tolerance)],
    )
    env.step(33)
    count = delegated(env)
    positions = [env.step_and_observe(steps).position[0] for steps in (7, 110, 850)]
    result = client.outcome(goal).result
    client.at(states, env.time_ns)
    return count, (positions, result, [state for state in states if stamp(state)])


@pytest.mark.parametrize(
    ("model", "tolerance", "says"),
    [(SWING, 0.0, ""), (pendulum(), 0.0, ""), (pendulum(), 0.5, "path tolerance")],
    ids=["servo", "motor", "out of tolerance"],
)
def test_the_stepper_follows_a_trajectory_as_python_would(embedded, model, tolerance, says):
    (count, native), (none, plain) = (
        followed(embedded, model, more, tolerance) for more in BOTH_PATHS
    )
    assert (count, none) == (1, 0)
    assert native == plain
    assert plain[1].error_string.partition(" violated")[0] == says
    assert np.ptp(plain[0]) > 0.01


def driven(embedded, more_plugins):
    wheels = {"left_wheel_names": ["left"], "right_wheel_names": ["right"]}
    drive = {"type": "diff_drive", "linear": {"max_acceleration": 2}, "publish_rate": 70, **wheels}
    env, client = embedded(two_wheeler(axle=0.1), MujocoPlugins=[drive, *more_plugins])
    odometry, tf = client.subscribe(Odometry, "/odom"), client.subscribe(TFMessage, "/tf")
    command = Twist(linear=Vector3(x=0.3), angular=Vector3(z=1.0))
    client.deliver(client.publisher(Twist, "/cmd_vel"), command)
    env.step(130)
    saved = env.save_state()
    with env.locked() as (_, data):
        data.joint("left").qpos += 3  # It has not rolled there.
    env.step(200)  # The command times out.
    env.restore_state(saved)
    env.step(45)
    count = delegated(env)
    env.reset()
    client.at(odometry, env.time_ns)
    client.until(lambda: stamp(tf[-1].transforms[0]) == env.time_ns)
    transforms = [message for message in tf if stamp(message.transforms[0])]
    return count, ([message for message in odometry if stamp(message)], transforms)


def test_the_stepper_reckons_odometry_as_python_would(embedded):
    (count, native), (none, plain) = (driven(embedded, more) for more in BOTH_PATHS)
    assert (count, none) == (3, 0)
    assert native == plain
    assert max(message.pose.pose.position.x for message in plain[0]) > 0.1
