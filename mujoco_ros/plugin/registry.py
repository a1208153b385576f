"""Finds a plugin's class, and reads its settings."""

import importlib.metadata
import pkgutil

from pydantic import BaseModel

from mujoco_ros.config import schema
from mujoco_ros.config.config import PluginEntry
from mujoco_ros.config.layers import PLUGINS
from mujoco_ros.errors import ConfigError, nearest
from mujoco_ros.plugin.base import Plugin

_GROUP = "mujoco_ros.plugins"
# As mujoco_ros_pkgs names them.
_ALIASES = {
    "mujoco_ros_sensors/MujocoRosSensorsPlugin": "sensors",
    "mujoco_ros_laser/LaserPlugin": "laser",
    "mujoco_ros_mocap/MocapPlugin": "mocap",
}


class _NoSettings(schema.Section):
    pass


def find_classes(entries: tuple[PluginEntry, ...]) -> list[type[Plugin]]:
    installed = importlib.metadata.entry_points(group=_GROUP) if entries else ()
    targets = {point.name: point.value for point in installed}
    return [_find_class(entry, targets) for entry in entries]


def _find_class(entry: PluginEntry, targets: dict[str, str]) -> type[Plugin]:
    target = targets.get(_ALIASES.get(entry.type, entry.type), entry.type)
    if ":" not in target:
        raise ConfigError(
            f"{entry.place}: no plugin type '{entry.type}'; use module:Class, or an installed one:"
            f" {nearest(entry.type, targets, 12)}"
        )
    try:
        found = pkgutil.resolve_name(target)
    except Exception as error:
        raise ConfigError(f"{entry.place}: cannot import {target}: {error!r}") from None
    if not (isinstance(found, type) and issubclass(found, Plugin)):
        raise ConfigError(f"{entry.place}: {target} is not a subclass of mujoco_ros.Plugin")
    return found


def read_settings(kind: type[Plugin], entry: PluginEntry) -> BaseModel:
    return schema.build(
        kind.Config or _NoSettings, entry.settings, f"{PLUGINS}.{entry.name}.", origin=entry.origin
    )
