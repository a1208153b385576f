"""Middleware defaults for a process that is the server's own."""

import contextlib
import importlib.util
import os
import shutil
import sys
from pathlib import Path

_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_SPARE_SHARED_MEMORY = 256 << 20  # A container may have as little as 64 MiB.


def is_embedded() -> bool:
    return importlib.util.find_spec("ros_wheels_bootstrapper") is not None


def prepare_embedded_runtime() -> None:
    """What sourcing a setup file would do. Discovery stays on this machine by default."""
    if is_embedded():
        os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")


def enlarge_shared_memory() -> None:
    """A profile of the user's own is left alone."""
    if any(map(os.environ.get, _PROFILE_VARIABLES)) or any(
        Path().glob("DEFAULT_FAST*_PROFILES.xml")
    ):
        return
    with contextlib.suppress(OSError):
        if shutil.disk_usage("/dev/shm").free >= _SPARE_SHARED_MEMORY:
            renamed = importlib.util.find_spec("rclpy.typing") is not None  # Since Kilted.
            os.environ[_PROFILE_VARIABLES[renamed]] = str(Path(__file__).with_name("fastdds.xml"))
