"""Reads MJCF."""

import re

import mujoco

from mujoco_ros import limits
from mujoco_ros.model import assets, trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.source import ModelSource

ARCHIVE_SUFFIXES = (".mjz", ".zip")
_REPLICATE = re.compile(rb"<!--.*?(?:-->|\Z)|<(/?)replicate\b([^<>]*)>", re.DOTALL)
_COUNT = re.compile(rb"""\bcount\s*=\s*["']\s*(\d{1,18})""")


def _check_replicas(content: bytes) -> None:
    """MuJoCo makes copies so slowly that it would run out of time long before memory."""
    copies = [1]  # At each level of nesting.
    for found in _REPLICATE.finditer(content):
        closing, attributes = found.groups()
        if closing and len(copies) > 1:
            copies.pop()
        elif attributes and not attributes.endswith(b"/"):
            count = _COUNT.search(attributes)
            copies.append(copies[-1] * (int(count[1]) if count else 1))
            if copies[-1] > limits.REPLICAS:
                raise ValueError(
                    f"<replicate> makes {copies[-1]} copies, over the limit of {limits.REPLICAS}"
                )


def _parse(source: ModelSource, containment: Containment) -> mujoco.MjSpec:
    if source.suffix in ARCHIVE_SUFFIXES:
        source.require_file()
        trial.try_file(source, "archive", containment)
        return mujoco.MjSpec.from_file(source.mujoco_path())
    content = source.content()
    _check_replicas(content)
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
