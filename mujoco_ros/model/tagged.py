"""A robot's settings, completed by the sensors and plugins that its file has."""

from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import PLUGINS, flatten
from mujoco_ros.model.document import Document
from mujoco_ros.model.gazebo.tags import PluginCheck, Tags


def _why_not_honoured(config: Config) -> str:
    settings = config.settings.model
    if settings.gazebo is not None:
        return "" if settings.gazebo else "model.gazebo is false"
    if settings.drives == "servo":
        return "model.drives is servo"
    return f"the config lists {PLUGINS}" if config.lists_plugins else ""


def read_tags(document: Document, config: Config, check_plugin: PluginCheck) -> Tags:
    if document.robot is None:
        return Tags()
    from mujoco_ros.model.gazebo import translation  # Other models start sooner without.

    if reason := _why_not_honoured(config):
        advice = "set `model.gazebo: true` to honour the file's tags"
        return translation.leave_out(document.robot, f"{reason}; {advice}")
    return translation.translate(document.robot, check_plugin)


def with_tags(config: Config, tags: Tags, document: Document) -> Config:
    """What the config itself says wins. From here on, it names all its plugins."""
    source = document.source
    layer = flatten(tags.settings | {PLUGINS: tags.plugins}, str(source), source.folder)
    return config.completed(layer, list(tags.plugins))
