"""The real controller manager and its controllers, on the shipped arm and base."""

import math
import signal
from pathlib import Path

import psutil
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
from geometry_msgs.msg import TwistStamped, WrenchStamped
from mujoco_ros_msgs import srv
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, SetParameters
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, String
from support.control import Manager, missing, program, trajectory
from support.models import ROOT, mjcf
from support.peer import COMMANDS, STATES, block
from support.recordings import replayed
from support.robots import pendulum
from support.ros import LATCHED, parameters, server_command, stamp
from support.waiting import wait_until

LACKING = missing(
    *("joint_state_broadcaster", "imu_sensor_broadcaster", "force_torque_sensor_broadcaster"),
    *("joint_trajectory_controller", "diff_drive_controller", "forward_command_controller"),
    "parallel_gripper_controller",
)
pytestmark = pytest.mark.skipif(bool(LACKING), reason=LACKING)

ARM, BASE = (f"config:={ROOT}/config/control_{name}.yaml" for name in ("arm", "base"))
JOINTS = ["shoulder_pan", "shoulder_lift", "elbow", "forearm_roll", "wrist_pitch", "wrist_roll"]
START, GOAL = [0, 0.4, 1.4, 0, 1.2, 0], [0.5, 0.2, 1.0, 0.3, 1.0, -0.4]
FOLLOW = (FollowJointTrajectory, "/arm_controller/follow_joint_trajectory")
CONTROLLERS = """controller_manager:
  ros__parameters:
    update_rate: 100
    states: {type: joint_state_broadcaster/JointStateBroadcaster}
forward:
  ros__parameters:
    type: forward_command_controller/ForwardCommandController
    joints: [j]
    interface_name: position
"""


@pytest.fixture
def start(connect, launch):
    """A paused server on one of the shipped configs."""

    def start(*arguments):
        client = connect()
        client.process = launch(client, server_command(*arguments, "unpause:=false"))
        client.wait_for_model()
        return client

    return start


@pytest.fixture
def plugin(write):
    file = str(write("controllers.yaml", CONTROLLERS))
    return {"type": "ros2_control", "parameters": file, "spawn": ["states", "forward"]}


def positions(client, names=JOINTS):
    joints = client.step(0).joints
    return [joints.position[joints.name.index(name)] for name in names]


def step_until(client, condition, meanwhile=lambda: None):
    """A message to a controller arrives when it will, and a broadcaster may skip a cycle."""
    return client.until(lambda: condition() or (meanwhile(), client.step(10)) is None, 60)


def latest(client, kind, topic):
    received = client.subscribe(kind, topic, 10, first=False)
    step_until(client, lambda: received)
    client.node.destroy_subscription(received.subscription)
    return received[-1]


def command(client, controller, values, condition):
    publisher = client.node.create_publisher(Float64MultiArray, f"{controller}/commands", 1)
    message = Float64MultiArray(data=list(map(float, values)))
    step_until(client, condition, lambda: publisher.publish(message))
    client.node.destroy_publisher(publisher)


def reset(client, **fields):
    client.ok(srv.ResetEpisode, "reset_episode", **fields)


def tagged(content):
    tag = f'<plugin filename="gz_ros2_control-system">{content}</plugin>'
    return pendulum(extra=f"{block('j')}<gazebo>{tag}</gazebo>")


def manager_process(client):
    (process,) = client.process.process.children()
    return process


def shared_files(process):
    mapped = {Path(part.path) for part in process.memory_maps()}
    own = {file.path.removesuffix("_el") for file in process.open_files()}
    return [file for file in mapped if str(file) in own and "port" not in file.name]


def test_a_trajectory_repeats_bit_for_bit_after_a_reset_and_a_rewind(start):
    client, ends = start(ARM), []
    assert set(Manager(client).states().values()) == {"active"}
    for rewind in (False, True, False):
        assert positions(client) == START
        goal = client.goal(*FOLLOW, trajectory=trajectory(JOINTS, GOAL))
        assert goal.accepted
        client.step(300)
        ends.append(positions(client))
        client.step(300)
        assert client.outcome(goal).status == GoalStatus.STATUS_SUCCEEDED
        assert positions(client) == pytest.approx(GOAL, abs=1e-4)
        reset(client, rewind_clock=rewind)
    assert ends[0] == ends[1] == ends[2]
    assert 0.2 < ends[0][0] < 0.4


def test_a_reset_aborts_the_goal_and_the_arm_stays_where_it_was_put(start):
    client = start(ARM)
    goal = client.goal(*FOLLOW, trajectory=trajectory(JOINTS, GOAL))
    outcome = goal.get_result_async()
    client.step(250)
    state, halfway = client.ok(srv.SaveState, "save_state").state, positions(client)
    reset(client)
    assert client.result(outcome).status == GoalStatus.STATUS_ABORTED
    client.step(500)
    assert positions(client) == pytest.approx(START, abs=1e-4)
    client.ok(srv.RestoreState, "restore_state", state=state)
    client.step(500)
    assert positions(client) == pytest.approx(halfway, abs=1e-4)
    client.ok(srv.Reload, "reload")
    assert stamp(latest(client, JointState, "/joint_states")) <= client.now()


