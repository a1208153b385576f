"""The folder of converted meshes. It only saves time: what is damaged there counts as missing.

An entry is the files of one mesh by their names. Its index, `<key>.json`, holds the colours of the
mesh's parts and a digest of the whole entry.
"""

import contextlib
import hashlib
import json
import os
import tempfile
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.config import paths

Entry = dict[str, bytes]
Colours = list[list[float] | None]


def _folder() -> Path:
    """Under $XDG_CACHE_HOME or ~/.cache; where that is read-only, under the temporary folder."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mujoco_ros")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        folder = Path(tempfile.gettempdir(), f"mujoco_ros-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def with_index(key: str, files: dict[str, bytes], colours: Colours) -> Entry:
    digest = hashlib.sha256(json.dumps([key, colours]).encode())
    for content in files.values():
        digest.update(content)
    index = {"files": list(files), "colours": colours, "digest": digest.hexdigest()}
    return files | {f"{key}.json": json.dumps(index).encode()}


def colours_of(key: str, entry: Entry) -> Colours:
    return list(json.loads(entry[f"{key}.json"])["colours"])


def look_up(key: str) -> Entry | None:
    try:
        folder = _folder()
        stored_index = paths.read_bytes(folder / f"{key}.json", limits.ASSET_BYTES)
        index = json.loads(stored_index)
        files = {
            name: paths.read_bytes(folder / name, limits.ASSET_BYTES) for name in index["files"]
        }
        entry = with_index(key, files, index["colours"])
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return None
    return entry if entry[f"{key}.json"] == stored_index else None


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all: servers may share the folder."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def store(entry: Entry) -> None:
    """Does nothing where the disk is full or read-only."""
    with contextlib.suppress(OSError):
        folder = _folder()
        for name, content in entry.items():
            _write(folder / name, content)
