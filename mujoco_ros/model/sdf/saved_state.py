"""Gazebo Classic saves a world's models as they were inserted, and in <state> where they are."""

from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from mujoco_ros.model.sdf.parts import Model, Shape
from mujoco_ros.model.sdf.poses import Pose, read_pose
from mujoco_ros.model.sdf.values import Floats, numbers, within


def _scaled(shape: Shape, scale: Floats) -> Shape:
    """What is round stays so."""
    factors, pose = scale.copy(), shape.pose.copy()
    if shape.kind == "sphere":
        factors[:] = scale.max()
    elif shape.kind in ("cylinder", "capsule", "cone"):
        factors[:2] = scale[:2].max()
    pose[:3, 3] *= scale
    return replace(shape, pose=pose, size=shape.size * factors)


class SavedState:
    """The poses and the sizes that a world was saved with."""

    def __init__(self, world: Element) -> None:
        self._entries = {
            (entry.tag, entry.get("name")): entry for entry in world.findall("state/*")
        }

    def pose(self, kind: str, name: str, otherwise: Pose) -> Pose:
        """Of a `model` or a `light`."""
        entry = self._entries.get((kind, name))
        if entry is None or entry.find("pose") is None:
            return otherwise
        with within(entry):
            return read_pose(entry).pose

    def resized(self, name: str, model: Model) -> Model:
        if (entry := self._entries.get(("model", name))) is None:
            return model
        with within(entry):
            scale = numbers(entry, "scale", 1, 1, 1)
        if np.all(scale == 1):
            return model
        links = [
            replace(link, shapes=tuple(_scaled(shape, scale) for shape in link.shapes))
            for link in model.links
        ]
        return replace(model, links=links)
