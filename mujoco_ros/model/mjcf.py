"""Reads MJCF."""

import mujoco

from mujoco_ros.model.source import ModelSource

ARCHIVE_SUFFIXES = (".mjz", ".zip")


def read_mjcf(source: ModelSource) -> mujoco.MjSpec:
    content = source.content()  # It names a missing file plainly.
    with source.blamed():
        if source.path is None:
            return mujoco.MjSpec.from_string(source.text)
        if source.path.suffix == ".xml" or source.suffix in ARCHIVE_SUFFIXES:
            return mujoco.MjSpec.from_file(str(source.path))
        alias = f"{source.path}.xml"  # MuJoCo goes by the suffix.
        return mujoco.MjSpec.from_file(alias, include={alias: content})
