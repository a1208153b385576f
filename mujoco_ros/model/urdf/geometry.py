"""A link's visual and collision shapes as geoms."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.model.urdf import mesh_cache
from mujoco_ros.model.urdf.document import Files, numbers, stated_number

VISUAL_GROUP, COLLISION_GROUP = 2, 3
_GEOM = mujoco.mjtGeom
_GREY = [0.7, 0.7, 0.7, 1.0]
_SMALLEST = 1e-6
_MOST_FRICTION = 2.0  # URDFs write 100000 for "does not slip".


def origin(element: Element) -> tuple[Any, Any]:
    """The position and the quaternion (w x y z) of its <origin>."""
    found, quaternion = element.find("origin"), np.empty(4)
    mujoco.mju_euler2Quat(quaternion, numbers(found, "rpy", 0, 0, 0), "XYZ")
    return numbers(found, "xyz", 0, 0, 0), quaternion


def _primitive(shape: Element) -> tuple[Any, list[float]]:
    radius, half_length = numbers(shape, "radius", 0)[0], numbers(shape, "length", 0)[0] / 2
    shapes = {
        "box": (_GEOM.mjGEOM_BOX, list(numbers(shape, "size", 0, 0, 0) / 2)),
        "sphere": (_GEOM.mjGEOM_SPHERE, [radius]),
        "cylinder": (_GEOM.mjGEOM_CYLINDER, [radius, half_length]),
        "capsule": (_GEOM.mjGEOM_CAPSULE, [radius, half_length]),
    }
    if shape.tag not in shapes:
        raise ValueError(f"unknown geometry <{shape.tag}>")
    kind, size = shapes[shape.tag]
    return kind, [*(max(abs(each), _SMALLEST) for each in size), 0.0, 0.0][:3]


def _frictions(robot: Element) -> dict[str, float]:
    """By link, from <gazebo>. MuJoCo has one for both directions, so the larger counts."""
    found: dict[str, float] = {}
    for block in robot.findall("gazebo[@reference]"):
        stated = (stated_number(at) for at in block.iter() if at.tag in ("mu", "mu1", "mu2"))
        if values := [value for value in stated if value is not None and value >= 0]:
            found[block.get("reference", "")] = min(max(values), _MOST_FRICTION)
    return found


def _set_friction(geom: mujoco.MjsGeom, friction: float) -> None:
    """Gazebo takes the lower friction of two surfaces, and MuJoCo by default the higher."""
    if friction < geom.friction[0]:
        geom.priority = 1
    if friction < 0.01:
        geom.condim = 1
    else:
        geom.friction[0] = friction


class Geometry:
    """Adds the geoms of one robot to its spec. None of them has mass."""

    def __init__(self, spec: mujoco.MjSpec, robot: Element, files: Files, where: str) -> None:
        self._spec, self._files, self._where = spec, files, where
        self._meshdir, spec.meshdir, spec.strippath = spec.meshdir, "", False
        coloured = (at for at in robot.iter("material") if at.find("color") is not None)
        self._colours = {at.get("name"): at.find("color") for at in coloured}
        self._collision_group = COLLISION_GROUP if robot.find("link/visual") is not None else 0
        self._frictions = _frictions(robot)
        self._converted: dict[Path, mesh_cache.Converted] = {}
        self._meshes: dict[tuple[Path, tuple[float, ...]], str] = {}
        self._materials: dict[Path, str] = {}

    def add(self, link: Element) -> None:
        name = link.get("name", "")
        body = self._spec.body(name)
        for role in ("collision", "visual"):
            elements = [at for at in link.findall(role) if at.find("geometry/*") is not None]
            shapes = [
                (at, shape)
                for at in elements
                for shape in self._shapes(at, f"{self._where}: link '{name}'")
            ]
            for number, (element, shape) in enumerate(shapes):
                position, quaternion = origin(element)
                geom = body.add_geom(
                    name=f"{name}_{role}" + f"_{number}" * bool(number),
                    pos=position,
                    quat=quaternion,
                    **shape,
                )
                geom.density, geom.group = 0, self._collision_group
                if role == "visual":
                    geom.contype, geom.conaffinity, geom.group = 0, 0, VISUAL_GROUP
                elif name in self._frictions:
                    _set_friction(geom, self._frictions[name])

    def _shapes(self, element: Element, place: str) -> list[dict[str, Any]]:
        """As in RViz, a mesh's own colours win over the URDF's."""
        shape, material = element.findall("geometry/*")[0], element.find("material")
        colour = None if material is None else material.find("color")
        if colour is None and material is not None:
            colour = self._colours.get(material.get("name"))
        rgba = numbers(colour, "rgba", *_GREY).clip(0, 1)
        if shape.tag != "mesh":
            kind, size = _primitive(shape)
            return [{"type": kind, "size": size, "rgba": rgba}]
        path = self._files.find(shape.get("filename", ""), place, self._meshdir)
        if path not in self._converted:
            self._converted[path] = mesh_cache.converted(path)
        single = len(shape.get("scale", "").split()) == 1
        scale = tuple(np.resize(numbers(shape, "scale", *[1] * (1 if single else 3)), 3).tolist())
        if element.tag == "collision":
            hull = self._mesh(
                path, self._converted[path].hull, scale, mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX
            )
            return [{"type": _GEOM.mjGEOM_MESH, "meshname": hull, "rgba": rgba}]
        return [
            {
                "type": _GEOM.mjGEOM_MESH,
                "meshname": self._mesh(
                    path, part.file, scale, mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
                ),
                **(
                    {"material": self._material(part.texture)}
                    if part.texture
                    else {"rgba": part.rgba or rgba}
                ),
            }
            for part in self._converted[path].parts
        ]

    def _mesh(self, original: Path, file: Path, scale: tuple[float, ...], inertia: Any) -> str:
        if (file, scale) not in self._meshes:
            name = self._meshes[file, scale] = f"{original.stem}_{len(self._meshes)}"
            self._spec.add_mesh(name=name, file=str(file), scale=scale, inertia=inertia)
        return self._meshes[file, scale]

    def _material(self, texture: Path) -> str:
        if texture not in self._materials:
            name = self._materials[texture] = f"urdf_texture_{len(self._materials)}"
            self._spec.add_texture(
                name=name, file=str(texture), type=mujoco.mjtTexture.mjTEXTURE_2D
            )
            self._spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        return self._materials[texture]
