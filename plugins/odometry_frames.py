"""The TF frames of a driven base: its footprint, and the way from `world` to its odometry."""

import weakref
from typing import Protocol

import mujoco
import numpy as np

from mujoco_ros import ConfigError, Names, PluginContext, Transform


class OdometrySource(Protocol):
    """A plugin that estimates where a base is."""

    context: PluginContext
    base_body: int  # The body whose pose the base frame has.

    def odometry_transform(self) -> Transform:
        """From the odometry frame to the base frame, now."""


# By world, then by plugin name. It keeps neither alive.
_sources: weakref.WeakKeyDictionary[Names, weakref.WeakValueDictionary[str, OdometrySource]]
_sources = weakref.WeakKeyDictionary()


def announce(source: OdometrySource) -> None:
    """Lets `ground_truth` find it, in whichever order the two are listed."""
    context = source.context
    _sources.setdefault(context.names, weakref.WeakValueDictionary())[context.name] = source


def world_to_odometry(context: PluginContext, data: mujoco.MjData) -> list[Transform]:
    """For each odometry frame that is a root of TF, the pose that puts its base where it is."""
    found: dict[str, Transform] = {}
    for source in _sources.get(context.names, {}).values():
        odom, base, position, quaternion = source.odometry_transform()
        is_sent = context.ros.frame_parent(base) == odom
        is_root = not context.ros.frame_parent(odom) and odom not in context.names.ids("body")
        if is_sent and is_root and odom not in found:
            body = source.base_body
            in_base = (np.empty(3), np.empty(4))
            in_world = (np.empty(3), np.empty(4))
            mujoco.mju_negPose(*in_base, np.array(position), np.array(quaternion))
            mujoco.mju_mulPose(*in_world, data.xpos[body], data.xquat[body], *in_base)
            found[odom] = Transform("world", odom, *in_world)
    return list(found.values())


def send_footprint(context: PluginContext, frames: tuple[str, str], height: float) -> None:
    """`frames` are the base frame and a new one, which lies that far below it."""
    base, footprint = frames
    if footprint in context.names.ids("body"):
        raise ConfigError(
            f"footprint_frame_id: the model has a body '{footprint}' already;"
            " give it as base_frame_id instead"
        )
    position = (0.0, 0.0, -round(height, 9))  # The same in every pose, to the last bit.
    context.ros.static_transform(Transform(base, footprint, position, (1, 0, 0, 0)))
