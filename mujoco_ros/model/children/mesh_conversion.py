"""Converts mesh files into MuJoCo's format."""

import io
import struct
from pathlib import Path
from typing import Any

import numpy as np

from mujoco_ros.errors import ModelError
from mujoco_ros.model.failures import UnsupportedAssetError
from mujoco_ros.model.urdf import mesh_store

_THINNEST = 1e-4  # As a share of its length: a flat hull cannot be computed.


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


def _centre(parts: list[Any]) -> None:
    vertices = np.vstack([part.vertices for part in parts])
    for part in parts:
        part.vertices = part.vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2


def _convert(
    path: Path, key: str, needs_uv: bool, submesh: str, is_centred: bool
) -> dict[str, bytes]:
    """Returns the mesh's entry for the cache."""
    try:
        from mujoco_ros.model.urdf.mesh_formats import read_parts
    except ImportError as error:
        raise ModelError(
            f"{path}: meshes need the `urdf` extra: pip install trimesh pycollada pillow ({error})"
        ) from None
    try:
        parts = read_parts(path, needs_uv, submesh)
        parts = [part for part in parts if len(part.faces) and _area(part) > 1e-12]
    except MemoryError:
        raise
    except Exception as error:
        raise UnsupportedAssetError(f"{path}: cannot read this mesh: {error!r}") from None
    if not parts and submesh:
        raise UnsupportedAssetError(f"{path}: this mesh has no submesh '{submesh}'")
    if not parts:
        raise UnsupportedAssetError(f"{path}: this mesh has no triangles")
    if not all(np.isfinite(np.asarray(part.vertices, np.float32)).all() for part in parts):
        raise UnsupportedAssetError(f"{path}: this mesh has a vertex that is not finite")
    if is_centred:
        _centre(parts)
    files = {f"{key}.msh": _msh(_solid(np.vstack([part.vertices for part in parts])))}
    for number, part in enumerate(parts):
        order = np.arange(max(4, len(part.vertices))) % len(part.vertices)  # MuJoCo needs four.
        files[f"{key}_{number}.msh"] = _msh(
            part.vertices[order], part.faces, None if part.uv is None else part.uv[order]
        )
        if part.image:
            part.image.convert("RGB").save(png := io.BytesIO(), "PNG")
            files[f"{key}_{number}.png"] = png.getvalue()
    return mesh_store.with_index(key, files, [part.rgba for part in parts])


def run(uses: dict[str, tuple[str, bool, str, bool]]) -> dict[str, dict[str, bytes]]:
    """Takes each `MeshUse` by its key, and returns their entries."""
    entries = {}
    for key, (path, needs_uv, submesh, is_centred) in uses.items():
        print(path, flush=True)  # The message about a crash quotes the last line.
        entries[key] = _convert(Path(path), key, needs_uv, submesh, is_centred)
        mesh_store.store(entries[key])  # At once, in case the load runs out of time.
    return entries
