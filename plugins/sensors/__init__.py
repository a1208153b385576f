"""`sensors`: every sensor of the model, alone and in compounds, with and without noise."""

from mujoco_ros_plugins.sensors.plugin import Sensors

__all__ = ["Sensors"]
