"""Tries a model in a child process, before MuJoCo reads it in this one."""

import collections
import hashlib
import os
from pathlib import Path
from typing import Literal

import mujoco

from mujoco_ros import limits
from mujoco_ros.model import library
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.source import ModelSource

FileForm = Literal["file", "archive", "binary"]

# Digests of the latest models that passed and name no other file. Spawns repeat them often.
_passed: collections.deque[bytes] = collections.deque(maxlen=256)


def _run(source: ModelSource, form: str, subject: bytes, containment: Containment) -> None:
    plugins = sorted(Path(mujoco.PLUGINS_DIR).rglob("*.so"))
    libraries = [str(path) for path in (library.path(), *plugins)]
    advice = "does a <model> name its own file, is it nested too deep, or is a file damaged?"
    job = Job(
        "mujoco_trial",
        (libraries, form, subject),
        activity="reading it with MuJoCo",
        memory_bytes=limits.LOAD_MEMORY_BYTES,
        crash_advice="is it damaged?" if form == "binary" else advice,
        memory_advice="look for a huge <replicate>, texture, height field, mesh or <size>",
        standard_library_only=True,
    )
    containment.run(source, job)


def names_files(content: bytes) -> bool:
    """False if it surely does not: every attribute for one has this word in its name."""
    return b"file" in content


def try_text(source: ModelSource, content: bytes, containment: Containment) -> None:
    """`content` is XML that stands for `source`."""
    digest = hashlib.sha256(content).digest()
    if digest not in _passed:
        _run(source, "text", content, containment)
        if not names_files(content):
            _passed.append(digest)
    containment.check()


def try_file(source: ModelSource, form: FileForm, containment: Containment) -> None:
    assert source.path is not None
    _run(source, form, os.fsencode(source.path), containment)
