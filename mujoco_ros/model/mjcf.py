"""Reads MJCF."""

import mujoco

from mujoco_ros.model import assets, trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource

ARCHIVE_SUFFIXES = (".mjz", ".zip")


def _parse(source: ModelSource, containment: Containment) -> mujoco.MjSpec:
    if source.suffix in ARCHIVE_SUFFIXES:
        source.require_file()
        trial.try_file(source, "archive", containment)
        return mujoco.MjSpec.from_file(source.mujoco_path())
    content = source.content()
    if source.path is not None and trial.names_files(content):
        trial.try_file(source, "file", containment)
    else:
        trial.try_text(source, content, containment)
    if source.path is None:
        return mujoco.MjSpec.from_string(source.text)
    if source.path.suffix == ".xml":
        return mujoco.MjSpec.from_file(source.mujoco_path())
    alias = f"{source.mujoco_path()}.xml"  # MuJoCo goes by the suffix.
    return mujoco.MjSpec.from_file(alias, include={alias: content})


def read_mjcf(source: ModelSource, containment: Containment) -> mujoco.MjSpec:
    """The spec holds its assets, and needs no file any more."""
    with source.blamed():
        spec = _parse(source, containment)
        containment.check()
        assets.hold_files(spec, source)
    return spec
