"""The ways to install, each outside the checkout and from its last commit."""

import os
import subprocess
import sys
import zipfile

import pytest
from sensor_msgs.msg import Image
from support.models import ROOT
from support.ros import pixels

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("MUJOCO_ROS_TEST_INSTALLATION"),
        reason="three full builds take 10 minutes; set MUJOCO_ROS_TEST_INSTALLATION=1",
    ),
    pytest.mark.timeout(1500),
]
SEARCH_PATHS = ["PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"]
OUTSIDE = [
    "env",
    *(f"--unset={name}" for name in [*SEARCH_PATHS, "_ROS_WHEELS_BOOTSTRAP_COMPLETE", "MUJOCO_GL"]),
]
WITHOUT_ROS = """
import importlib.util, mujoco_ros
assert importlib.util.find_spec("rclpy") is None
with mujoco_ros.MujocoEnv(config="package://mujoco_ros/config/demo.yaml") as env:
    assert env.step_and_observe(100, cameras=["wrist"]).frames["wrist"].rgb.any()
"""

# A package that uses the messages, written as migration.md says.
CLIENT_MANIFEST = """<package format="3">
  <name>client</name><version>1.0.0</version><description>A client.</description>
  <maintainer email="client@mujoco-ros.invalid">Nobody</maintainer><license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>mujoco_ros</depend>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""
CLIENT_CMAKE = """cmake_minimum_required(VERSION 3.18)
project(client)
find_package(ament_cmake REQUIRED)
find_package(mujoco_ros_msgs REQUIRED)
add_executable(client client.cc)
target_link_libraries(client ${mujoco_ros_msgs_TARGETS})
install(TARGETS client DESTINATION lib/client)
ament_package()
"""
CLIENT_SOURCE = """#include <mujoco_ros_msgs/srv/set_pause.hpp>
#include <rosidl_typesupport_cpp/service_type_support.hpp>
int main() {
  return !rosidl_typesupport_cpp::get_service_type_support_handle<mujoco_ros_msgs::srv::SetPause>();
}
"""


@pytest.fixture
def run(tmp_path):
    return lambda *command: subprocess.run([*OUTSIDE, *map(str, command)], cwd=tmp_path, check=True)


@pytest.fixture
def see_the_demo(connect, launch):
    def see_the_demo(*command):
        server = launch(client := connect(), [*OUTSIDE, *command])
        assert (
            pixels(client.subscribe(Image, "cameras/workspace_cam/rgb/image_raw", 1)[0]).std() > 10
        )
        assert not client.info().model_path.startswith(str(ROOT)) and server.stop() == 0

    return see_the_demo


def test_a_plain_colcon_build_of_a_clone_and_a_client_package(run, see_the_demo, write):
    run("git", "clone", "--quiet", ROOT, "src/mujoco_ros")
    run(sys.executable, "-m", "colcon", "build")
    see_the_demo(
        "bash",
        "-c",
        "source install/setup.bash && exec install/mujoco_ros/lib/mujoco_ros/mujoco_node",
    )

    write("src/client/package.xml", CLIENT_MANIFEST)
    write("src/client/CMakeLists.txt", CLIENT_CMAKE)
    write("src/client/client.cc", CLIENT_SOURCE)
    # What sourcing ROS would set. The embedded runtime has no setup file.
    sourced = [f"AMENT_PREFIX_PATH={sys.prefix}", f"LD_LIBRARY_PATH={sys.prefix}/lib"]
    run(*sourced, sys.executable, "-m", "colcon", "build")
    run(*sourced, "bash", "-c", "source install/setup.bash && install/client/lib/client/client")


def test_a_wheel(run, see_the_demo, tmp_path):
    run("git", "clone", "--quiet", ROOT, "source")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "wheel", "--no-deps", "./source")
    (wheel,) = tmp_path.glob("mujoco_ros-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = [name for name in archive.namelist() if name.endswith("dist-info/METADATA")]
        assert b"Requires-Dist: mujoco==" in archive.read(metadata)
    run("venv/bin/pip", "install", wheel)
    run("venv/bin/python", "-c", WITHOUT_ROS)
    run("venv/bin/pip", "install", f"{wheel}[ros]")
    see_the_demo("venv/bin/mujoco-ros", "run")

    run("venv/bin/pip", "install", "mujoco==3.14.0")
    changed = subprocess.run(
        [*OUTSIDE, "venv/bin/mujoco-ros", "run"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (
        changed.returncode == 1
        and "Rebuild it" in changed.stderr
        and "Traceback" not in changed.stderr
    )


def test_a_git_url(run, see_the_demo):
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", f"mujoco_ros[ros] @ git+file://localhost{ROOT}")
    see_the_demo("venv/bin/mujoco-ros", "run")
