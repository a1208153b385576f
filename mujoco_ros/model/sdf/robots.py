"""Describes one SDF model: as a URDF, with what that form cannot say added to its spec."""

from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model.concave.geoms import decompose
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.sdf import poses
from mujoco_ros.model.sdf.frames import WORLD
from mujoco_ros.model.sdf.lights import add_light
from mujoco_ros.model.sdf.parts import Joint, Model
from mujoco_ros.model.sdf.shapes import complete_shapes
from mujoco_ros.model.sdf.trees import Tree, is_fixed
from mujoco_ros.model.sdf.urdf_form import UrdfForm, to_urdf
from mujoco_ros.model.sdf.wheeled import mend_inertias
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.geometry import Geometry
from mujoco_ros.model.urdf.motors import stiffen_equality
from mujoco_ros.model.urdf.reader import read_urdf

_PIN_LENGTH = 0.1  # Between the two points by which a hinge closes a loop, in m.


def complete_links(spec: mujoco.MjSpec, form: UrdfForm, geometry: Geometry) -> None:
    complete_shapes(spec, form, geometry.geoms)
    for name, link in form.links.items():
        if not link.has_gravity and not link.is_static:
            spec.body(name).gravcomp = 1
        for light in link.lights:
            add_light(spec.body(name), light)


def decompose_static(
    source: ModelSource, description: Description, form: UrdfForm, containment: Containment
) -> None:
    """Gazebo collides with a mesh's triangles, so scenery is often concave."""
    static = {name for name, link in form.links.items() if link.is_static}
    geoms = [geom for geom in description.spec.geoms if geom.parent.name in static]
    with source.blamed():
        decompose(source, description, geoms, containment)


class Robot:
    """Some of a model's trees, in the model's frame. The first one is not yet free."""

    def __init__(
        self, source: ModelSource, model: Model, trees: list[Tree], is_scenery: bool = False
    ) -> None:
        self._source = source
        self._trees = trees
        self._has_plugins = bool(model.plugins)
        self._form = to_urdf(model, trees, is_scenery)
        self._poses = {WORLD: poses.ORIGIN} | {link.name: link.pose for link in model.links}

    @property
    def urdf(self) -> Element:
        return self._form.robot

    @property
    def base(self) -> str:
        """The link from which the first tree hangs, or the world."""
        root = self._trees[0].root
        return WORLD if root is None else root.name

    def describe(self, settings: ModelSettings, containment: Containment) -> Description:
        description = read_urdf(self._source, self.urdf, settings, containment, self._complete)
        decompose_static(self._source, description, self._form, containment)
        return description

    def _complete(self, description: Description, geometry: Geometry) -> None:
        spec = description.spec
        with self._source.blamed():
            complete_links(spec, self._form, geometry)
        if (root := self._trees[0].root) is not None:
            spec.body(root.name).pos = poses.position_of(root.pose)
            spec.body(root.name).quat = poses.quaternion_of(root.pose)
        for name, (pivot, axis) in self._form.pivots.items():
            joint = spec.joint(name)
            joint.pos = poses.position_of(pivot)
            if axis is not None and axis.stiffness:
                joint.stiffness[0] = axis.stiffness
                joint.springref = axis.spring_reference
        if self._has_plugins:
            endless_joints = len(self.urdf.findall("joint[@type='continuous']"))
            mend_inertias(description, self._trees[0], endless_joints)
        for loop in (joint for tree in self._trees for joint in tree.loops):
            self._close(loop, description)

    def _close(self, joint: Joint, description: Description) -> None:
        """The joint becomes constraints, so it has no position, limits or motor."""
        pivot = poses.inverse(self._poses[joint.child]) @ joint.pose
        points = [poses.position_of(pivot)]
        kind = mujoco.mjtEq.mjEQ_WELD if is_fixed(joint) else mujoco.mjtEq.mjEQ_CONNECT
        if joint.kind in ("revolute", "continuous") and not is_fixed(joint):
            points.append(points[0] + _PIN_LENGTH * pivot[:3, :3] @ joint.axes[0].direction)
        elif joint.kind != "ball" and not is_fixed(joint):
            description.warnings.append(
                f"left out: joint '{joint.name}': a {joint.kind} joint cannot close a loop;"
                " let a revolute, ball or fixed one close it"
            )
            return
        for number, point in enumerate(points):
            equality = description.spec.add_equality(
                name=f"{joint.name}_loop_{number}",
                type=kind,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=joint.child,
                name2=joint.parent,
            )
            equality.data[:10] = np.zeros(10)
            equality.data[:3] = 0 if is_fixed(joint) else point
            stiffen_equality(equality)
