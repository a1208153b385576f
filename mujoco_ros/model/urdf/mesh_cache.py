"""Converts each mesh file once, into a cache that is keyed by content."""

import contextlib
import hashlib
import io
import json
import os
import re
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mujoco_ros.errors import ModelError
from mujoco_ros.model.failures import UnsupportedAssetError

_RECIPE = b"1"  # Change it when the conversion changes.
_COMPANIONS = re.compile(rb"(?:mtllib|map_Kd) +([^\r\n]+)|<init_from>([^<]+\.\w+)</init_from>")
_THINNEST = 1e-4  # As a share of its length: a flat hull cannot be computed.


@dataclass(frozen=True)
class VisualPart:
    file: Path
    rgba: list[float] | None
    texture: Path | None


@dataclass(frozen=True)
class Converted:
    hull: Path  # All the vertices, for MuJoCo to take the convex hull of.
    parts: list[VisualPart]


def cache_folder() -> Path:
    """Under $XDG_CACHE_HOME or ~/.cache; where that is read-only, under the temporary folder."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mujoco_ros")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.gettempdir(), f"mujoco_ros-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _contents(path: Path, depth: int = 2) -> bytes:
    """Of the file, and of the material files and textures that it names."""
    content = path.read_bytes()
    if depth and path.suffix.lower() in (".obj", ".mtl", ".dae"):
        for match in _COMPANIONS.finditer(content):
            companion = path.parent / os.fsdecode((match[1] or match[2]).strip())
            content += _contents(companion, depth - 1) if os.path.isfile(companion) else b""
    return content


def _msh(vertices: Any, faces: Any = (), uv: Any = None) -> bytes:
    """MuJoCo's binary mesh format. It has no limit on faces, and reads fast."""
    uv = () if uv is None else np.column_stack([uv[:, 0], 1 - uv[:, 1]])
    counts = struct.pack("<4i", len(vertices), 0, len(uv), len(faces))
    arrays = (np.asarray(vertices, "<f4"), np.asarray(uv, "<f4"), np.asarray(faces, "<i4"))
    return counts + b"".join(array.tobytes() for array in arrays)


def _solid(vertices: Any) -> Any:
    vertices = np.unique(np.asarray(vertices, np.float32), axis=0).astype(float)
    centred = vertices - vertices.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T
    extents = np.ptp(centred @ axes.T, axis=0)
    for axis in axes[extents < _THINNEST * extents.max()]:
        vertices = np.vstack([vertices, vertices + axis * _THINNEST * 10 * extents.max()])
    return vertices


def _area(part: Any) -> float:
    a, b, c = np.asarray(part.vertices, float)[part.faces].transpose(1, 0, 2)
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def _convert(path: Path, key: str) -> dict[str, bytes]:
    """The cache's files by name, its index last."""
    try:
        from mujoco_ros.model.urdf.mesh_formats import read_parts
    except ImportError as error:
        raise ModelError(
            f"{path}: meshes need the `urdf` extra: pip install trimesh pycollada pillow ({error})"
        ) from None
    try:
        parts = [part for part in read_parts(path) if len(part.faces) and _area(part) > 1e-12]
    except Exception as error:
        raise UnsupportedAssetError(f"{path}: cannot read this mesh: {error!r}") from None
    if not parts:
        raise UnsupportedAssetError(f"{path}: this mesh has no triangles")
    files = {f"{key}.msh": _msh(_solid(np.vstack([part.vertices for part in parts])))}
    for number, part in enumerate(parts):
        order = np.arange(max(4, len(part.vertices))) % len(part.vertices)  # MuJoCo needs four.
        files[f"{key}_{number}.msh"] = _msh(
            part.vertices[order], part.faces, part.uv[order] if part.image else None
        )
        if part.image:
            part.image.convert("RGB").save(png := io.BytesIO(), "PNG")
            files[f"{key}_{number}.png"] = png.getvalue()
    return files | {
        f"{key}.json": json.dumps([[part.rgba, bool(part.image)] for part in parts]).encode()
    }


def _look_up(folder: Path, key: str) -> Converted | None:
    try:
        index = json.loads((folder / f"{key}.json").read_bytes())
    except (OSError, ValueError):
        return None
    parts = [
        VisualPart(
            folder / f"{key}_{number}.msh",
            rgba,
            folder / f"{key}_{number}.png" if textured else None,
        )
        for number, (rgba, textured) in enumerate(index)
    ]
    found = Converted(folder / f"{key}.msh", parts)
    files = [found.hull, *(file for part in parts for file in (part.file, part.texture) if file)]
    return found if all(file.is_file() for file in files) else None


def _store(path: Path, content: bytes) -> None:
    """Whole or not at all: servers may share the cache."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    os.replace(file.name, path)


def kept(path: Path) -> Path:
    """A copy of the file as it is now."""
    try:
        content = path.read_bytes()
        copy = cache_folder() / f"{hashlib.sha256(content).hexdigest()[:32]}{path.suffix}"
        if not copy.is_file():
            _store(copy, content)
    except OSError as error:
        raise ModelError(f"{path}: cannot copy it into the cache: {error}") from None
    return copy


def converted(path: Path) -> Converted:
    try:
        folder = cache_folder()
        key = hashlib.sha256(_RECIPE + path.suffix.lower().encode() + _contents(path)).hexdigest()[
            :32
        ]
        if found := _look_up(folder, key):
            return found
        for name, content in _convert(path, key).items():
            _store(folder / name, content)
    except OSError as error:
        raise ModelError(f"{path}: cannot convert this mesh: {error}") from None
    found = _look_up(folder, key)
    assert found is not None
    return found
