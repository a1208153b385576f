"""Which types the installed control_msgs has. Older releases of it lack some."""

import importlib

from mujoco_ros import PluginContext


def is_missing(context: PluginContext, kind: str) -> bool:
    """Whether the package is there without a type such as `control_msgs/msg/JointJog`."""
    if context.node is None:
        return False
    module, _, name = kind.replace("/", ".").rpartition(".")
    try:
        return not hasattr(importlib.import_module(module), name)
    except ImportError:  # Creating the endpoint says which package to install.
        return False
