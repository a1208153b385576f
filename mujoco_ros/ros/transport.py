"""Middleware defaults for a process that is the server's own."""

import contextlib
import importlib.util
import os
import shutil
import sys
from pathlib import Path

from mujoco_ros.config.paths import find_package
from mujoco_ros.errors import ConfigError, StateError
from mujoco_ros.ros_release import require_jazzy_or_later

_PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
_SPARE_SHARED_MEMORY = 256 << 20  # A few servers would fill a container's 64 MiB, and crash.


def is_embedded() -> bool:
    """Whether ROS comes from the wheels of the `ros` extra."""
    return importlib.util.find_spec("ros_wheels_bootstrapper") is not None


def prepare_embedded_runtime() -> None:
    """What sourcing a setup file would do. Discovery stays on this machine by default."""
    if is_embedded():
        if (wanted := os.environ.get("RMW_IMPLEMENTATION")) not in (None, "", "rmw_fastrtps_cpp"):
            raise ConfigError(
                f"RMW_IMPLEMENTATION is {wanted}, but the embedded runtime has Fast DDS only;"
                " unset it, or source a ROS 2 installation"
            )
        os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")


def require_ros() -> None:
    """Call it before importing rclpy, which exits over a middleware that it lacks."""
    require_jazzy_or_later()
    if importlib.util.find_spec("rclpy") is None:
        raise StateError("no ROS 2 here: source an installation, or install the `ros` extra")
    prepare_embedded_runtime()


def check_shared_memory() -> str:
    """Raises OSError if there is too little for the profile."""
    free = shutil.disk_usage("/dev/shm").free
    text = f"/dev/shm has {free >> 20} MiB free"
    if free < _SPARE_SHARED_MEMORY:
        raise OSError(f"{text}, so large images may get lost")
    return text


def _fast_dds_major() -> int:
    """With version 3, the package that the middleware depends on was renamed."""
    middleware = find_package("rmw_fastrtps_shared_cpp")
    return 3 if middleware and ">fastdds<" in (middleware / "package.xml").read_text() else 2


def _wants_shared_memory_segment() -> bool:
    """A profile's transport is added to those that FASTDDS_BUILTIN_TRANSPORTS selects, so it
    would bring back the shared memory that `UDPv4` is meant to remove."""
    transports, _, options = os.environ.get("FASTDDS_BUILTIN_TRANSPORTS", "").partition("?")
    return transports in ("", "DEFAULT", "DEFAULTv6", "SHM") and not options


def choose_fast_dds_profile() -> None:
    """A profile of the user's own is left alone. Ours changes three things.

    - The shared-memory segment holds all planes of a 720p capture. The default one (512 KiB) is
      smaller than one image. This is left out if the user has chosen other transports.
    - A request to resend is ignored for 4 ms, less than a reader waits before it asks. With the
      default of 0, each reliable message wakes the timer thread.
    - Heartbeats go out every 0.1 s, not every 3 s, so that an ignored request soon comes again.
    """
    in_folder = any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    if in_folder or any(map(os.environ.get, _PROFILE_VARIABLES.values())):
        return
    with contextlib.suppress(OSError):
        major = _fast_dds_major()
        if _wants_shared_memory_segment():
            check_shared_memory()
            profile = f"fastdds_{major}.xml"
        else:
            profile = f"fastdds_{major}_timing.xml"
        os.environ[_PROFILE_VARIABLES[major]] = str(Path(__file__).with_name(profile))
