"""What the server's process makes of the ROS installation and the environment that it finds."""

import os
import sys

import pytest
from support.models import ZOO
from support.ros import server_command

from mujoco_ros import StateError
from mujoco_ros.cli import main
from mujoco_ros.ros_release import require_jazzy_or_later

LARGE_SEGMENT = 16 << 20


def test_run_refuses_humble(connect, launch):
    server = launch(connect(), server_command(), ROS_DISTRO="humble")
    assert server.wait() == 1
    assert "ROS_DISTRO is humble: mujoco_server needs ROS 2 Jazzy or later" in server.output
    assert "Traceback" not in server.output


def test_doctor_reports_humble(monkeypatch, capsys):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    assert main(["doctor"]) == 1
    assert "MISSING  ROS 2                  ROS_DISTRO is humble" in capsys.readouterr().out


def test_an_rclpy_without_event_handlers_is_refused_whatever_its_name(monkeypatch, write):
    monkeypatch.setenv("ROS_DISTRO", "rolling")
    require_jazzy_or_later()
    monkeypatch.syspath_prepend(write("old/rclpy/__init__.py", "").parents[1])
    monkeypatch.delitem(sys.modules, "rclpy")
    with pytest.raises(StateError, match=r"old/rclpy is too old: .* Jazzy or later"):
        require_jazzy_or_later()


@pytest.mark.skipif(
    os.environ.get("RMW_IMPLEMENTATION", "rmw_fastrtps_cpp") != "rmw_fastrtps_cpp",
    reason="the profile is for Fast DDS",
)
@pytest.mark.parametrize(
    ("transports", "has_segment"), [("DEFAULT", True), ("UDPv4", False), ("LARGE_DATA", False)]
)
def test_the_profile_adds_no_transport_to_those_that_the_user_chose(serve, transports, has_segment):
    client = serve(ZOO, variables={"FASTDDS_BUILTIN_TRANSPORTS": transports})
    client.step(1)
    mapped = client.process.process.memory_maps()
    sizes = [part.size for part in mapped if part.path.startswith("/dev/shm/fast")]
    assert (max(sizes, default=0) >= LARGE_SEGMENT) == has_segment
    assert "XMLPARSER" not in client.process.output


def test_a_start_imports_no_extra_that_it_does_not_use(serve):
    client = serve(ZOO, variables={"PYTHONPROFILEIMPORTTIME": "1"})
    client.step(1)
    lines = [line for line in client.process.output.splitlines() if line.startswith("import time:")]
    imported = {line.rpartition("|")[2].strip() for line in lines}
    extras = {"av", "coacd", "collada", "cv2", "gymnasium", "mcap", "mink", "PIL", "pxr"}
    extras |= {"pyarrow", "ray", "rich", "scipy", "trimesh", "xacro"}
    assert "rclpy" in imported
    assert imported & extras == set()
