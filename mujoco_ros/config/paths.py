"""Turns the paths that users write into absolute ones."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from mujoco_ros.errors import ConfigError


def find_package(name: str, extra: Iterable[Path] = ()) -> Path | None:
    """A package's share folder: in or among `extra`, else from the ament index."""
    for folder in extra:
        for candidate in (folder / name, folder / "share" / name, folder):
            if candidate.name == name and candidate.is_dir():
                return candidate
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


def resolve(text: str, base: Path, packages: Iterable[Path] = ()) -> Path:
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
