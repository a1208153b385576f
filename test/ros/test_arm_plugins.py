import math

import mujoco
import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory, GripperCommand
from control_msgs.msg import GripperCommand as Grip
from control_msgs.msg import JointTolerance
from mujoco_ros_msgs import msg, srv
from sensor_msgs.msg import JointState
from std_srvs.srv import Empty
from support.models import ROOT, ZOO, mjcf, plain
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

TOUR = yaml.safe_load((ROOT / "config/demo.yaml").read_text())["MujocoPlugins"][-1]
ARM, (ABOVE, DOWN) = (
    TOUR["joints"][:6],
    ([float(x) for x in pose[:6]] for pose in TOUR["poses"][:2]),
)
FOLLOW = (FollowJointTrajectory, "/arm_controller/follow_joint_trajectory")
GRIP = (GripperCommand, "/gripper_controller/gripper_cmd")
Result = FollowJointTrajectory.Result


def trajectory(*points, names=ARM, **derivatives):
    """One point a second."""
    made = [
        JointTrajectoryPoint(positions=at, time_from_start=Duration(sec=i + 1), **derivatives)
        for i, at in enumerate(points)
    ]
    return JointTrajectory(joint_names=names, points=made)


@pytest.fixture
def arm(serve):
    return serve(config=str(ROOT / "config/arm.yaml"), render_offscreen=False)


def finish(client, goal):
    future = goal.get_result_async()
    client.until(lambda: future.done() or not client.step(25))
    return future.result()


def test_the_arm_picks_up_a_box_and_holds_it(arm):
    feedback = []
    assert (
        finish(arm, arm.goal(*FOLLOW, feedback, trajectory=trajectory(DOWN))).status
        == GoalStatus.STATUS_SUCCEEDED
    )
    assert len(feedback) >= 15 and feedback[-1].joint_names == ARM
    grip = finish(arm, arm.goal(*GRIP, command=Grip(position=0.0, max_effort=12.0)))
    assert (
        grip.status == GoalStatus.STATUS_SUCCEEDED
        and grip.result.stalled
        and not grip.result.reached_goal
    )
    assert grip.result.effort == pytest.approx(-12) and grip.result.position == pytest.approx(
        0.02, abs=0.002
    )
    assert (
        finish(
            arm, arm.goal(*FOLLOW, trajectory=trajectory(ABOVE, velocities=[0.0] * 6))
        ).result.error_code
        == 0
    )
    for _ in range(5):
        arm.step(500)
        assert (
            arm.ok(srv.GetBodyState, "get_body_state", name="cube").state.pose.pose.position.z
            > 0.56
        )
    assert finish(arm, arm.goal(*GRIP, command=Grip(position=0.04))).result.reached_goal


def test_bad_and_unreachable_goals_abort_with_their_codes(arm):
    arm.step(1000)
    into_the_table, late = [0.0, 1.9, *ABOVE[2:]], trajectory(DOWN)
    late.header.stamp = Time(nanosec=1)
    tight = [JointTolerance(name="shoulder_lift", position=0.1)]
    for fields, code in (
        ({"trajectory": trajectory(DOWN, names=["knee", *ARM[1:]])}, Result.INVALID_JOINTS),
        ({"trajectory": trajectory([0.0], names=ARM[:1])}, Result.INVALID_JOINTS),
        ({"trajectory": trajectory(DOWN[:3])}, Result.INVALID_GOAL),
        ({"trajectory": trajectory([math.nan] * 6)}, Result.INVALID_GOAL),
        ({"trajectory": trajectory()}, Result.INVALID_GOAL),
        ({"trajectory": late}, Result.OLD_HEADER_TIMESTAMP),
        (
            {"trajectory": trajectory(into_the_table), "path_tolerance": tight},
            Result.PATH_TOLERANCE_VIOLATED,
        ),
        ({"trajectory": trajectory(into_the_table)}, Result.GOAL_TOLERANCE_VIOLATED),
    ):
        outcome = finish(arm, arm.goal(*FOLLOW, **fields))
        assert (outcome.status, outcome.result.error_code) == (GoalStatus.STATUS_ABORTED, code)
        assert outcome.result.error_string


