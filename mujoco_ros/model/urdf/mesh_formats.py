"""Reads mesh files into parts of one colour each. Its imports are the `urdf` extra."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import collada
import numpy as np
import trimesh
from collada.common import (
    DaeBrokenRefError,
    DaeIncompleteError,
    DaeMalformedError,
    DaeUnsupportedError,
)
from PIL import Image


@dataclass
class Part:
    """The triangles of a mesh that have one colour, or one texture."""

    vertices: Any  # (n, 3)
    faces: Any  # (m, 3)
    rgba: list[float] | None = None
    uv: Any = None
    image: Any = None


def _collada_part(triangles: Any, unit: float, needs_uv: bool) -> Part:
    effect = getattr(triangles.material, "effect", None)
    diffuse = getattr(effect, "diffuse", None)
    is_mapped = isinstance(diffuse, collada.material.Map)
    has_uv = (is_mapped or needs_uv) and len(triangles.texcoordset) > 0
    # A vertex is split where its normals differ, which keeps edges sharp.
    indices = [
        triangles.vertex_index,
        triangles.normal_index,
        *triangles.texcoord_indexset[:has_uv],
    ]
    corners = np.stack([index.ravel() for index in indices if index is not None], axis=1)
    if triangles.normal_index is not None:
        _, alike = np.unique(triangles.normal.round(2), axis=0, return_inverse=True)
        corners[:, 1] = alike.ravel()[corners[:, 1]]
    corners, faces = np.unique(corners, axis=0, return_inverse=True)
    part = Part(triangles.vertex[corners[:, 0]] * unit, faces.reshape(-1, 3))
    if (
        has_uv
        and is_mapped
        and diffuse is not None
        and (data := diffuse.sampler.surface.image.data)
    ):
        part.image = Image.open(io.BytesIO(data))
    elif isinstance(diffuse, tuple):
        part.rgba = [*map(float, diffuse[:3]), 1.0]
    if has_uv and (part.image or needs_uv):
        part.uv = triangles.texcoordset[0][corners[:, -1]]
    return part


def _colour_or_black(found: re.Match[bytes]) -> bytes:
    try:
        np.array(found[2].split(), float)
    except ValueError:
        return found[1] + b"0 0 0 1"
    return found[0]


def _with_colours_mended(path: Path, lenient: list[Any]) -> Any:
    """Stock meshes have colours such as `0.0 0.0 0.01.0`."""
    content = re.sub(rb"(<color\b[^<>]*(?<!/)>)([^<]*)", _colour_or_black, path.read_bytes())
    beside = partial(_read_beside, path)
    return collada.Collada(io.BytesIO(content), ignore=lenient, aux_file_loader=beside)


def _read_beside(path: Path, name: str) -> bytes | None:
    file = path.parent / name
    return file.read_bytes() if file.is_file() else None


def _open_collada(path: Path) -> Any:
    """pycollada drops a shape whose material is broken, so such a material's bindings go first."""
    lenient = [DaeUnsupportedError, DaeBrokenRefError, DaeIncompleteError]
    try:
        document = collada.Collada(str(path), ignore=lenient)
    except DaeMalformedError:
        document = _with_colours_mended(path, lenient)
    bindings = list(document.xmlnode.iter(document.tag("technique_common")))
    broken = [
        (parent, binding)
        for parent in bindings
        for binding in parent.findall(document.tag("instance_material"))
        if binding.get("target", "")[1:] not in document.materials
    ]
    if not broken:
        return document
    for parent, binding in broken:
        parent.remove(binding)
    document.xmlnode.write(mended := io.BytesIO())
    mended.seek(0)
    return collada.Collada(mended, ignore=lenient, aux_file_loader=document.getFileData)


def _named_geometries(nodes: Any, matrix: Any, name: str, inherited: str = "") -> Iterator[Any]:
    """For Gazebo, a submesh has the name of the nearest node above it that has one."""
    for node in nodes:
        if hasattr(node, "children"):
            own = getattr(node, "node", node).xmlnode.get("name") or inherited
            yield from _named_geometries(node.children, matrix @ node.matrix, name, own)
        elif hasattr(node, "geometry") and name in (inherited, node.geometry.name):
            yield from node.objects("geometry", matrix)


def _read_collada(path: Path, needs_uv: bool, submesh: str) -> Iterator[Part]:
    """As in RViz and Gazebo, the file's unit counts and its up axis does not."""
    document = _open_collada(path)
    named = _named_geometries(document.scene.nodes, np.eye(4), submesh)
    for geometry in named if submesh else document.scene.objects("geometry"):
        for primitive in geometry.primitives():
            triangles = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if isinstance(triangles, collada.triangleset.BoundTriangleSet) and len(triangles):
                part = _collada_part(triangles, document.assetInfo.unitmeter or 1.0, needs_uv)
                if np.linalg.det(geometry.matrix[:3, :3]) < 0:  # Mirrored.
                    part.faces = part.faces[:, ::-1]
                yield part


def _tidied(path: Path) -> bytes:
    """Without bytes after a binary STL's triangles, and with text as UTF-8."""
    content, suffix = path.read_bytes(), path.suffix.lower()
    binary_size = 84 + 50 * int.from_bytes(content[80:84], "little")
    if suffix == ".stl" and 84 < binary_size <= len(content):
        return content[:binary_size]
    return content.decode(errors="replace").encode() if suffix in (".stl", ".obj") else content


def _read_others(path: Path, needs_uv: bool, submesh: str) -> Iterator[Part]:
    content, beside = io.BytesIO(_tidied(path)), trimesh.resolvers.FilePathResolver(str(path))
    apart: dict[str, Any] = {"split_objects": True, "group_material": False} if submesh else {}
    scene = trimesh.load(content, path.suffix[1:].lower(), beside, force="scene", **apart)
    for mesh in scene.dump():
        if not isinstance(mesh, trimesh.Trimesh):
            continue
        if submesh and submesh not in (mesh.metadata.get("name"), mesh.metadata.get("node")):
            continue
        part, material = Part(mesh.vertices, mesh.faces), getattr(mesh.visual, "material", None)
        material = getattr(material, "to_simple", lambda own=material: own)()
        image = getattr(material, "image", None)
        if image is not None and min(image.size) > 2 and mesh.visual.uv is not None:
            part.uv, part.image = mesh.visual.uv, image
        elif material is not None and image is None:
            part.rgba = [*(material.diffuse[:3] / 255).tolist(), 1.0]
        elif mesh.visual.kind in ("face", "vertex"):
            part.rgba = [*(mesh.visual.main_color[:3] / 255).tolist(), 1.0]
        if needs_uv:
            part.uv = getattr(mesh.visual, "uv", None)
        yield part


def read_parts(path: Path, needs_uv: bool, submesh: str = "") -> list[Part]:
    """Parts of one colour are joined, so that a file gives few geoms.

    Those without an image have texture coordinates only with `needs_uv`.
    """
    joined: dict[object, Part] = {}
    read = _read_collada if path.suffix.lower() == ".dae" else _read_others
    for part in read(path, needs_uv, submesh):
        key = len(joined) if part.uv is not None else tuple(part.rgba or ())
        if (other := joined.setdefault(key, part)) is not part:
            other.faces = np.vstack([other.faces, part.faces + len(other.vertices)])
            other.vertices = np.vstack([other.vertices, part.vertices])
    return list(joined.values())
