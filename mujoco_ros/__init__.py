"""A MuJoCo simulation server for ROS 2. The names below are the public API; all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mujoco_ros.errors import (
    AccessError,
    ConfigError,
    DivergenceError,
    FrameError,
    FrameStatusCode,
    ModelError,
    MujocoRosError,
    PluginError,
    RequestError,
    StateError,
    UnknownNameError,
)

if TYPE_CHECKING:
    from mujoco_ros import messages
    from mujoco_ros.access import Access
    from mujoco_ros.cameras.frames import Frame
    from mujoco_ros.cameras.handle import CameraHandle
    from mujoco_ros.config.options import RuntimeOptions
    from mujoco_ros.core.observation import Observation
    from mujoco_ros.core.operations.outcomes import Outcome
    from mujoco_ros.env import MujocoEnv
    from mujoco_ros.model.names import Names
    from mujoco_ros.plugin.base import Plugin
    from mujoco_ros.plugin.context import PluginContext
    from mujoco_ros.plugin.control_link import ControlLink
    from mujoco_ros.plugin.endpoints import Goal, Publisher, Transform
    from mujoco_ros.sim.edits.poses import Pose
    from mujoco_ros.sim.holds import Hold
    from mujoco_ros.sim.schedule import Stage, Task
    from mujoco_ros.world.joint_target import JointTarget

__version__ = "0.1.0"
__all__ = [
    "Access",
    "AccessError",
    "CameraHandle",
    "ConfigError",
    "ControlLink",
    "DivergenceError",
    "Frame",
    "FrameError",
    "FrameStatusCode",
    "Goal",
    "Hold",
    "JointTarget",
    "ModelError",
    "MujocoEnv",
    "MujocoRosError",
    "Names",
    "Observation",
    "Outcome",
    "Plugin",
    "PluginContext",
    "PluginError",
    "Pose",
    "Publisher",
    "RequestError",
    "RuntimeOptions",
    "Stage",
    "StateError",
    "Task",
    "Transform",
    "UnknownNameError",
    "messages",
]

# Imported on first use, so that the launch file and `doctor` work where MuJoCo does not.
_LAZY = {
    "Access": "access",
    "CameraHandle": "cameras.handle",
    "ControlLink": "plugin.control_link",
    "Frame": "cameras.frames",
    "Goal": "plugin.endpoints",
    "Hold": "sim.holds",
    "JointTarget": "world.joint_target",
    "MujocoEnv": "env",
    "Names": "model.names",
    "Observation": "core.observation",
    "Outcome": "core.operations.outcomes",
    "Plugin": "plugin.base",
    "PluginContext": "plugin.context",
    "Pose": "sim.edits.poses",
    "Publisher": "plugin.endpoints",
    "RuntimeOptions": "config.options",
    "Stage": "sim.schedule",
    "Task": "sim.schedule",
    "Transform": "plugin.endpoints",
}


def __getattr__(name: str) -> Any:
    if name == "messages":
        return import_module("mujoco_ros.messages")
    if name not in _LAZY:
        raise AttributeError(f"module 'mujoco_ros' has no attribute {name!r}")
    return getattr(import_module(f"mujoco_ros.{_LAZY[name]}"), name)
