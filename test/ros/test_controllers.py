"""What MoveIt and ros2_control expect of joint states, grippers and trajectory controllers."""

import math

import control_msgs.action
import control_msgs.msg
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from control_msgs.msg import GripperCommand as Grip
from control_msgs.msg import JointTolerance, JointTrajectoryControllerState
from mujoco_ros_msgs import srv
from sensor_msgs.msg import JointState
from std_srvs.srv import Empty
from support.models import mjcf
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mujoco_ros import ConfigError
from mujoco_ros.sim.saved import state_file

FOLLOW = (FollowJointTrajectory, "/arm/follow_joint_trajectory")
PARALLEL = (ParallelGripperCommand, "/gripper/gripper_cmd")
ARM = {"type": "joint_trajectory", "name": "arm", "joints": ["j"]}
HAND = {"type": "gripper", "joint": "finger", "action_type": "ParallelGripperCommand"}
# A wheel with an inertia of 0.1 kg m² on a servo of 100 N m/rad.
WHEEL = mjcf(
    '<body><joint name="j"/><inertial pos="0 0 0" mass="1" diaginertia=".1 .1 .1"/></body>',
    '<actuator><position joint="j" kp="100" kv="6"/></actuator>',
)
FINGER_URDF = """<robot name="hand"><link name="world"/><link name="tip"><inertial><mass value="0.1"/>
<inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="finger" type="prismatic"><parent link="world"/><child link="tip"/><axis xyz="1 0 0"/>
<limit lower="0" upper="0.08" effort="50" velocity="0.5"/></joint></robot>"""
# The finger meets the block at 0.04 m.
FINGER_AND_BLOCK = mjcf(
    '<geom type="box" size=".01 .1 .1" pos=".06 0 0"/><body><geom size=".01" mass="1"/>'
    '<joint name="finger" type="slide" axis="1 0 0" range="0 .08"/></body>',
    '<actuator><position joint="finger" kp="1000" kv="60"/></actuator>',
)


def finish(client, goal):
    future = goal.get_result_async()
    client.until(lambda: future.done() or not client.step(25))
    return future.result()


def trajectory(*positions, efforts=()):
    """One point a second, for the joint `j`."""
    points = [
        JointTrajectoryPoint(positions=[position], time_from_start=Duration(sec=second))
        for second, position in enumerate(positions, 1)
    ]
    for point, effort in zip(points, efforts, strict=False):
        point.effort = [effort]
    return JointTrajectory(joint_names=["j"], points=points)


def position(client, steps=0):
    return client.step(steps).joints.position[0]


def test_an_overshoot_is_published_as_the_limit_and_a_joint_far_outside_as_it_is(serve):
    weight = '<geom size=".05" pos=".3 0 0" contype="0" conaffinity="0"/>'
    model = mjcf(
        f'<body><joint name="j" axis="0 1 0" range="-.1 .1"/>{weight}</body>'
        f'<body><joint name="finger" type="slide" range="-.01 .01"/>{weight}</body>'
        f'<body><joint name="endless"/>{weight}</body>',
        '<compiler angle="radian"/>',
    )
    plugins = [
        "joint_states",
        "joint_control",
        {"type": "joint_states", "name": "raw", "topic": "raw", "clamp": False},
        {**ARM, "gains": {"j": {"p": 0, "d": 0}}},
        {"type": "gripper", "joint": "finger", "gains": {"finger": {"p": 0, "d": 0}}},
    ]
    start = {"joint_map": {"j": 0.5, "finger": -0.03, "endless": 9}}
    client = serve(model, MujocoPlugins=plugins, initial_joint_positions=start)
    states, hardware, raw = (
        client.subscribe(JointState, topic)
        for topic in ("/joint_states", "/robot_joint_states", "/raw")
    )
    controller = client.subscribe(JointTrajectoryControllerState, "/arm/controller_state")
    assert list(states[0].position) == [0.5, -0.03, 9]
    true = client.step(2000).joints.position
    now = client.now()
    assert true[0] > 0.1
    assert true[1] < -0.01
    assert client.at(raw, now).position == true
    assert list(client.at(states, now).position) == [0.1, -0.01, true[2]]
    assert list(client.at(hardware, now).position) == [0.1, -0.01, true[2]]
    assert list(client.at(controller, now).feedback.positions) == [0.1]
    grip = client.goal(GripperCommand, PARALLEL[1], command=Grip(position=-0.01))
    assert finish(client, grip).result.position == -0.01
    feedback = []
    finish(client, client.goal(*FOLLOW, feedback, trajectory=trajectory(0.1)))
    assert {report.actual.positions[0] for report in feedback} == {0.1}