def test_cancel_preemption_reset_and_reload_end_goals_cleanly(arm):
    def start():
        feedback = []
        goal = arm.goal(*FOLLOW, feedback, trajectory=trajectory(*[[1.0, *ABOVE[1:]], ABOVE] * 50))
        arm.until(lambda: arm.step(20) and feedback)
        return goal

    first, second = start(), start()
    assert "preempted" in arm.outcome(first).result.error_string
    arm.result(second.cancel_goal_async())
    assert arm.outcome(second).status == GoalStatus.STATUS_CANCELED
    stopped = arm.step(0).joints.position[0]
    assert arm.step(500).joints.position[0] == pytest.approx(stopped, abs=0.005)
    for kind, name, reason in ((Empty, "reset", "reset"), (srv.Reload, "reload", "closed")):
        grip, goal = arm.goal(*GRIP, command=Grip(position=0.0, max_effort=0.01)), start()
        arm.call(kind, name)
        assert reason in arm.outcome(goal).result.error_string
        assert arm.outcome(grip).status == GoalStatus.STATUS_ABORTED
        assert arm.step(200).joints.position[0] == pytest.approx(ABOVE[0], abs=0.005)


@pytest.mark.parametrize(
    ("derivatives", "at_a_quarter"),
    [
        ({}, 0.25),
        ({"velocities": [0.0]}, 0.15625),
        ({"velocities": [0.0], "accelerations": [0.0]}, 0.103515625),
    ],
    ids=["linear", "cubic", "quintic"],
)
def test_the_topic_interpolates_in_simulated_time_and_survives_a_restore(
    serve, derivatives, at_a_quarter
):
    plugins = [{"type": "joint_trajectory", "name": "cart", "joints": ["rail"]}]
    client = serve(ZOO.replace('ctrlrange="-10 10"', ""), MujocoPlugins=plugins)
    client.deliver(
        client.publisher(JointTrajectory, "/cart/joint_trajectory"),
        trajectory([1.0], names=["rail"], **derivatives),
    )
    assert client.step(125).joints.position[2] == pytest.approx(at_a_quarter, abs=0.004)
    state = client.ok(srv.SaveState, "save_state").state
    end = client.step(600).joints.position
    client.ok(srv.RestoreState, "restore_state", state=state)
    assert client.step(600).joints.position == end and end[2] == pytest.approx(1)


def test_impedance_targets_at_50_hz_match_a_plain_loop(serve):
    """To 1e-9 rad over two seconds."""
    client, names = serve(ZOO), ["elbow", "shoulder"]
    model, data = plain(
        ZOO.replace('kp="500" kv="5"', 'kp="0" kv="0"').replace(
            'kp="1000" kv="20"', 'kp="0" kv="0"'
        )
    )
    topic = client.publisher(msg.JointCommand, "joint_command")
    for tick in range(100):
        target = np.array([math.sin(tick / 10), 0.5 * math.cos(tick / 7)])
        command = msg.JointCommand(
            name=names,
            position=target[::-1].tolist(),
            effort=[0.3, 0.3],
            kp=[40.0, 40.0],
            kd=[2.0, 2.0],
        )
        if tick % 2:
            client.deliver(topic, command)
        seen = client.step(10, joints=msg.JointCommand() if tick % 2 else command)
        for _ in range(10):
            data.qfrc_applied[:2] = 0.3 + 40 * (target - data.qpos[:2]) - 2 * data.qvel[:2]
            mujoco.mj_step(model, data)
        np.testing.assert_allclose(seen.joints.position, data.qpos[:3], atol=1e-9)


