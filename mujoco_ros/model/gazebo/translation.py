"""Turns a robot's sensors and plugins into settings."""

from xml.etree.ElementTree import Element

from mujoco_ros.model.gazebo.tags import Tags
from mujoco_ros.model.source import ModelSource


def translate(robot: Element, source: ModelSource, is_honoured: bool) -> Tags:
    """Unless they are honoured, the tags give no settings, and are listed as left out."""
    return Tags()
