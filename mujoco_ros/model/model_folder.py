"""The file that stands for a Gazebo model's folder."""

import os
import re
from pathlib import Path

from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.xml_tree import parse

MANIFEST = "model.config"


def model_file(folder: Path) -> Path | None:
    """That of the newest SDF version in its `model.config`, or else its `model.sdf`."""
    named: list[tuple[list[int], str]] = []
    if os.path.isfile(folder / MANIFEST):
        manifest = ModelSource(folder / MANIFEST)
        for entry in parse(manifest, manifest.content()).findall("sdf"):
            version = [int(part) for part in re.findall(r"\d{1,3}", entry.get("version", ""))]
            named.append((version, (entry.text or "").strip()))
    names = [name for _, name in sorted(named, reverse=True)]
    return next(filter(os.path.isfile, (folder / name for name in [*names, "model.sdf"])), None)


def chosen(source: ModelSource) -> ModelSource:
    """A model's folder, and its `model.config`, stand for its file."""
    if source.path is None:
        return source
    folder = source.folder if source.path.name == MANIFEST else source.path
    found = model_file(folder) if os.path.isdir(folder) else None
    return ModelSource(found) if found else source
