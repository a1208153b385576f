"""Finds a plugin's class, and reads its settings."""

import importlib.metadata
import pkgutil
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mujoco_ros.config import schema
from mujoco_ros.config.config import PluginEntry
from mujoco_ros.config.layers import PLUGINS, flatten
from mujoco_ros.errors import ConfigError, nearest
from mujoco_ros.plugin.base import Plugin
from mujoco_ros.plugin.folder_modules import FolderModules, is_importable

_GROUP = "mujoco_ros.plugins"
# As mujoco_ros_pkgs names them.
_ALIASES = {
    "mujoco_ros_sensors/MujocoRosSensorsPlugin": "sensors",
    "mujoco_ros_laser/LaserPlugin": "laser",
    "mujoco_ros_mocap/MocapPlugin": "mocap",
}


class _NoSettings(schema.Section):
    """The settings of a plugin that declares none, so that any key is a mistake."""


def find_classes(entries: tuple[PluginEntry, ...]) -> list[type[Plugin]]:
    """The class of each entry, imported if need be."""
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
    found = import_named(target, entry.place, entry.folder)
    if not (isinstance(found, type) and issubclass(found, Plugin)):
        raise ConfigError(f"{entry.place}: {target} is not a subclass of mujoco_ros.Plugin")
    return found


def import_named(target: str, place: str, folder: Path | None) -> Any:
    """What a config names as `module:name`. `folder` is that of the config."""
    full_target = _locate(target, place, folder)
    try:
        return pkgutil.resolve_name(full_target)
    except BaseException as error:  # A module may call sys.exit.
        on_main_thread = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main_thread:
            raise
        problem = repr(error).replace(full_target.removesuffix(target), "")
        raise ConfigError(f"{place}: cannot import {target}: {problem}") from None


def _locate(target: str, place: str, folder: Path | None) -> str:
    """`module:Class` as it can be imported: from Python's path, else from beside the config."""
    module = target.partition(":")[0].partition(".")[0]
    if not module.isidentifier():
        raise ConfigError(
            f"{place}: cannot import {target}: '{module}' is not the name of a module;"
            " for a class Wind in my_plugin.py, write my_plugin:Wind"
        )
    if is_importable(module):
        return target
    looked_in = f"on Python's path ({', '.join(path or '.' for path in sys.path)})"
    if folder is not None:
        beside_config = FolderModules.of(folder)
        if beside_config.holds(module):
            return f"{beside_config.package}.{target}"
        looked_in = f"in {folder} or {looked_in}"
    raise ConfigError(
        f"{place}: cannot import {target}: no module '{module}' {looked_in};"
        f" install it, or put {module}.py beside the config file that names it"
    )


def read_settings(kind: type[Plugin], entry: PluginEntry) -> BaseModel:
    """The entry's settings, checked against the `Config` of its class."""
    return schema.build(
        kind.Config or _NoSettings, entry.settings, f"{PLUGINS}.{entry.name}.", blame=entry.named_by
    )


def check_plugin(name: str, settings: Mapping[str, Any]) -> None:
    """Raises ConfigError unless these settings, with their `type`, would make a plugin."""
    layer = flatten(settings)
    kind = layer.pop("type")
    entry = PluginEntry(name, kind.value, layer, kind)
    read_settings(find_classes((entry,))[0], entry)
