"""Reads a model without a server."""

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.reader import compile_model, open_model


def compiled(source, containment=None, **settings):
    """The model and its description."""
    settings, containment = ModelSettings(**settings), containment or Containment()
    document = open_model(source, settings, containment)
    return compile_model(document, settings, containment=containment)
