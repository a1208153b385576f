"""`mujoco-ros doctor`: what works on this machine, and how to mend what does not."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from collections.abc import Callable

import mujoco_ros
from mujoco_ros.ros import transport

_REBUILD = "rebuild: `./dev exec true` in a checkout, or `colcon build` in a workspace"
_STANDARD = ("diagnostic", "geometry", "nav", "rosgraph", "sensor", "tf2", "trajectory")
_FOUNDATIONS = ("Python packages", "MuJoCo", "C++ modules")  # Most other probes need them.
_SCENE = """<mujoco><worldbody>
  <camera name="eye"/><geom size="1" pos="0 0 -3"/>
</worldbody></mujoco>"""


def _mujoco() -> str:
    return str(importlib.import_module("mujoco").__version__)


def _native() -> str:
    from mujoco_ros.native import render

    backends = [name for name, at in render.BackendChoice.__members__.items() if render.offers(at)]
    gui = "ON" if render.WITH_GUI else "OFF"
    return f"WITH_GUI={gui}; render_backend may be {', '.join(backends) or 'none'}"


def _cameras() -> str:
    from mujoco_ros.core.operations.status import get_status

    with mujoco_ros.MujocoEnv(config={"cam_config": {"eye": {"width": 16, "height": 16}}}) as env:
        env._server.log.disabled = True
        env.load_from_string(_SCENE)
        if not env.camera("eye").copy_rgb().any():
            raise RuntimeError("the test picture is black")
        status = env._server.call(get_status, "")
    return f"{status.backend} on {status.gl_renderer}"


def _ros() -> str:
    source = (
        "embedded"
        if transport.is_embedded()
        else f"sourced ({os.environ.get('ROS_DISTRO', 'unknown')})"
    )
    transport.prepare_embedded_runtime()
    discovery = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    middleware = importlib.import_module("rclpy.utilities").get_rmw_implementation_identifier()
    domain = os.environ.get("ROS_DOMAIN_ID", "0")
    return f"{source}, {middleware}, domain {domain}, discovery {discovery}"


def _importable(*modules: str) -> Callable[[], str]:
    def probe() -> str:
        for module in modules:
            importlib.import_module(module)
        return "installed"

    return probe


def _interfaces(*types: str) -> Callable[[], str]:
    def probe() -> str:
        for name in types:
            module, _, kind = name.rpartition(".")
            getattr(importlib.import_module(module), kind).__class__.__import_type_support__()
        return "installed"

    return probe


def _usd_decoder() -> str:
    from mujoco_ros.model.usd.loader import has_decoder

    if not has_decoder():
        raise RuntimeError("this MuJoCo has no USD decoder")
    return "installed"


def _display() -> str:
    from mujoco_ros.native import render

    if not render.WITH_GUI:
        raise RuntimeError("built with WITH_GUI=OFF")
    if not (display := os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise RuntimeError("no display")
    attempt = [sys.executable, "-c", "import glfw, sys; sys.exit(not glfw.init())"]
    if subprocess.run(attempt, capture_output=True, timeout=20).returncode:
        raise RuntimeError(f"GLFW cannot open the display '{display}'")
    return display


# What is probed, whether the server needs it, and the mend.
_PROBES: list[tuple[str, Callable[[], str], bool, str]] = [
    (
        "Python packages",
        _importable("numpy", "yaml", "pydantic.type_adapter"),
        True,
        'pip install numpy pyyaml "pydantic>=2"',
    ),
    ("MuJoCo", _mujoco, True, 'pip install "mujoco>=3.14,<5", and check MUJOCO_GL if it is set'),
    ("C++ modules", _native, True, _REBUILD),
    (
        "cameras",
        _cameras,
        True,
        "apt install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0, or a GPU driver",
    ),
    ("ROS 2", _ros, True, "source a ROS 2 installation, or install the `ros` extra"),
    (
        "own interfaces",
        _interfaces("mujoco_ros_msgs.srv.Reload"),
        True,
        f"with ROS at hand, {_REBUILD}",
    ),
    (
        "standard interfaces",
        _importable(*(f"{at}_msgs.msg" for at in _STANDARD), "std_srvs.srv"),
        True,
        "apt install ros-$ROS_DISTRO-common-interfaces ros-$ROS_DISTRO-tf2-msgs",
    ),
    (
        "shared memory",
        transport.check_shared_memory,
        False,
        "docker run --shm-size=1g, or the like",
    ),
    (
        "control_msgs",
        _interfaces("control_msgs.msg.GripperCommand"),
        False,
        "for trajectories and grippers: apt install ros-$ROS_DISTRO-control-msgs",
    ),
    (
        "simulation_interfaces",
        _interfaces("simulation_interfaces.msg.Result"),
        False,
        "apt install ros-$ROS_DISTRO-simulation-interfaces",
    ),
    (
        "ros2 launch",
        _importable("launch_ros"),
        False,
        "use `mujoco-ros run`, or source a ROS 2 installation",
    ),
    ("entity filters", _importable("re2"), False, "pip install google-re2"),
    ("JPEG", _importable("cv2"), False, "pip install opencv-python-headless"),
    (
        "URDF meshes, xacro",
        _importable("trimesh", "collada", "PIL", "xacro"),
        False,
        "install the `urdf` extra",
    ),
    ("USD checks", _importable("pxr.Usd"), False, "install the `usd` extra"),
    ("USD loading", _usd_decoder, False, 'pip install "mujoco[usd]==4.1.0", and rebuild'),
    ("viewer window", _display, False, "use viewer:=web, or none"),
    ("web viewer", _importable("mujoco.studio.launch_web"), False, "use MuJoCo 4.1 or later"),
]


def main(arguments: list[str]) -> int:
    epilog = "Exit status: 1 if something that the server needs is missing."
    argparse.ArgumentParser(
        prog="mujoco-ros doctor", description=__doc__, epilog=epilog
    ).parse_args(arguments)
    print(
        f"mujoco_ros {mujoco_ros.__version__},"
        f" Python {platform.python_version()}, {platform.machine()}"
    )
    healthy = True
    for name, probe, needed, mend in _PROBES:
        try:
            print(f"ok       {name:23}{probe()}")
        except Exception as error:
            healthy = healthy and not needed
            print(f"{'MISSING' if needed else 'absent':9}{name:23}{error}\n{'':32}-> {mend}")
            if name in _FOUNDATIONS:
                break
    return 0 if healthy else 1
