"""Finds the files that a config needs, by following every name in it that leads to one."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from mujoco_ros import limits
from mujoco_ros.config import paths, resources
from mujoco_ros.config.layers import YAML_SUFFIXES
from mujoco_ros.config.yaml_file import YamlReader
from mujoco_ros.errors import ConfigError

_XML_SUFFIXES = (".xml", ".mjcf", ".urdf", ".xacro", ".sdf", ".world", ".config", ".dae")
_LINE_SUFFIXES = (".obj", ".mtl")
_MATERIAL_LINE = re.compile(rb"^\s*(?:mtllib|map_\w+)\s+(.+?)\s*$", re.MULTILINE)
_PACKAGE = re.compile(r"(?:package://+|\$\(find(?:-pkg-share)? )([\w.-]+)")
_PYTHON_NAME = re.compile(r"([A-Za-z_]\w*)[\w.]*:[A-Za-z_][\w.]*")
_ASSET_FOLDERS = ("meshdir", "texturedir", "assetdir")
_NOT_PORTABLE = ("/", "~", "file://", *resources.SCHEMES)
_PRIVATE = ("admin_hash", "record")


def _texts(tree: Any) -> Iterator[str]:
    if isinstance(tree, Mapping):
        for key, value in tree.items():
            yield from () if str(key).startswith(_PRIVATE) else _texts(value)
    elif isinstance(tree, list):
        for value in tree:
            yield from _texts(value)
    elif isinstance(tree, str):
        yield from dict.fromkeys((tree, *map(str.strip, tree.split(","))))


class NamedFiles:
    """`files` has each file with those of its names for others that only this machine can follow,
    and where they lead. `packages` has the ROS packages that are named. Ours is installed."""

    def __init__(self, package_paths: Sequence[Path]) -> None:
        self.files: dict[Path, dict[str, Path]] = {}
        self.packages: dict[str, Path] = {}
        self._package_paths = package_paths
        self._trees: set[Path] = set()
        self._bytes = 0

    def follow(self, name: str, starts: Sequence[Path]) -> dict[str, Path]:
        """A relative name may start in any of these folders. Returns it with its file, if it would
        not lead there on another machine."""
        if not name or len(name) > limits.PATH_LENGTH or name.startswith("package://mujoco_ros/"):
            return {}
        for package in _PACKAGE.findall(name):
            self._add_package(package, starts[0], whole="$" in name)
        if module := _PYTHON_NAME.fullmatch(name):
            self._add_module(module[1], starts[0])
        if (found := self._find(name, starts)) is None:
            return {}
        if found.is_dir():
            self.add_tree(found)
        else:
            self.add(found, starts)
        return {name: found} if name.startswith(_NOT_PORTABLE) else {}

    def _find(self, name: str, starts: Sequence[Path]) -> Path | None:
        """A file, or the folder of a Gazebo model."""
        if not (os.path.splitext(name)[1][1:2].isalpha() or name.startswith(resources.SCHEMES)):
            return None
        finder = resources.Resources(starts[-1], self._package_paths)
        for start in (*starts, starts[0].parent):
            with contextlib.suppress(ConfigError):
                for path in finder.candidates(name, start):
                    if os.path.isfile(path) or os.path.isfile(path / "model.config"):
                        return Path(os.path.abspath(path))
                    if "://" not in name:
                        break
        return None

    def _add_package(self, name: str, near: Path, whole: bool) -> None:
        """What xacro puts together cannot be followed, so all of such a package goes along."""
        if name == "mujoco_ros":
            return
        with contextlib.suppress(ConfigError):
            if name not in self.packages:
                found = paths.package_near(name, near, self._package_paths)
                self.packages[name] = Path(os.path.abspath(found))
            if whole:
                self.add_tree(self.packages[name])

    def _add_module(self, name: str, folder: Path) -> None:
        if (folder / f"{name}.py").is_file() or (folder / name).is_dir():
            self.add_python_beside(folder)
            self.add_tree(folder / name, only=".py")

    def add_python_beside(self, folder: Path) -> None:
        """The modules and the packages that a script in `folder` could import."""
        for path in folder.glob("*.py"):
            self.add(path)
        for marker in folder.glob("*/__init__.py"):
            if marker.parent.name != "mujoco_ros":
                self.add_tree(marker.parent, only=".py")

    def add_tree(self, top: Path, only: str = "") -> None:
        """Without what is hidden."""
        if top in self._trees:
            return
        if not only:
            self._trees.add(top)
        for folder, below, names in os.walk(top):
            below[:] = [name for name in below if not name.startswith((".", "__pycache__"))]
            for name in names:
                if not name.startswith(".") and name.endswith(only):
                    self.add(Path(folder, name))

    def add(self, path: Path, starts: Sequence[Path] = ()) -> None:
        if path in self.files or not path.is_file():
            return
        self._bytes += path.stat().st_size
        if self._bytes > limits.SHIPPED_BYTES:
            raise ConfigError(
                f"with {path}, more than {limits.SHIPPED_BYTES} bytes would go to each node;"
                " install the large files on the nodes"
            )
        self.files[path] = {}
        starts = [path.parent, *(start for start in starts if start != path.parent)]
        for name in self._names_in(path, starts):
            self.files[path] |= self.follow(name, starts)

    def _names_in(self, path: Path, starts: list[Path]) -> list[str]:
        """It adds the file's asset folders to `starts`."""
        suffix = path.suffix.lower()
        with contextlib.suppress(ConfigError, ElementTree.ParseError):  # A load would say why.
            if suffix in YAML_SUFFIXES:
                return list(_texts(YamlReader().read(path)))
            if suffix in _LINE_SUFFIXES:
                return list(map(os.fsdecode, _MATERIAL_LINE.findall(path.read_bytes())))
            if suffix in _XML_SUFFIXES:
                return self._names_in_xml(path, starts)
        return []

    def _names_in_xml(self, path: Path, starts: list[Path]) -> list[str]:
        names = []
        for element in ElementTree.parse(path).iter():
            names += [*element.attrib.values(), (element.text or "").strip()]
            folders = filter(None, map(element.get, _ASSET_FOLDERS))
            starts += [start / folder for folder in folders for start in tuple(starts)]
        if any("${" in name and "/" in name and not _PACKAGE.search(name) for name in names):
            above = (folder for folder in path.parents if (folder / "package.xml").is_file())
            self.add_tree(next(above, path.parent))
        return list(dict.fromkeys(names))
