"""The real controller manager with the real topic hardware, against `joint_control`."""

import re

import pytest
import yaml
from geometry_msgs.msg import TwistStamped
from mujoco_ros_msgs import srv
from rclpy.duration import Duration
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from support.control import Manager, missing, program, trajectory
from support.models import ROOT
from support.ros import LATCHED
from support.topic_route import position_of, robot
from trajectory_msgs.msg import JointTrajectory

LACKING = missing(
    *("joint_state_topic_hardware_interface", "forward_command_controller"),
    *("diff_drive_controller", "joint_trajectory_controller"),
)
pytestmark = pytest.mark.skipif(bool(LACKING), reason=LACKING)

ALWAYS = '<param name="trigger_joint_command_threshold">-1</param></hardware>'


def controllers(update_rate):
    forward = "forward_command_controller/ForwardCommandController"
    nodes = {
        "controller_manager": {
            "update_rate": update_rate,
            "position": {"type": forward},
            "velocity": {"type": forward},
            "follow": {"type": "joint_trajectory_controller/JointTrajectoryController"},
        },
        "position": {"joints": ["lift", "turn"], "interface_name": "position"},
        "velocity": {"joints": ["lift"], "interface_name": "velocity"},
        "follow": {
            "joints": ["lift"],
            "command_interfaces": ["position"],
            "state_interfaces": ["position", "velocity"],
        },
    }
    return yaml.safe_dump({name: {"ros__parameters": own} for name, own in nodes.items()})


@pytest.fixture
def start(serve, launch, write):
    """A running server, and a manager in which the first of the loaded controllers is active."""

    def start(urdf, parameters, loaded, **settings):
        client = serve(write("robot.urdf", urdf), unpause=True, **settings)
        client.node.create_publisher(String, "/robot_description", LATCHED).publish(
            String(data=urdf)
        )
        command = [program("controller_manager", "ros2_control_node"), "--ros-args"]
        command += ["--params-file", write("controllers.yaml", parameters)]
        launch(client, [*command, "-p", "use_sim_time:=true", "-p", "thread_priority:=0"])
        client.until(
            lambda: "sends the commands" in client.process.output or has_warned(client), 60
        )
        manager = Manager(client)
        for name in loaded:
            manager.load(name)
        manager.switch(start=loaded[:1])
        return client, manager

    return start


def has_warned(client):
    return "has an update_rate of" in client.process.output


def run_for(client, seconds):
    end = client.now() + seconds * 1e9
    client.until(lambda: client.now() > end)


def command(client, controller, values, condition):
    publisher = client.publisher(Float64MultiArray, f"/{controller}/commands")
    client.until(lambda: publisher.publish(Float64MultiArray(data=values)) or condition())


def test_the_documented_block_drives_the_base(start):
    block = re.search("```xml\n(.*?)```", (ROOT / "docs/robot-stacks.md").read_text(), re.DOTALL)[1]
    base = (ROOT / "assets/robots/base.urdf").read_text()
    urdf = re.sub("<ros2_control.*</ros2_control>", block, base, flags=re.DOTALL)
    parameters = (ROOT / "config/ros2_control/base_controllers.yaml").read_text()
    client, _ = start(urdf, parameters, ["base_controller"], **{"model.base": "floating"})
    publisher = client.publisher(TwistStamped, "/base_controller/cmd_vel")
    (twist := TwistStamped()).twist.linear.x = 0.3
    client.until(lambda: publisher.publish(twist) or position_of(client, "left_wheel") > 2)
    assert client.step(0).joints.velocity == pytest.approx([5, 5], abs=0.01)
    assert not has_warned(client)


def test_a_reset_sticks_a_switch_acts_and_a_throttled_manager_is_told_of(start):
    client, manager = start(robot(), controllers(500), ["position", "velocity"])
    assert "rate to 500 (it is 100), and clock_rate to 500 (it is 200)" in client.process.output
    command(client, "position", [0.5, 0.3], lambda: position_of(client, "lift") > 0.4999)
    assert position_of(client, "follower") == pytest.approx(0.3, abs=1e-3)
    client.ok(srv.ResetEpisode, "reset_episode")
    run_for(client, 0.3)
    assert position_of(client, "lift") == pytest.approx(0, abs=1e-4)
    command(client, "position", [0.5, 0.2], lambda: position_of(client, "lift") > 0.4999)
    manager.switch(start=["velocity"], stop=["position"])
    command(client, "velocity", [-1.0], lambda: position_of(client, "lift") < 0.2)
    command(client, "velocity", [0.0], lambda: abs(client.step(0).joints.velocity[1]) < 1e-4)
    stopped = position_of(client, "lift")
    run_for(client, 0.5)
    assert stopped < 0.2
    assert position_of(client, "lift") == pytest.approx(stopped, abs=1e-4)


def test_in_lockstep_the_manager_runs_every_cycle_and_a_trajectory_repeats(start):
    plugins = [{"type": "joint_control", "lockstep": True, "lockstep_timeout": 20}]
    urdf = robot().replace("</hardware>", ALWAYS)
    client, _ = start(urdf, controllers(100), ["follow"], clock_rate=100, MujocoPlugins=plugins)
    goals = client.publisher(JointTrajectory, "/follow/joint_trajectory")
    commands = client.subscribe(JointState, "/robot_joint_commands")
    client.ok(srv.SetPause, "set_pause", paused=True)
    runs = []
    for _ in range(2):
        client.ok(srv.ResetEpisode, "reset_episode")
        goal = trajectory(["lift"], [0.0], [0.5])
        goal.points[0].time_from_start.sec = 0
        goal.points[1].time_from_start.sec = 1
        goal.header.stamp = Time(nanoseconds=client.now() + 5 * 10**8).to_msg()
        goals.publish(goal)
        assert goals.wait_for_all_acked(Duration(seconds=10))
        client.step(253)
        commands.clear()
        runs.append([client.step(100).joints.position[1] for _ in range(5)])
        client.until(lambda: len(commands) >= 100)
        assert len(commands) == 100
    assert runs[0][-1] == pytest.approx(0.5, abs=1e-3)
    assert runs[0] == runs[1]
