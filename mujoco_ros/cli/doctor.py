"""`mujoco-ros doctor`: what works on this machine, and how to mend what does not."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mujoco_ros
from mujoco_ros.ros import transport
from mujoco_ros.ros_release import require_jazzy_or_later

_REBUILD = "rebuild: `./dev exec true` in a checkout, or `colcon build` in a workspace"
_STANDARD = ("diagnostic", "geometry", "nav", "rosgraph", "sensor", "tf2", "trajectory")
_FOUNDATIONS = ("Python packages", "MuJoCo", "C++ modules")  # Most other probes need them.
_SCENE = """<mujoco><worldbody>
  <camera name="eye"/><geom size="1" pos="0 0 -3"/>
</worldbody></mujoco>"""


class _Probe(NamedTuple):
    """One line of the report. `run` says what it has found, or raises."""

    name: str
    run: Callable[[], str]
    mend: str
    needed: bool = False  # Whether the server cannot do without it.


def _mujoco() -> str:
    return str(importlib.import_module("mujoco").__version__)


def _native() -> str:
    from mujoco_ros.native import render

    choices = render.BackendChoice.__members__
    backends = [name for name, choice in choices.items() if render.offers(choice)]
    gui = "ON" if render.WITH_GUI else "OFF"
    return f"WITH_GUI={gui}; render_backend may be {', '.join(backends) or 'none'}"


def _cameras(backend: str) -> str:
    from mujoco_ros.core.operations.status import get_status

    config = {"render_backend": backend, "cam_config": {"eye": {"width": 16, "height": 16}}}
    with mujoco_ros.MujocoEnv(config=config) as env:
        env._server.log.disabled = True
        env.load_from_string(_SCENE)
        if not env.camera("eye").copy_rgb().any():
            raise RuntimeError("the test picture is black")
        status = env._server.call(get_status, "")
    return f"{status.backend} on {status.gl_renderer}"


def _ros() -> str:
    require_jazzy_or_later()
    release = os.environ.get("ROS_DISTRO", "unknown")
    source = "embedded" if transport.is_embedded() else f"sourced ({release})"
    transport.prepare_embedded_runtime()
    discovery = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    middleware = importlib.import_module("rclpy.utilities").get_rmw_implementation_identifier()
    domain = os.environ.get("ROS_DOMAIN_ID", "0")
    return f"{source}, {middleware}, domain {domain}, discovery {discovery}"


def _import(*modules: str) -> str:
    for module in modules:
        importlib.import_module(module)
    return "installed"


def _load_interface(name: str) -> str:
    """An interface can be imported even if its libraries cannot be loaded."""
    module, _, kind = name.rpartition(".")
    interface = getattr(importlib.import_module(module), kind)
    type(interface).__import_type_support__()
    return "installed"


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


_PROBES = [
    _Probe(
        "Python packages",
        partial(_import, "numpy", "yaml", "pydantic.type_adapter"),
        'pip install numpy pyyaml "pydantic>=2"',
        needed=True,
    ),
    _Probe(
        "MuJoCo",
        _mujoco,
        'pip install "mujoco>=3.14,<5", and check MUJOCO_GL if it is set',
        needed=True,
    ),
    _Probe("C++ modules", _native, _REBUILD, needed=True),
    _Probe(
        "cameras",
        partial(_cameras, "fastest"),
        f"leave OFFSCREEN_BACKEND at its default, and {_REBUILD}",
        needed=True,
    ),
    _Probe(
        "OpenGL",
        partial(_cameras, "any"),
        "set render_backend: fastest, since the default needs OpenGL;"
        " or apt install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0, or a GPU driver",
    ),
    _Probe(
        "ROS 2",
        _ros,
        "source a ROS 2 installation (Jazzy or later), or install the `ros` extra",
        needed=True,
    ),
    _Probe(
        "own interfaces",
        partial(_load_interface, "mujoco_ros_msgs.srv.Reload"),
        f"with ROS at hand, {_REBUILD}",
        needed=True,
    ),
    _Probe(
        "standard interfaces",
        partial(_import, *(f"{family}_msgs.msg" for family in _STANDARD), "std_srvs.srv"),
        "apt install ros-$ROS_DISTRO-common-interfaces ros-$ROS_DISTRO-tf2-msgs",
        needed=True,
    ),
    _Probe("shared memory", transport.check_shared_memory, "docker run --shm-size=1g, or the like"),
    _Probe(
        "control_msgs",
        partial(_load_interface, "control_msgs.msg.GripperCommand"),
        "for trajectories and grippers: apt install ros-$ROS_DISTRO-control-msgs",
    ),
    _Probe(
        "simulation_interfaces",
        partial(_load_interface, "simulation_interfaces.msg.Result"),
        "apt install ros-$ROS_DISTRO-simulation-interfaces",
    ),
    _Probe(
        "ros2 launch",
        partial(_import, "launch_ros"),
        "use `mujoco-ros run`, or source a ROS 2 installation",
    ),
    _Probe("entity filters", partial(_import, "re2"), "pip install google-re2"),
    _Probe("JPEG", partial(_import, "cv2"), "pip install opencv-python-headless"),
    _Probe(
        "URDF meshes, xacro",
        partial(_import, "trimesh", "collada", "PIL", "xacro"),
        "install the `urdf` extra",
    ),
    _Probe("concave meshes", partial(_import, "coacd", "scipy"), "install the `concave` extra"),
    _Probe("eval", partial(_import, "gymnasium", "mink", "rich"), "install the `eval` extra"),
    _Probe("recordings", partial(_import, "mcap", "av"), "install the `recording` extra"),
    _Probe("USD checks", partial(_import, "pxr.Usd"), "install the `usd` extra"),
    _Probe("USD loading", _usd_decoder, 'pip install "mujoco[usd]==4.1.0", and rebuild'),
    _Probe("viewer window", _display, "use viewer:=web, or none"),
    _Probe("web viewer", partial(_import, "mujoco.studio.launch_web"), "use MuJoCo 4.1 or later"),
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
    for probe in _PROBES:
        try:
            print(f"ok       {probe.name:23}{probe.run()}")
        except Exception as error:
            healthy = healthy and not probe.needed
            verdict = "MISSING" if probe.needed else "absent"
            print(f"{verdict:9}{probe.name:23}{error}")
            print(f"{'':32}-> {probe.mend}")
            if probe.name in _FOUNDATIONS:
                break
    return 0 if healthy else 1
