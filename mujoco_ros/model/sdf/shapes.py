"""Gives the geoms that were made from a URDF form what only their SDF shapes have."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.model.sdf.parts import Shape
from mujoco_ros.model.sdf.urdf_form import UrdfForm
from mujoco_ros.model.urdf.geometry import MOST_FRICTION, set_friction

_GEOM = mujoco.mjtGeom
_CONE_SIDES = 48
_SHEET = 1e-3  # The thickness of a plane that moves or has a picture, in m.
_SMALLEST = 1e-6


def _make_cone(spec: mujoco.MjSpec, geom: mujoco.MjsGeom, shape: Shape) -> None:
    angles = np.linspace(0, 2 * np.pi, _CONE_SIDES, endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles), -np.ones(_CONE_SIDES)])
    points = np.vstack([rim, (0, 0, 1)]) * np.maximum(np.abs(shape.size) / 2, _SMALLEST)
    geom.type = _GEOM.mjGEOM_MESH
    geom.meshname = spec.add_mesh(name=f"{geom.name}_cone", uservert=points.ravel().tolist()).name


def _make_plane(geom: mujoco.MjsGeom, shape: Shape, is_static: bool) -> None:
    """As in Gazebo, it collides without end, and is seen as large as its size."""
    if is_static and shape.look.texture is None:
        geom.type = _GEOM.mjGEOM_PLANE
        geom.size[2] = max(geom.size[:2]) / 100  # The grid on which it is lit.
        return
    geom.size[2] = _SHEET / 2
    geom.pos = geom.pos - shape.pose[:3, 2] * _SHEET / 2


def _paint(geom: mujoco.MjsGeom, shape: Shape) -> None:
    """A texture wins over a colour, and the file's colour over a mesh's own."""
    look = shape.look
    if look.rgba is not None and not geom.material:
        geom.rgba = look.rgba
    if look.opacity < 1:
        geom.rgba = [*((1, 1, 1) if geom.material else geom.rgba[:3]), geom.rgba[3] * look.opacity]


def complete_shapes(
    spec: mujoco.MjSpec, form: UrdfForm, geoms: Mapping[Element, Sequence[mujoco.MjsGeom]]
) -> None:
    """`geoms` has those of each <collision> and <visual>."""
    for element in form.robot.findall("link"):
        for written in (child for child in element if child in form.shapes):
            is_static, shape = form.links[element.attrib["name"]].is_static, form.shapes[written]
            for geom in geoms[written]:
                if shape.kind == "plane":
                    _make_plane(geom, shape, is_static)
                elif shape.kind == "ellipsoid":
                    geom.type = _GEOM.mjGEOM_ELLIPSOID
                elif shape.kind == "cone":
                    _make_cone(spec, geom, shape)
                if shape.role == "visual":
                    _paint(geom, shape)
                    continue
                geom.density = 0 if is_static else shape.density
                # Gazebo takes the lower friction of two, so a ground with much adds none.
                set_friction(geom, min(shape.friction, 1.0 if is_static else MOST_FRICTION))
