"""A link's visual and collision shapes as geoms."""

import collections
import os
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.model.assets import Holder
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description, Surface
from mujoco_ros.model.urdf import mesh_cache
from mujoco_ros.model.urdf.document import numbers, stated_number
from mujoco_ros.model.urdf.files import Files
from mujoco_ros.model.urdf.left_out import FRICTION_TAGS
from mujoco_ros.model.urdf.materials import Materials, ServoMaterials
from mujoco_ros.model.urdf.mesh_cache import File, MeshUse
from mujoco_ros.model.urdf.textures import TextureUse, read_textures

VISUAL_GROUP, COLLISION_GROUP = 2, 3
_GEOM = mujoco.mjtGeom
_INERTIA = mujoco.mjtMeshInertia
_TEXTURE = mujoco.mjtTexture
_GREY = [0.7, 0.7, 0.7, 1.0]
_SMALLEST = 1e-6
MOST_FRICTION = 2.0  # URDFs write 100000 for "does not slip".


def origin(element: Element) -> tuple[Any, Any]:
    """The position and the quaternion (w x y z) of its <origin>."""
    found, quaternion = element.find("origin"), np.empty(4)
    mujoco.mju_euler2Quat(quaternion, numbers(found, "rpy", 0, 0, 0), "XYZ")
    return numbers(found, "xyz", 0, 0, 0), quaternion


def _hull_inertia(scale: tuple[float, ...]) -> mujoco.mjtMeshInertia:
    """Both give the same for a hull. MuJoCo 3.14 refuses the convex kind for a mirrored mesh."""
    is_mirrored = np.prod(scale) < 0
    return _INERTIA.mjMESH_INERTIA_LEGACY if is_mirrored else _INERTIA.mjMESH_INERTIA_CONVEX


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


def _frictions(robot: Element, warnings: list[str]) -> dict[str, float]:
    """By link, from <gazebo>. MuJoCo has one for both directions, so the larger counts."""
    found: dict[str, float] = {}
    for block in robot.findall("gazebo[@reference]"):
        place = f"link '{block.get('reference')}'"
        elements = [element for element in block.iter() if element.tag in FRICTION_TAGS]
        stated = [stated_number(element, place, warnings) for element in elements]
        if values := [value for value in stated if value is not None and value >= 0]:
            found[block.get("reference", "")] = min(max(values), MOST_FRICTION)
    return found


def set_friction(geom: mujoco.MjsGeom, friction: float) -> None:
    """Gazebo takes the lower friction of two surfaces, and MuJoCo by default the higher."""
    if friction < geom.friction[0]:
        geom.priority = 1
    if friction < 0.01:
        geom.condim = 1
    else:
        geom.friction[0] = friction


def _shaped(link: Element, role: str) -> list[Element]:
    """Its <collision> or <visual> elements that have a shape."""
    return [element for element in link.findall(role) if element.find("geometry/*") is not None]