def test_a_parallel_gripper_keeps_to_the_speed_of_its_goal_across_a_restore(serve, write):
    client = serve(write("hand.urdf", FINGER_URDF), MujocoPlugins=[HAND])
    command = JointState(name=["finger"], position=[0.06], velocity=[0.05])
    feedback = []
    goal = client.goal(*PARALLEL, feedback, command=command)
    client.until(lambda: client.step(5) and feedback)
    state = client.ok(srv.SaveState, "save_state").state
    speeds = [client.step(10).joints.velocity[0] for _ in range(20)]
    later = position(client)
    assert max(speeds) == pytest.approx(0.05, rel=0.01)
    result = finish(client, goal).result
    assert result.reached_goal
    assert result.state.name == ["finger"]
    assert result.state.position[0] == pytest.approx(0.06, abs=0.002)
    assert position(client, 200) == pytest.approx(0.06, abs=1e-4)
    client.ok(srv.RestoreState, "restore_state", state=state)
    assert position(client, 200) == later
    client.call(Empty, "reset")
    assert position(client, 200) == pytest.approx(0, abs=1e-4)


def test_a_parallel_gripper_stalls_with_the_effort_of_its_goal_and_keeps_its_grip(serve):
    client = serve(FINGER_AND_BLOCK, MujocoPlugins=[HAND])
    command = JointState(position=[0.08], velocity=[0.02], effort=[15.0])
    outcome = finish(client, client.goal(*PARALLEL, command=command))
    assert outcome.status == GoalStatus.STATUS_SUCCEEDED
    assert outcome.result.stalled
    assert outcome.result.state.position[0] == pytest.approx(0.04, abs=0.002)
    assert outcome.result.state.effort[0] == pytest.approx(15)
    client.goal(*PARALLEL, command=command)
    assert [client.step(5).joints.effort[0] for _ in range(10)] == pytest.approx([15] * 10)


def test_a_bad_parallel_goal_is_aborted_with_its_reason(serve):
    client = serve(FINGER_AND_BLOCK, MujocoPlugins=[HAND])
    for fields, reason in (
        ({}, "command.position is empty"),
        ({"position": [0.01, 0.02]}, "command.position is [0.01, 0.02]; give one value"),
        ({"position": [0.01], "velocity": [math.nan]}, "command.velocity must be finite"),
        ({"position": [0.01], "name": ["thumb"]}, "no joint 'thumb'; it has finger"),
    ):
        goal = client.goal(*PARALLEL, command=JointState(**fields))
        assert client.outcome(goal).status == GoalStatus.STATUS_ABORTED
        client.until(lambda reason=reason: reason in client.process.output)
    assert position(client, 100) == pytest.approx(0, abs=1e-4)


def test_a_type_that_control_msgs_lacks_matters_only_where_it_is_asked_for(embedded, monkeypatch):
    monkeypatch.delattr(control_msgs.action, "ParallelGripperCommand")
    monkeypatch.delattr(control_msgs.msg, "JointTrajectoryControllerState")
    plugins = [{"type": "gripper", "joint": "j"}, ARM]
    env, _ = embedded(WHEEL, MujocoPlugins=plugins)
    assert [stats.fault for stats in env.get_plugin_stats()] == ["", ""]
    env.shutdown()
    with pytest.raises(ConfigError, match="control_msgs has no ParallelGripperCommand; upgrade it"):
        embedded(FINGER_AND_BLOCK, MujocoPlugins=[HAND])


