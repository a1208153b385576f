"""Puts the parts of a nested model into the model around it."""

import copy
from dataclasses import replace
from xml.etree.ElementTree import Element

from mujoco_ros.model.sdf.frames import WORLD
from mujoco_ros.model.sdf.parts import Joint, Model
from mujoco_ros.model.sdf.poses import Pose


def made_static(model: Model) -> Model:
    return replace(model, links=[replace(link, is_static=True) for link in model.links])


def _scoped_joint(joint: Joint, prefix: str, pose: Pose) -> Joint:
    return replace(
        joint,
        name=prefix + joint.name,
        parent=joint.parent if joint.parent == WORLD else prefix + joint.parent,
        child=joint.child if joint.child == WORLD else prefix + joint.child,
        pose=pose @ joint.pose,
        axes=tuple(
            replace(axis, leader=axis.leader and prefix + axis.leader) for axis in joint.axes
        ),
    )


def _scoped_plugin(plugin: Element, prefix: str, joints: set[str]) -> Element:
    """A plugin names its own model's joints without a scope."""
    scoped = copy.deepcopy(plugin)
    for element in scoped.iter():
        if (name := (element.text or "").strip()) in joints:
            element.text = prefix + name
    return scoped


def absorb(outer: Model, inner: Model, prefix: str, pose: Pose) -> None:
    """`pose` is that of `inner` in `outer`, and its names get `prefix`."""
    outer.links += [
        replace(link, name=prefix + link.name, pose=pose @ link.pose) for link in inner.links
    ]
    outer.joints += [_scoped_joint(joint, prefix, pose) for joint in inner.joints]
    joints = {joint.name for joint in inner.joints}
    outer.plugins += [_scoped_plugin(plugin, prefix, joints) for plugin in inner.plugins]
    outer.controls += inner.controls
