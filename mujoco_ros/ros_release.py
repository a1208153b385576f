"""Refuses a release of ROS 2 that the node cannot start on.

The launch file imports this under ROS's own Python, so it needs the standard library only.
"""

import importlib.machinery
import importlib.util
import os

from mujoco_ros.errors import StateError

_BEFORE_JAZZY = (
    *("ardent", "bouncy", "crystal", "dashing", "eloquent"),
    *("foxy", "galactic", "humble", "iron"),
)
_WAY_OUT = (
    "mujoco_server needs ROS 2 Jazzy or later. Source such a release, or install the `ros` extra"
    " and use a shell without ROS"
)


def require_jazzy_or_later() -> None:
    """Raises StateError if the ROS 2 at hand is older. It imports nothing of ROS."""
    release = os.environ.get("ROS_DISTRO", "")
    if release.lower() in _BEFORE_JAZZY:
        raise StateError(f"ROS_DISTRO is {release}: {_WAY_OUT}")
    rclpy = importlib.util.find_spec("rclpy")
    if rclpy is None or not rclpy.submodule_search_locations:
        return
    folders = list(rclpy.submodule_search_locations)
    if importlib.machinery.PathFinder.find_spec("event_handler", folders) is None:
        raise StateError(f"the rclpy in {folders[0]} is too old: {_WAY_OUT}")