class Geometry:
    """Adds the geoms of one robot to its spec. None of them has mass."""

    def __init__(self, description: Description, robot: Element, files: Files, where: str) -> None:
        self._spec = description.spec
        self._files = files
        self._where = where
        self._meshdir = self._spec.meshdir
        self._texturedir = self._spec.texturedir
        self._strips_paths = robot.find("mujoco/compiler[@strippath='true']") is not None
        self._spec.meshdir = ""
        self._spec.strippath = False
        self._warnings = description.warnings
        self._surfaces_by_file = description.surfaces
        precedence = ServoMaterials if description.with_servos else Materials
        self._looks = precedence(robot, description.warnings)
        self._collision_group = COLLISION_GROUP if robot.find("link/visual") is not None else 0
        self._frictions = _frictions(robot, description.warnings)
        self._holder = Holder(self._spec)
        self._uses: dict[Element, MeshUse] = {}  # Of each <visual> or <collision> with a mesh.
        self._converted: dict[MeshUse, mesh_cache.Converted] = {}
        self._images: dict[TextureUse, File] = {}
        self._meshes: dict[tuple[str, tuple[float, ...]], str] = {}
        self._mesh_bytes = 0
        self.surfaces: dict[str, list[mesh_cache.VisualPart]] = {}  # Of each hull, by its mesh.
        self._materials: dict[str, str] = {}
        # Of each <collision> and <visual>.
        self.geoms: dict[Element, list[mujoco.MjsGeom]] = collections.defaultdict(list)

    def read_files(self, robot: Element, containment: Containment) -> None:
        """Call it before `add`."""
        self._convert_meshes(robot, containment)
        uses = [
            use
            for link in robot.findall("link")
            for visual in _shaped(link, "visual")
            for use in self._texture_uses(visual)
        ]
        self._images = read_textures(
            self._where, uses, self._files, self._texturedir, self._warnings, containment
        )

    def _texture_uses(self, visual: Element) -> list[TextureUse]:
        if not (uri := self._looks.texture(visual)):
            return []
        if visual not in self._uses:
            return [TextureUse(uri, is_cube=True)]
        parts = self._converted[self._uses[visual]].parts
        return [TextureUse(uri, not part.has_uv) for part in parts if not part.texture]

    def _convert_meshes(self, robot: Element, containment: Containment) -> None:
        """One child process converts all that the cache lacks."""
        for link in robot.findall("link"):
            place = f"{self._where}: link '{link.get('name')}'"
            for element in (*_shaped(link, "collision"), *_shaped(link, "visual")):
                if (shape := element.findall("geometry/*")[0]).tag == "mesh":
                    uri = shape.get("filename", "")
                    path = self._files.find(uri, place, self._meshdir, self._strips_paths)
                    needs_uv = element.tag == "visual" and bool(self._looks.texture(element))
                    piece = (shape.get("submesh", ""), shape.get("centred") == "True")
                    self._uses[element] = MeshUse(path, needs_uv, *piece)
        self._converted = mesh_cache.converted(self._where, self._uses.values(), containment)

    def add(self, link: Element) -> None:
        name = link.get("name", "")
        body = self._spec.body(name)
        for role in ("collision", "visual"):
            shapes = [
                (element, shape)
                for element in _shaped(link, role)
                for shape in self._shapes(element)
            ]
            for number, (element, shape) in enumerate(shapes):
                position, quaternion = origin(element)
                geom = body.add_geom(
                    name=f"{name}_{role}_{number}" if number else f"{name}_{role}",
                    pos=position,
                    quat=quaternion,
                    **shape,
                )
                self.geoms[element].append(geom)
                geom.density, geom.group = 0, self._collision_group
                if role == "visual":
                    geom.contype, geom.conaffinity, geom.group = 0, 0, VISUAL_GROUP
                elif name in self._frictions:
                    set_friction(geom, self._frictions[name])

    def _shapes(self, element: Element) -> list[dict[str, Any]]:
        """As in RViz, a texture wins over a colour, and a mesh's own of either over the URDF's."""
        shape = element.findall("geometry/*")[0]
        rgba = numbers(self._looks.colour(element), "rgba", *_GREY).clip(0, 1)
        if shape.tag != "mesh":
            kind, size = _primitive(shape)
            return [{"type": kind, "size": size, **self._paint(element, rgba, has_uv=False)}]
        path = self._uses[element].path
        single = len(shape.get("scale", "").split()) == 1
        scale = tuple(np.resize(numbers(shape, "scale", *[1] * (1 if single else 3)), 3).tolist())
        converted = self._converted[self._uses[element]]
        if element.tag == "collision":
            hull = self._mesh(path, converted.hull, scale, _hull_inertia(scale))
            self.surfaces[hull] = converted.parts
            surface = Surface(path.name, [part.mesh.content for part in converted.parts])
            self._surfaces_by_file[self._spec.mesh(hull).file] = surface
            return [{"type": _GEOM.mjGEOM_MESH, "meshname": hull, "rgba": rgba}]
        shapes = []
        for part in converted.parts:
            mesh = self._mesh(path, part.mesh, scale, _INERTIA.mjMESH_INERTIA_SHELL)
            shapes.append({"type": _GEOM.mjGEOM_MESH, "meshname": mesh})
            if part.texture:
                shapes[-1]["material"] = self._material(part.texture, is_cube=False)
            else:
                shapes[-1] |= self._paint(element, part.rgba or rgba, part.has_uv)
        return shapes

    def _paint(self, element: Element, rgba: Any, has_uv: bool) -> dict[str, Any]:
        use = TextureUse(self._looks.texture(element), not has_uv)
        if element.tag != "visual" or use not in self._images:
            return {"rgba": rgba}
        material = self._material(self._images[use], use.is_cube)
        return {"material": material, "rgba": [1, 1, 1, rgba[3]]}

    def _mesh(self, original: Path, file: File, scale: tuple[float, ...], inertia: Any) -> str:
        if (file.name, scale) not in self._meshes:
            self._mesh_bytes += len(file.content)  # MuJoCo keeps a copy for each scale.
            if self._mesh_bytes > limits.ASSET_BYTES:
                raise ValueError(f"the meshes have more than {limits.ASSET_BYTES} bytes")
            stem = os.fsencode(original.stem).decode(errors="replace")
            name = self._meshes[file.name, scale] = f"{stem}_{len(self._meshes)}"
            held = self._holder.hold(file.name, file.content)
            self._spec.add_mesh(name=name, file=held, scale=scale, inertia=inertia)
        return self._meshes[file.name, scale]

    def _material(self, texture: File, is_cube: bool) -> str:
        if texture.name not in self._materials:
            name = self._materials[texture.name] = f"urdf_texture_{len(self._materials)}"
            held = self._holder.hold(texture.name, texture.content)
            kind = _TEXTURE.mjTEXTURE_CUBE if is_cube else _TEXTURE.mjTEXTURE_2D
            self._spec.add_texture(name=name, file=held, type=kind)
            self._spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        return self._materials[texture.name]