def test_the_spawner_and_switches_among_interfaces_work_while_paused(start, launch):
    client = start(ARM)
    manager, spawner = Manager(client), program("controller_manager", "spawner")
    manager.switch(stop=["arm_controller"])
    assert launch(client, [spawner, "velocity_controller"]).wait() == 0
    assert manager.states()["velocity_controller"] == "active"
    assert client.now() == 0
    command(client, "/velocity_controller", [0.5] + [0] * 5, lambda: positions(client)[0] > 0.1)
    assert client.step(50).joints.velocity[0] == pytest.approx(0.5, abs=1e-4)

    manager.load("position_controller")
    manager.switch(["position_controller"], ["velocity_controller"])
    at_switch = positions(client)
    client.step(250)
    assert positions(client) == pytest.approx(at_switch, abs=0.006)
    arrived = pytest.approx(GOAL, abs=1e-4)
    command(client, "/position_controller", GOAL, lambda: positions(client) == arrived)

    manager.load("effort_controller")
    manager.switch(["effort_controller"], ["position_controller"])
    pushed = pytest.approx(2.5)
    command(
        client, "/effort_controller", [2.5] * 6, lambda: client.step(0).joints.effort[1] == pushed
    )


def test_the_gripper_moves_its_mimic_and_the_wrist_feels_the_hand(start):
    client = start(ARM)
    action = (ParallelGripperCommand, "/gripper_controller/gripper_cmd")
    goal = client.goal(*action, command=JointState(name=["finger"], position=[0.01]))
    client.step(500)
    assert client.outcome(goal).result.reached_goal
    states = latest(client, JointState, "/joint_states")
    assert states.position[states.name.index("finger_mirror")] == pytest.approx(0.01, abs=1e-4)
    force = latest(client, WrenchStamped, "/wrench_broadcaster/wrench").wrench.force
    assert force.z == pytest.approx(-0.6 * 9.81 * math.cos(3.0), rel=1e-3)


def test_the_base_drives_and_its_odometry_starts_afresh_after_a_rewind(start):
    client = start(BASE)
    publisher = client.node.create_publisher(TwistStamped, "/base_controller/cmd_vel", 1)
    twist = TwistStamped()
    twist.twist.linear.x, twist.twist.angular.z = 0.3, 0.4
    step_until(
        client, lambda: positions(client, ["left_wheel"])[0] > 6, lambda: publisher.publish(twist)
    )
    imu = latest(client, Imu, "/imu_broadcaster/imu")
    assert imu.angular_velocity.z == pytest.approx(0.4, rel=0.05)
    assert imu.linear_acceleration.z == pytest.approx(9.81, rel=0.05)
    client.step(1000)  # The command times out.
    odometry = latest(client, Odometry, "/base_controller/odom").pose.pose.position
    true = client.ok(srv.GetBodyState, "get_body_state", name="base_link").state.pose.pose.position
    assert odometry.x > 0.3
    assert (odometry.x, odometry.y) == pytest.approx((true.x, true.y), abs=0.02)
    tuned = parameters({"cmd_vel_timeout": 2.0})
    client.call(SetParameters, "/base_controller/set_parameters", parameters=tuned)
    reset(client, rewind_clock=True)
    kept = client.call(GetParameters, "/base_controller/get_parameters", names=["cmd_vel_timeout"])
    assert kept.values[0].double_value == 2
    afresh = latest(client, Odometry, "/base_controller/odom")
    assert afresh.pose.pose.position.x == pytest.approx(0, abs=1e-3)
    assert stamp(afresh) <= client.now()


def test_a_tag_starts_one_manager_for_each_entity(serve, write):
    write(
        "controllers.yaml",
        CONTROLLERS.replace(
            "forward:",
            "    forward: {type: forward_command_controller/ForwardCommandController}\nforward:",
        ),
    )
    robot = str(write("arm.urdf", tagged("<parameters>controllers.yaml</parameters>")))
    entities = {
        name: {"modelfile": robot, "namespace": name, "model": {"pose": f"0 {y} 0"}}
        for y, name in enumerate(("left", "right"))
    }
    client = serve(entities=entities)
    for name in entities:
        manager = Manager(client, f"/{name}")
        manager.load("forward")
        manager.switch(["forward"])
    command(client, "/left/forward", [0.5], lambda: positions(client, ["left/j"])[0] > 0.499)
    assert positions(client, ["right/j"]) == pytest.approx([0], abs=1e-4)


def test_a_tags_manager_has_its_name_and_its_broadcaster_takes_over_joint_states(serve, write):
    """The manager would keep a path with `robot_description` from its controllers."""
    named_frame = "states:\n  ros__parameters: {frame_id: broadcast}\n"
    write(
        "my_robot_description.yaml", CONTROLLERS.replace("controller_manager", "boss") + named_frame
    )
    content = "<parameters>my_robot_description.yaml</parameters>"
    content += "<controller_manager_name>boss</controller_manager_name>"
    client = serve(write("arm.urdf", tagged(content)))
    assert latest(client, JointState, "/joint_states").header.frame_id == ""
    manager = Manager(client, node="boss")
    manager.load("states")
    manager.switch(["states"])
    received = client.subscribe(JointState, "/joint_states", first=False)

    def last_frames():
        return [message.header.frame_id for message in received[-20:]]

    step_until(client, lambda: last_frames() == ["broadcast"] * 20)


