"""Turns the paths that users write into absolute ones, and reads the files behind them."""

import collections
import contextlib
import errno
import itertools
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from mujoco_ros import limits
from mujoco_ros.errors import ConfigError

_COUSIN_DEPTH = 3  # Levels between a workspace's `src` and a package in a repository's subfolder.


def read_bytes(path: Path, limit: int) -> bytes:
    """Raises OSError, also for a file over `limit`, and for a pipe or device, which may not end."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not stat.S_ISREG(status.st_mode) and str(path) != os.devnull:
        raise OSError(errno.EINVAL, "not a regular file, but a pipe or a device")
    if status.st_size > limit:
        raise OSError(errno.EFBIG, f"larger than {limit} bytes")
    with path.open("rb") as file:
        return file.read(status.st_size)


def _declares(folder: Path, name: str) -> bool:
    try:
        manifest = read_bytes(folder / "package.xml", limits.MANIFEST_BYTES)
    except OSError:
        return False
    return os.fsencode(f"<name>{name}</name>") in manifest


def package_among(name: str, folders: Iterable[Path]) -> Path | None:
    """One of the folders, or one just below. A package.xml counts for more than a folder's name:
    a checkout may have another name, and a Python package holds a second folder of its own."""
    candidates = [folder for top in folders for folder in (top / name, top / "share" / name, top)]
    declared = (folder for folder in candidates if _declares(folder, name))
    named = (folder for folder in candidates if folder.name == name and os.path.isdir(folder))
    return next(itertools.chain(declared, named), None)


def find_package(name: str, extra: Sequence[Path] = ()) -> Path | None:
    """A package's share folder: up to two levels below `extra`, else from the ament index."""
    manifests = ("*/package.xml", "*/*/package.xml")
    below = [
        manifest.parent
        for top in extra
        for pattern in manifests
        for manifest in sorted(top.glob(pattern))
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
        if os.path.isfile(Path(prefix, "share/ament_index/resource_index/packages", name)):
            return Path(prefix, "share", name)
    return None


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "package.xml")


def _packages_below(tops: Iterable[tuple[Path, int]]) -> Iterator[Path]:
    """Each top has a depth to search to. As for colcon, a package holds no others."""
    budget = limits.PACKAGE_SEARCH_ENTRIES
    for top in tops:
        waiting = collections.deque([top])
        while waiting and budget:
            folder, depth = waiting.popleft()
            names = []
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                names = sorted(entry.name for entry in itertools.islice(entries, budget))
            budget -= len(names)
            for child in (folder / name for name in names if not name.startswith(".")):
                if not os.path.isdir(child) or os.path.exists(child / "COLCON_IGNORE"):
                    continue
                if _is_package(child):
                    yield child
                elif depth > 1:
                    waiting.append((child, depth - 1))


def _package_beside(name: str, above: list[Path]) -> Path | None:
    """A sibling or cousin of the package that `above[0]` is in; outside any, a close neighbour."""
    if own := next(filter(_is_package, above), None):
        tops = [(top, _COUSIN_DEPTH) for top in own.parents[:2]]
    else:
        tops = list(zip(above, (_COUSIN_DEPTH, 1), strict=False))
    packages = _packages_below((top, depth) for top, depth in tops if top != top.parent)
    return next((folder for folder in packages if _declares(folder, name)), None)


def package_near(name: str, folder: Path, extra: Sequence[Path]) -> Path:
    """As `find_package`, or else among the folders above `folder`, or else beside those."""
    above = [folder.resolve(), *folder.resolve().parents]
    found = find_package(name, extra) or package_among(name, above) or _package_beside(name, above)
    if found is None:
        raise ConfigError(
            f"no package '{name}'; source its workspace, or add its folder to model.package_paths"
        )
    return found


def resolve(text: str, base: Path, packages: Sequence[Path] = ()) -> Path:
    """`text` may be absolute, `package://`, `file://`, start with `~`, or be relative to `base`."""
    if len(text) > limits.PATH_LENGTH:
        raise ConfigError(f"not a usable path: it has over {limits.PATH_LENGTH} characters")
    if "\0" in text or (text.startswith("file://") and "%00" in text):
        raise ConfigError("not a usable path: it has a null character")
    if text.startswith("package://"):
        name, _, rest = text.removeprefix("package://").partition("/")
        if (folder := find_package(name, packages)) is None:
            raise ConfigError(
                f"{text}: no package '{name}'; source its workspace, or add its folder to"
                " model.package_paths"
            )
        return folder / rest
    if text.startswith("file://"):
        text = unquote(text.removeprefix("file://"), errors="surrogateescape")
    return base / os.path.expanduser(text)