def test_efforts_are_fed_forward_and_shown_in_the_controller_state(serve):
    client = serve(WHEEL, MujocoPlugins=[ARM])
    states = client.subscribe(JointTrajectoryControllerState, "/arm/controller_state")
    assert states[0].joint_names == ["j"]
    assert list(states[0].reference.positions) == [0]
    topic = client.publisher(JointTrajectory, "/arm/joint_trajectory")
    client.deliver(topic, trajectory(0.0, 0.0, efforts=(2.0, 4.0)))
    client.step(750)
    halfway = client.at(states, 1_500_000_000)
    assert list(halfway.output.effort) == pytest.approx([3])
    assert halfway.feedback.positions[0] == pytest.approx(3 / 100, abs=0.002)
    assert halfway.error.positions[0] == -halfway.feedback.positions[0]
    assert halfway.speed_scaling_factor == 1
    state = client.ok(srv.SaveState, "save_state").state
    end = position(client, 1000)
    assert end == pytest.approx(4 / 100)
    client.ok(srv.RestoreState, "restore_state", state=state)
    assert position(client, 1000) == end
    client.deliver(topic, trajectory(0.0))
    assert position(client, 1000) == pytest.approx(0, abs=1e-6)


def test_a_trajectory_that_was_saved_as_bare_knots_carries_on(embedded):
    env, _ = embedded(WHEEL, MujocoPlugins=[ARM])
    header, arrays = state_file.unpack(env.save_state())
    header["plugins"]["arm"]["state"] = [[0.0, [[0.0], [0.0], [0.0]]], [1.0, [[0.5]]]]
    env.restore_state(state_file.pack(header, arrays))
    env.step(1000)
    with env.locked() as (_, data):
        assert data.qpos[0] == pytest.approx(0.5, abs=1e-4)


def test_a_continuous_joint_takes_the_short_way_to_the_first_point(serve):
    client = serve(WHEEL, MujocoPlugins=[ARM], initial_joint_positions={"joint_map": {"j": 3.0}})
    for points, end in (
        ((-3.0,), math.tau - 3),
        ((3.0 + 2 * math.tau,), 3.0),
        ((3.0 + math.pi,), 3.0 + math.pi),  # Half a turn keeps its direction.
        ((3.0 - math.pi,), 3.0 + math.pi),
        ((3.0, 7.0), 7.0),  # From point to point it goes as it is told.
    ):
        outcome = finish(client, client.goal(*FOLLOW, trajectory=trajectory(*points)))
        assert outcome.result.error_code == 0
        assert position(client, 1000) == pytest.approx(end, abs=1e-6)


def test_a_continuous_joint_is_judged_the_short_way_round(embedded):
    weak = WHEEL.replace('kp="100" kv="6"', 'kp="1e-6" kv="0"')
    env, client = embedded(weak, MujocoPlugins=[ARM])
    feedback = []
    loose = [JointTolerance(name="j", velocity=-1.0)]
    goal = client.goal(
        *FOLLOW, feedback, trajectory=trajectory(0.0, math.tau), goal_tolerance=loose
    )
    result = goal.get_result_async()
    client.until(lambda: result.done() or env.step(50) is False)
    assert result.result().result.error_code == 0
    assert np.abs([report.error.positions for report in feedback]).max() == pytest.approx(
        math.pi, abs=0.2
    )


def test_joint_states_on_standby_are_silent_while_another_node_has_the_topic(serve):
    model = mjcf('<body><joint name="j"/><geom size=".1"/></body>')
    client = serve(model, MujocoPlugins=[{"type": "joint_states", "standby": True}])
    received = client.subscribe(JointState, "/joint_states")

    def is_silent():
        count = len(received)
        client.step(20)
        client.step(0)
        return len(received) == count

    other = client.node.create_publisher(JointState, "/joint_states", 1)
    client.until(lambda: all(is_silent() for _ in range(10)))
    client.node.destroy_publisher(other)
    client.until(lambda: not is_silent())
