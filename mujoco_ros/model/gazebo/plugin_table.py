"""Which plugin gives what.

A key is the plugin's file without `lib`, `.so` and a version, in the spelling of the present Gazebo
(`gz-sim-diff-drive-system`) or of Gazebo Classic (`gazebo_ros_diff_drive`). A row raises TagError
to have its tag left out.
"""

import re
from collections.abc import Callable

from mujoco_ros.model.gazebo.body_sensors import classic_force_torque
from mujoco_ros.model.gazebo.control_plugins import CONTROL_PLUGINS
from mujoco_ros.model.gazebo.drive_plugins import DRIVE_PLUGINS
from mujoco_ros.model.gazebo.robot import Robot
from mujoco_ros.model.gazebo.tag import Tag, TagError
from mujoco_ros.model.gazebo.tags import Outcome

Row = Callable[[Tag, Robot], Outcome]
_BUILT_IN_SYSTEMS = (
    *("physics", "scene-broadcaster", "user-commands", "sensors", "imu", "contact"),
    *("forcetorque", "force-torque", "magnetometer"),
)


def _built_in(plugin: Tag, robot: Robot) -> Outcome:
    plugin.ignore("*")
    return Outcome("nothing, as the server does that anyway")


PLUGINS: dict[str, Row] = {
    **{f"gz-sim-{system}-system": _built_in for system in _BUILT_IN_SYSTEMS},
    **CONTROL_PLUGINS,
    "gazebo_ros_ft_sensor": classic_force_torque,
    **DRIVE_PLUGINS,
}


def find_row(plugin: Tag) -> Row:
    """By its file, or else by the class that a Gazebo system has as its name."""
    keys = [plugin.file]
    if system := re.fullmatch(r"(?:gz::sim|ignition::gazebo)::systems::(\w+)", plugin.name):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", system[1]).lower()
        keys.append(f"gz-sim-{words}-system")
    for key in keys:
        if key in PLUGINS:
            return PLUGINS[key]
    raise TagError("it has no counterpart here; set up `MujocoPlugins` for what it does")