def test_topic_based_hardware_with_unaligned_arrays(serve):
    modes = {"rail": "velocity", "elbow": ["position"]}
    client = serve(ZOO, MujocoPlugins=[{"type": "joint_control", "command_interfaces": modes}])
    states = client.subscribe(JointState, "/robot_joint_states")
    command = JointState(name=["elbow", "rail", "shoulder"], position=[0.5, -0.25], velocity=[0.1])
    client.deliver(client.publisher(JointState, "/robot_joint_commands"), command)
    client.step(1000)
    seen = client.at(states, 2 * 10**9)
    assert [*seen.position[:2], seen.velocity[2]] == pytest.approx([-0.25, 0.5, 0.1], abs=0.01)


def test_any_actuator_by_name(serve):
    extra = '<tendon><fixed name="both"><joint joint="rail" coef="1"/></fixed></tendon><actuator><motor name="pull" tendon="both"/><motor name="jet" site="tip" gear="0 0 1 0 0 0"/><adhesion name="stick" body="box" ctrlrange="0 1"/>'
    client = serve(ZOO.replace("<actuator>", extra).replace(' ctrl="0.5 -1 0"', ""))
    command = msg.ActuatorCommand(name=["stick", "jet", "pull"], ctrl=[1.0, 1.0, 4.0])
    client.deliver(client.publisher(msg.ActuatorCommand, "actuator_command"), command)
    assert client.step(250).joints.velocity[2] == pytest.approx(1.0)


def test_a_malformed_command_is_ignored_whole_with_a_throttled_warning(serve):
    client = serve(ZOO)
    topic, before = (
        client.publisher(msg.JointCommand, "joint_command"),
        client.ok(srv.SaveState, "save_state").state,
    )
    for fields, cause in (
        ({"name": ["elbow", "knee"], "position": [1.0, 1.0]}, "no such joint 'knee'"),
        ({"name": ["elbow", "rail"], "position": [1.0]}, "position has 1 values for 2"),
        ({"name": ["elbow", "rail"], "position": [1.0, math.inf]}, "position must be finite"),
    ):
        for _ in range(20):
            topic.publish(msg.JointCommand(**fields))
        client.deliver(topic, msg.JointCommand())
        assert 1 <= client.until(lambda: client.process.output.count(cause)) <= 2  # noqa: B023
    assert client.ok(srv.SaveState, "save_state").state == before


def test_the_quadruped_stands(serve):
    client = serve(config=str(ROOT / "config/quadruped.yaml"))
    for _ in range(2):
        touch = [at.values[0] for at in client.step(2000).sensors if at.name.endswith("touch")]
        assert sum(touch) == pytest.approx(10.8 * 9.81, rel=0.01)
        assert (
            client.ok(srv.GetBodyState, "get_body_state", name="trunk").state.pose.pose.position.z
            > 0.3
        )
        client.call(Empty, "reset")


def test_a_joint_without_a_servo_is_held_and_an_endless_one_does_not_spin_back(serve):
    plugins = [{"type": "joint_trajectory", "name": "arm_controller", "joints": ["j"]}]
    model = mjcf('<body><joint name="j" axis="0 1 0"/><geom size="0.05" pos="0.2 0 0"/></body>')
    client = serve(model, MujocoPlugins=plugins, initial_joint_positions={"joint_map": {"j": 6.4}})
    assert client.step(500).joints.position[0] == pytest.approx(6.4, abs=0.02)
    planned = trajectory([6.4 - math.tau], [0.5], names=["j"])
    planned.points[0].time_from_start.sec = 0
    assert finish(client, client.goal(*FOLLOW, trajectory=planned)).result.error_code == 0
    assert client.step(0).joints.position[0] == pytest.approx(0.5 + math.tau, abs=0.02)
    planned.header.stamp.sec = 1_700_000_000
    assert (
        "use_sim_time"
        in finish(client, client.goal(*FOLLOW, trajectory=planned)).result.error_string
    )