def test_an_mjcf_takes_its_description_from_the_topic_and_turns_a_transmission(serve, plugin):
    transmission = """<transmission name="gear"><plugin>transmission_interface/SimpleTransmission</plugin>
      <actuator name="rotor" role="actuator1"/><joint name="j" role="joint1">
      <mechanical_reduction>4</mechanical_reduction></joint></transmission>"""
    rotor = '<body><joint name="rotor"/><geom size=".1"/></body>'
    model = mjcf(rotor, '<actuator><position joint="rotor" kp="20" dampratio="1"/></actuator>')
    client = serve(model, wait=False, MujocoPlugins=[plugin | {"timeout": 60}])
    publisher = client.node.create_publisher(String, "/robot_description", LATCHED)
    publisher.publish(String(data=pendulum(extra=block("j", more=transmission))))
    client.wait_for_model()
    arrived = pytest.approx([1.2], abs=1e-4)
    command(client, "/forward", [0.3], lambda: positions(client, ["rotor"]) == arrived)
    assert latest(client, JointState, "/joint_states").position == pytest.approx([0.3], abs=1e-4)


def test_enforced_limits_give_the_joints_speed_at_any_update_rate(serve, write, plugin):
    limited = "update_rate: 20\n    enforce_command_limits: true"
    write("controllers.yaml", CONTROLLERS.replace("update_rate: 100", limited))
    robot = write("arm.urdf", pendulum(velocity=0.5, extra=block("j")))
    client = serve(robot, MujocoPlugins=[plugin])
    command(client, "/forward", [1], lambda: positions(client, ["j"])[0] > 0.01)
    (before,) = positions(client, ["j"])
    client.step(500)
    assert positions(client, ["j"])[0] - before == pytest.approx(0.5, abs=0.03)


def test_a_gpio_holds_what_is_written_until_a_reset(serve, write, plugin):
    """It has the name of a joint's interface, so that the joint state broadcaster shows it."""
    initial = (
        '<state_interface name="position"><param name="initial_value">7</param></state_interface>'
    )
    gpio = f'<gpio name="j"><command_interface name="position"/>{initial}</gpio>'
    urdf = pendulum(extra=block("hinge", more=gpio, interfaces=COMMANDS + STATES))
    urdf = urdf.replace('<joint name="j" type', '<joint name="hinge" type')
    shows_all = "states:\n  ros__parameters: {use_urdf_to_filter: false}\n"
    write("controllers.yaml", CONTROLLERS + shows_all)
    client = serve(write("arm.urdf", urdf), MujocoPlugins=[plugin])

    def value():
        states = latest(client, JointState, "/joint_states")
        return states.position[states.name.index("j")]

    assert value() == 7
    command(client, "/forward", [3], lambda: value() == 3)
    reset(client)
    assert value() == 7


def test_a_controller_that_fails_to_start_refuses_the_load_with_the_managers_reason(
    serve, write, plugin
):
    write("controllers.yaml", CONTROLLERS.replace("joints: [j]", "joints: [k]"))
    robot = write("arm.urdf", pendulum(extra=block("j")))
    server = serve(robot, wait=False, MujocoPlugins=[plugin]).process
    assert server.wait() != 0
    refusal = server.output.partition("/controller_manager failed")[2]
    assert "k/position" in refusal


def test_a_crashed_manager_pauses_the_simulation_and_leaves_nothing(serve, write, plugin):
    client = serve(write("arm.urdf", pendulum(extra=block("j"))), MujocoPlugins=[plugin])
    process = manager_process(client)
    files = shared_files(process)
    client.ok(srv.SetPause, "set_pause", paused=False)
    process.kill()
    client.until(lambda: client.info().paused)
    assert "/controller_manager has ended on signal 9" in client.process.output
    assert [file for file in files if file.exists()] == []


def test_the_manager_ends_and_leaves_nothing_when_the_server_is_killed(start):
    client = start(ARM)
    process = manager_process(client)
    files = shared_files(process)
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.process.process.send_signal(signal.SIGKILL)
    wait_until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
    assert [file for file in files if file.exists()] == []


def test_a_free_run_replays_without_the_manager(start, tmp_path):
    client = start(ARM, f"record:={tmp_path}/run.mcap", "realtime:=-1")
    client.ok(srv.SetPause, "set_pause", paused=False)
    client.outcome(client.goal(*FOLLOW, trajectory=trajectory(JOINTS, GOAL)))
    client.ok(srv.SetPause, "set_pause", paused=True)
    last = positions(client)
    assert client.process.stop() == 0
    replay = replayed(tmp_path / "run.mcap")
    assert replay.difference is None
    assert replay.positions(JOINTS).tolist() == last
    assert last == pytest.approx(GOAL, abs=0.01)
