"""Takes a model's asset files into its spec.

Every spawn and delete compiles the spec again, by when the files may have changed or gone.
"""

import errno
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco

from mujoco_ros import limits
from mujoco_ros.model import mjcf_files
from mujoco_ros.model.source import ModelSource

_KINDS = ("meshes", "hfields", "skins", "textures")
_Key = tuple[str, str, tuple[str, ...]]  # An asset's kind, name and files.


@dataclass(frozen=True)
class _Place:
    """Where a model looks for the files of one kind of asset."""

    folder: Path
    strips_paths: bool

    @classmethod
    def of(cls, spec: mujoco.MjSpec, kind: str) -> "_Place":
        below = spec.texturedir if kind == "textures" else spec.meshdir
        return cls(Path(spec.modelfiledir, below.replace("\\", "/")), bool(spec.strippath))

    def hides_held_files(self) -> bool:
        """With stripped paths, MuJoCo looks nowhere but in the archive that the folder is in."""
        return self.strips_paths and any(map(os.path.isfile, (self.folder, *self.folder.parents)))

    def path(self, file: str) -> Path:
        path = Path(file.replace("\\", "/"))
        return self.folder / (path.name if self.strips_paths else path)


def _assets(spec: mujoco.MjSpec) -> Iterator[tuple[_Key, Any]]:
    """Those that have files. One without a name has the name that MuJoCo will give it."""
    for kind in _KINDS:
        for asset in getattr(spec, kind):
            files = (asset.file, *getattr(asset, "cubefiles", ()))
            if any(files):
                yield (kind, asset.name or Path(asset.file.replace("\\", "/")).stem, files), asset


def _attached_places(spec: mujoco.MjSpec, content: bytes) -> dict[_Key, _Place]:
    """For the assets that came with <attach>. Each is looked for beside its own model."""
    references = mjcf_files.references(content, Path(spec.modelfiledir))
    places: dict[_Key, _Place] = {}
    for model in references:
        if model.tag != "model":
            continue
        if model.file is None:
            raise ValueError("the file of a <model> is not where MuJoCo usually looks")
        child = mujoco.MjSpec.from_file(str(model.file))
        inner = _attached_places(
            child, mjcf_files.main_content(model.file, Path(child.modelfiledir))
        )
        model_name = model.attributes.get("name") or child.modelname
        prefixes = {
            attach.attributes.get("prefix", "")
            for attach in references
            if attach.tag == "attach" and attach.attributes.get("model") == model_name
        }
        for (kind, name, files), _ in _assets(child):
            place = inner.get((kind, name, files)) or _Place.of(child, kind)
            for prefix in prefixes:
                places[kind, prefix + name if name else "", files] = place
    return places


def _is_by_reference(spec: mujoco.MjSpec, asset: Any) -> bool:
    """From MuJoCo 4.2, a model may ask that a texture stays in its file."""
    if not hasattr(asset, "embed"):
        return False
    if asset.embed == mujoco.mjtEmbed.mjEMBED_AUTO:
        return bool(int(spec.compiler.passthrough))
    return bool(asset.embed == mujoco.mjtEmbed.mjEMBED_FALSE)


class Holder:
    """Puts files into a spec under names that stand for their content, up to the limit."""

    def __init__(self, spec: mujoco.MjSpec) -> None:
        self._spec = spec
        self._bytes = sum(len(content) for content in spec.assets.values())

    def hold(self, name: str, content: bytes) -> str:
        """Returns the name by which an asset refers to it."""
        # Absolute, or MuJoCo would look for it within the archive that a model came from.
        held_name = f"/{hashlib.sha256(content).hexdigest()[:32]}~{name}"
        if held_name not in self._spec.assets:
            self._bytes += len(content)
            if self._bytes > limits.ASSET_BYTES:
                raise ValueError(f"its assets have more than {limits.ASSET_BYTES} bytes")
            self._spec.assets[held_name] = content
        return held_name

    def hold_file(self, file: str, place: _Place) -> str:
        """A file that cannot be read keeps its name, for MuJoCo to report."""
        if not file or file in self._spec.assets:
            return file
        path = place.path(file)
        try:
            return self.hold(path.name, mjcf_files.read(path, limits.ASSET_BYTES))
        except OSError as error:
            if error.errno in (errno.EFBIG, errno.EINVAL):
                raise ValueError(f"{path}: {error.strerror}") from None
            return file


def hold_files(spec: mujoco.MjSpec, source: ModelSource | None = None) -> None:
    """`source` is the MJCF that the spec has just been read from, if it has."""
    assets = list(_assets(spec))
    attached: dict[_Key, _Place] = {}
    if assets and source is not None:
        folder = Path(spec.modelfiledir)
        try:
            content = (
                mjcf_files.main_content(source.path, folder) if source.path else source.content()
            )
            attached = _attached_places(spec, content)
        except (ValueError, OSError, RecursionError):
            return  # A guess could take the wrong file, so they all stay on disk.
    holder = Holder(spec)
    for (kind, name, files), asset in assets:
        place = attached.get((kind, name, files)) or _Place.of(spec, kind)
        if _is_by_reference(spec, asset) or place.hides_held_files():
            continue
        held = tuple(holder.hold_file(file, place) for file in files)
        if held == files:
            continue
        if name != asset.name:  # MuJoCo 3 would name it after the new file.
            asset.name = name
        asset.file = held[0]
        if any(held[1:]):
            asset.cubefiles = list(held[1:])
