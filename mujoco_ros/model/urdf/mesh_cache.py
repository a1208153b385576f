"""Converts each mesh file once, into a cache that is keyed by content."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.urdf import mesh_store

_RECIPE = b"2"  # Change it when the conversion or the index changes.
_COMPANIONS = re.compile(rb"(?:mtllib|map_Kd) +([^\r\n]+)|<init_from>([^<]+\.\w+)</init_from>")


class MeshUse(NamedTuple):
    """A mesh file, and whether a texture from outside needs its texture coordinates."""

    path: Path
    needs_uv: bool = False
    submesh: str = ""  # The name of the one piece that is used, if not all.
    is_centred: bool = False  # Whether that piece is moved to the origin.


@dataclass(frozen=True)
class File:
    """A mesh or a texture in a format that MuJoCo reads."""

    name: str
    content: bytes


@dataclass(frozen=True)
class VisualPart:
    """The triangles of a mesh that have one colour, or one texture."""

    mesh: File
    rgba: list[float] | None
    texture: File | None

    @property
    def has_uv(self) -> bool:
        """The third number of the mesh's header counts its texture coordinates."""
        return any(self.mesh.content[8:12])


@dataclass(frozen=True)
class Converted:
    """One mesh file, as a shape that collides and as parts that are seen."""

    hull: File  # All the vertices, for MuJoCo to take the convex hull of.
    parts: list[VisualPart]

    @classmethod
    def of(cls, key: str, entry: mesh_store.Entry) -> "Converted":
        files = {name: File(name, content) for name, content in entry.items()}
        parts = [
            VisualPart(files[f"{key}_{number}.msh"], rgba, files.get(f"{key}_{number}.png"))
            for number, rgba in enumerate(mesh_store.colours_of(key, entry))
        ]
        return cls(files[f"{key}.msh"], parts)


def _contents(path: Path, seen: set[Path], depth: int = 2) -> Iterator[bytes]:
    """Of the file, and of the material files and textures that it names."""
    seen.add(path)
    content = paths.read_bytes(path, limits.ASSET_BYTES)
    yield content
    if depth and path.suffix.lower() in (".obj", ".mtl", ".dae"):
        for match in _COMPANIONS.finditer(content):
            companion = path.parent / os.fsdecode((match[1] or match[2]).strip())
            if companion not in seen and os.path.isfile(companion):
                yield from _contents(companion, seen, depth - 1)


def _key(use: MeshUse, containment: Containment) -> str:
    path = use.path
    recipe = _RECIPE + b" with uv" if use.needs_uv else _RECIPE
    if use.submesh:
        recipe += repr((use.submesh, use.is_centred)).encode()
    digest = hashlib.sha256(recipe + os.fsencode(path.suffix.lower()))
    try:
        for content in _contents(path, set()):
            containment.check()
            digest.update(content)
    except OSError as error:
        raise ModelError(f"{path}: cannot read this mesh: {error.strerror}") from None
    return digest.hexdigest()[:32]


def converted(
    robot: str, uses: Iterable[MeshUse], containment: Containment
) -> dict[MeshUse, Converted]:
    """`robot` is for messages."""
    keys = {use: _key(use, containment) for use in dict.fromkeys(uses)}
    entries = {key: entry for key in set(keys.values()) if (entry := mesh_store.look_up(key))}
    missing = {key: (str(use.path), *use[1:]) for use, key in keys.items() if key not in entries}
    if missing:
        job = Job("mesh_conversion", (missing,), "converting its meshes", limits.LOAD_MEMORY_BYTES)
        entries |= containment.run(robot, job)
    return {use: Converted.of(key, entries[key]) for use, key in keys.items()}
