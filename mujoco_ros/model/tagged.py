"""A robot's settings, completed by the sensors and plugins that its file has."""

from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import PLUGINS, flatten
from mujoco_ros.model.document import Document
from mujoco_ros.model.gazebo.tags import Tags


def read_tags(document: Document, config: Config) -> Tags:
    if document.robot is None:
        return Tags()
    from mujoco_ros.model.gazebo.translation import translate  # Other models start sooner without.

    settings = config.settings.model
    by_default = not config.lists_plugins and settings.drives != "servo"
    is_honoured = by_default if settings.gazebo is None else settings.gazebo
    return translate(document.robot, document.source, is_honoured)


def with_tags(config: Config, tags: Tags, document: Document) -> Config:
    """What the config itself says wins. From here on, it names all its plugins."""
    source = document.source
    layer = flatten(tags.settings | {PLUGINS: tags.plugins}, str(source), source.folder)
    return config.completed(layer, list(tags.plugins))
