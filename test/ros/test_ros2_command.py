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
