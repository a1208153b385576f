"""The product as its users start it."""

import shutil

import pytest
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import Empty
from support.models import fetch

pytestmark = pytest.mark.skipif(
    not shutil.which("ros2"), reason="the embedded runtime has no `ros2` command; source ROS 2"
)
LAUNCH = ["ros2", "launch", "mujoco_ros", "sim.launch.py"]


def test_launch_param_and_topic(connect, launch, write):
    client = connect()
    config = write(
        "fetch.yaml", "cam_config: {lidar: {stream_type: 7, width: 64, height: 48}}\nseed: 5"
    )
    server = launch(client, [*LAUNCH, f"modelfile:={fetch()}", f"config:={config}"])
    client.wait_for_model()

    def param(verb, *arguments):
        process = launch(
            client,
            [
                "ros2",
                "param",
                verb,
                "--no-daemon",
                "--spin-time",
                "3",
                "/mujoco_server",
                *arguments,
            ],
        )
        process.wait()
        return process.output

    assert "successful" in param("set", "timestep", "0.001")
    assert "0.001" in param("get", "timestep") and client.get("seed") == 5
    assert "cone: must be one of" in param("set", "cone", "round")
    before = client.get_all()
    dump = write("dump.yaml", param("dump"))
    loaded = param("load", dump)
    assert loaded.count("successful") == len(before) and client.get_all() == before

    client.subscribe(JointState, "/joint_states", 1)
    for plane in ("rgb", "depth", "segmented"):
        client.subscribe(Image, f"cameras/lidar/{plane}/image_raw", 1)
    rate = launch(client, ["ros2", "topic", "hz", "/joint_states"], PYTHONUNBUFFERED="1")
    client.until(lambda: "average rate" in rate.output)
    client.call(Empty, "shutdown")
    assert server.wait() == 0

    launch(again := connect(), [*LAUNCH, f"config:={dump}"])
    again.wait_for_model()
    assert again.get("timestep", "cam_config.lidar.width") == [0.001, 64]


def test_the_demo_in_a_namespace_ends_on_an_interrupt(connect, launch):
    client = connect(server="/a/mujoco_server")
    server = launch(client, [*LAUNCH, "namespace:=a", "unpause:=false"])
    client.wait_for_model()
    assert client.info().paused and client.info().model_path.endswith("arm.xml")
    assert server.stop() == 0 and "finished cleanly" in server.output


def test_a_bad_model_fails_the_launch(connect, launch):
    server = launch(connect(), [*LAUNCH, "modelfile:=/no/such.xml"])
    assert (
        server.wait() != 0
        and "no such model file" in server.output
        and "Traceback" not in server.output
    )


ARM = """<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="serial" default="none"/>
  <link name="base"><collision><geometry><box size="1 1 1"/></geometry></collision></link>
  <link name="tip"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <joint name="joint_$(arg serial)" type="continuous"><parent link="base"/><child link="tip"/></joint>
</robot>"""


@pytest.mark.parametrize("command", [LAUNCH, ["mujoco-ros", "run"]], ids=["launch", "run"])
def test_settings_are_arguments_by_their_dotted_names(connect, launch, write, command):
    arguments = [
        f"modelfile:={write('arm.urdf.xacro', ARM)}",
        "model.xacro_args.serial:=007",
        "model.base:=floating",
        "timestep:=0.001",
        "gravity:=0 0 -1",
        "ls_iter:=7",
        "initial_joint_positions.joint_map.joint_007:=0.25",
        "model.cameras.eye.fovy:=60",
        "cam_config.eye.width:=48",
        "render_budget.slots:=32",
        "MujocoPlugins.joint_states.rate:=25",
        "unpause:=false",
    ]
    server = launch(client := connect(), [*command, *arguments])
    client.wait_for_model()
    expected = {
        "model.base": "floating",
        "timestep": 0.001,
        "gravity": "0 0 -1",
        "ls_iterations": 7,
        "cam_config.eye.width": 48,
        "render_budget.slots": 32,
        "MujocoPlugins.joint_states.rate": 25,
    }
    assert client.get(*expected) == list(expected.values())
    joints = client.subscribe(JointState, "/joint_states")[0]
    assert dict(zip(joints.name, joints.position, strict=True)) == {"joint_007": 0.25}
    assert "no such argument" not in server.output
    client.call(Empty, "shutdown")
    assert server.wait() == 0


def test_the_launch_file_warns_of_a_misspelt_argument_and_starts(connect, launch):
    arguments = ["model.bse:=floating", "timstep:=0.001", "rviz:=true", "unpause:=false"]
    server = launch(client := connect(), [*LAUNCH, *arguments])
    client.wait_for_model()
    assert "did you mean model.base?" in server.output
    assert "did you mean timestep?" in server.output
    assert "rviz" not in server.output


def test_the_launch_file_refuses_the_admin_hash_without_showing_it(connect, launch, tmp_path):
    server = launch(connect(), [*LAUNCH, "admin_hash:=opensesame"])
    assert server.wait() != 0
    assert "use admin_hash_file" in server.output
    assert "process started" not in server.output
    assert [log for log in tmp_path.rglob("*.log") if "opensesame" in log.read_text()] == []


def test_the_launch_file_refuses_humble(connect, launch):
    server = launch(connect(), LAUNCH, ROS_DISTRO="humble")
    assert server.wait() != 0
    assert "Jazzy or later" in server.output
    assert "process started" not in server.output


def test_show_args_lists_settings_and_options(connect, launch):
    shown = launch(connect(), [*LAUNCH, "--show-args"])
    assert shown.wait() == 0
    for name in ("modelfile", "model.base", "load_timeout", "timestep"):
        assert f"'{name}':" in shown.output


INCLUDE = """
  <include file="$(find-pkg-share mujoco_ros)/launch/sim.launch.py">
    <arg name="modelfile" value="package://mujoco_ros/assets/worlds/arm.xml"/>
    <arg name="timestep" value="0.001"/>
    <arg name="cam_config.wrist.width" value="48"/>
    <arg name="unpause" value="false"/>
  </include>"""


def test_a_launch_file_with_arguments_of_its_own_can_include_ours(connect, launch, write):
    own = ("model", "world", "use_sim_time", "rviz", "use_namespace", "params_file", "robot.name")
    declarations = "".join(f'<arg name="{name}" default="true"/>' for name in own)
    later = '<arg name="solver" default="ceres"/><log message="solver is $(var solver)"/>'
    parent = write("parent.launch.xml", f"<launch>{declarations}{INCLUDE}{later}</launch>")
    server = launch(client := connect(), ["ros2", "launch", parent, "model:=burger", "seed:=3"])
    client.wait_for_model()
    assert client.get("timestep", "cam_config.wrist.width", "seed") == [0.001, 48, 3]
    assert "no such argument" not in server.output
    assert "solver is ceres" in server.output


def test_a_group_keeps_an_argument_of_the_same_name_from_the_server(connect, launch, write):
    group = f'<group forwarding="false">{INCLUDE}</group>'
    parent = write(
        "parent.launch.xml", f'<launch><arg name="solver" default="ceres"/>{group}</launch>'
    )
    launch(client := connect(), ["ros2", "launch", parent])
    client.wait_for_model()
    assert client.get("timestep") == 0.001
