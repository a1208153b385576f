"""A robot's settings, completed by the sensors and plugins that its file has."""

import contextlib
import re

from mujoco_ros import limits
from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import PLUGINS, flatten
from mujoco_ros.model.document import Document
from mujoco_ros.model.gazebo.tags import PluginCheck, Tags

_ADDED = ("model.cameras.", "model.sensors.")
_NAMED_IN_MJCF = re.compile(r"""<(?:camera|site)\s[^<>]*?\bname\s*=\s*["']([^"'<>]*)""")


def _why_not_honoured(config: Config) -> str:
    settings = config.settings.model
    if settings.gazebo is not None:
        return "" if settings.gazebo else "model.gazebo is false"
    if settings.drives == "servo":
        return "model.drives is servo"
    return f"the config lists {PLUGINS}" if config.lists_plugins else ""


def _taken_names(config: Config) -> set[str]:
    """Of the cameras and sensors that the config adds itself, and of those in its world."""
    settings = config.settings.model
    keys = [key.split(".") for key in config.layer if key.startswith(_ADDED)]
    names = {key[2] for key in keys if key[-1] in ("body", "look_at")}
    if settings.world is not None and settings.world.is_file():
        with contextlib.suppress(OSError), settings.world.open(errors="replace") as world:
            names.update(_NAMED_IN_MJCF.findall(world.read(limits.MODEL_FILE_BYTES)))
    return names


def read_tags(document: Document, config: Config, check_plugin: PluginCheck) -> Tags:
    if document.robot is None:
        return Tags()
    from mujoco_ros.model.gazebo import translation  # Other models start sooner without.

    if reason := _why_not_honoured(config):
        advice = "set `model.gazebo: true` to honour the file's tags"
        return translation.leave_out(document.robot, f"{reason}; {advice}")
    folder, packages = document.source.folder, config.settings.model.package_paths
    return translation.translate(
        document.robot, check_plugin, _taken_names(config), folder, packages
    )


def _standby(config: Config, tags: Tags) -> dict[str, bool]:
    """The default plugin gives way to the joint state broadcaster of a tag's controller manager."""
    is_listed = any(entry.name == "joint_states" for entry in config.plugins)
    is_default = is_listed and not config.lists_plugins and "joint_states" not in tags.plugins
    if is_default and "ros2_control" in tags.plugins:
        return {f"{PLUGINS}.joint_states.standby": True}
    return {}


def with_tags(config: Config, tags: Tags, document: Document) -> Config:
    """What the config itself says wins. From here on, it names all its plugins."""
    source = document.source
    settings = tags.settings | {PLUGINS: tags.plugins} | _standby(config, tags)
    layer = flatten(settings, str(source), source.folder)
    return config.completed(layer, list(tags.plugins))
