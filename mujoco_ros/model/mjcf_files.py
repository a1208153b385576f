"""Follows an MJCF's references to other files, of which MuJoCo's bindings keep no record."""

import errno
import html
import os
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.config import paths

# MuJoCo has accepted the text already, and is more lenient than any XML parser in Python.
_TAG = re.compile(rb"""<!--.*?-->|<(include|model|attach)\s((?:[^>"']|"[^"]*"|'[^']*')*)>""", re.S)
_ATTRIBUTE = re.compile(rb"""(\w+)\s*=\s*(["'])(.*?)\2""", re.S)


@dataclass(frozen=True)
class Reference:
    """An <include>, <model> or <attach> element."""

    tag: str
    attributes: dict[str, str]
    file: Path | None = None


def read(path: Path, limit: int) -> bytes:
    """The path may lead through an archive, as in `robot.mjz/arm.stl`. Raises OSError."""
    archive = next(filter(os.path.isfile, path.parents), None)
    if archive is None:
        return paths.read_bytes(path, limit)
    try:
        with zipfile.ZipFile(archive) as members:
            member = members.getinfo(os.path.normpath(path.relative_to(archive)))
            if member.file_size > limit:
                raise OSError(errno.EFBIG, f"larger than {limit} bytes")
            return members.read(member)
    except (KeyError, zipfile.BadZipFile) as error:
        raise OSError(errno.ENOENT, str(error)) from None


def _first_readable(name: str, folders: tuple[Path, Path]) -> tuple[Path | None, bytes]:
    for folder in folders:
        path = folder / name.replace("\\", "/")
        try:
            return path, read(path, limits.MODEL_FILE_BYTES)
        except OSError:
            continue
    return None, b""


def references(content: bytes, folder: Path, own_folder: Path | None = None) -> list[Reference]:
    """Those of a model in `folder`, with those of its includes. `own_folder` is an include's."""
    found = []
    for tag, text in _TAG.findall(content):
        attributes = {
            name.decode(): html.unescape(os.fsdecode(value))
            for name, _, value in _ATTRIBUTE.findall(text)
        }
        file, inner = None, b""
        if "file" in attributes:
            file, inner = _first_readable(attributes["file"], (folder, own_folder or folder))
        if tag == b"include" and file is not None:
            found += references(inner, folder, file.parent)
        elif tag:
            found.append(Reference(tag.decode(), attributes, file))
    return found


def main_content(path: Path, folder: Path) -> bytes:
    """Of a model's file. Of an archive, it is that of the XML files in the model's `folder`."""
    if not folder.is_relative_to(path):
        return read(path, limits.MODEL_FILE_BYTES)
    with zipfile.ZipFile(path) as members:
        files = [path / name for name in members.namelist() if name.endswith(".xml")]
    return b"".join(read(file, limits.MODEL_FILE_BYTES) for file in files if file.parent == folder)
