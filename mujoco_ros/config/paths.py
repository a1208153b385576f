"""Turns the paths that users write into absolute ones."""

import itertools
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from mujoco_ros.errors import ConfigError


def _declares(folder: Path, name: str) -> bool:
    try:
        return f"<name>{name}</name>".encode() in (folder / "package.xml").read_bytes()
    except OSError:
        return False


def package_among(name: str, folders: Iterable[Path]) -> Path | None:
    """One of the folders, or one just below. A package.xml counts for more than a folder's name:
    a checkout may have another name, and a Python package holds a second folder of its own."""
    candidates = [at for top in folders for at in (top / name, top / "share" / name, top)]
    declared = (at for at in candidates if _declares(at, name))
    named = (at for at in candidates if at.name == name and os.path.isdir(at))
    return next(itertools.chain(declared, named), None)


def find_package(name: str, extra: Sequence[Path] = ()) -> Path | None:
    """A package's share folder: up to two levels below `extra`, else from the ament index."""
    manifests = ("*/package.xml", "*/*/package.xml")
    below = [
        at.parent for top in extra for pattern in manifests for at in sorted(top.glob(pattern))
    ]
    if found := package_among(name, [*extra, *below]):
        return found
    prefixes = [
        *filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)),
        sys.prefix,
    ]
    if name == "mujoco_ros":  # An installation that is not sourced: <prefix>/lib/python/site.
        prefixes += map(str, Path(__file__).absolute().parents[5:6])
    for prefix in prefixes:
        if Path(prefix, "share/ament_index/resource_index/packages", name).is_file():
            return Path(prefix, "share", name)
    return None


def resolve(text: str, base: Path, packages: Sequence[Path] = ()) -> Path:
    """`text` may be absolute, `package://`, `file://`, start with `~`, or be relative to `base`."""
    if "\0" in text or len(text) > 4096:
        raise ConfigError("not a usable path")
    if text.startswith("package://"):
        name, _, rest = text.removeprefix("package://").partition("/")
        if (folder := find_package(name, packages)) is None:
            raise ConfigError(
                f"{text}: no package '{name}'; source its workspace, or add its folder to"
                " model.package_paths"
            )
        return folder / rest
    if text.startswith("file://"):
        text = unquote(text.removeprefix("file://"))
    return base / os.path.expanduser(text)
