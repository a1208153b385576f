"""Finds on this disk what `model://` names and the URLs of Gazebo's online models stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from mujoco_ros.config import paths
from mujoco_ros.errors import ConfigError

_VARIABLES = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH")
_CLASSIC_CACHE = "~/.gazebo/models"
_FUEL_CACHES = {"GZ_FUEL_CACHE_PATH": "~/.gz/fuel", "IGN_FUEL_CACHE_PATH": "~/.ignition/fuel"}
_FUEL_HOSTS = ("fuel.gazebosim.org", "fuel.ignitionrobotics.org")
_FUEL_URL = re.compile(
    r"https?://(?P<host>[^/]+)/+(?:[\d.]+/+)?(?P<owner>[^/]+)/+models/+(?P<name>[^/]+)"
    r"(?:/+(?P<version>\d+|tip))?(?:/+files/+(?P<rest>.*))?/*"
)
_LEVELS_ABOVE = 5  # From a file to the folder that holds its `models`.
SCHEMES = ("model://", "http://", "https://")


def model_name(uri: str) -> str:
    """Of the model that a `model://` name or a URL points into. Other names have none."""
    if found := _FUEL_URL.fullmatch(uri):
        return unquote(found["name"])
    if uri.startswith("model://"):
        return uri.removeprefix("model://").lstrip("/").partition("/")[0]
    return ""


def _listed(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _fuel_caches() -> list[Path]:
    named = [os.environ.get(variable) or usual for variable, usual in _FUEL_CACHES.items()]
    return [Path(os.path.expanduser(folder)) for folder in named]


def _cached_versions(url: re.Match[str]) -> Iterator[Path]:
    """The newest first. Releases of Gazebo differ in the case and the quoting of the names."""
    for cache in _fuel_caches():
        folders = [cache / host for host in dict.fromkeys([url["host"], *_FUEL_HOSTS])]
        for wanted in (url["owner"], "models", url["name"]):
            folders = [
                folder / name
                for folder in folders
                for name in _listed(folder)
                if unquote(name).lower() == unquote(wanted).lower()
            ]
        for folder in folders:
            versions = sorted(filter(str.isdecimal, _listed(folder)), key=int, reverse=True)
            for version in versions:
                if url["version"] in (None, "tip", version):
                    yield folder / version


class Resources:
    """The places in which one load looks for models. `folder` is that of the file it began with."""

    def __init__(self, folder: Path, package_paths: Sequence[Path] = ()) -> None:
        self._folder = folder
        self._package_paths = package_paths
        self._folders: dict[Path, list[Path]] = {}
        self._packages: dict[tuple[str, Path], Path | None] = {}  # A search reads many manifests.

    def folders(self, near: Path) -> list[Path]:
        """Those that may hold models, for a file in `near`."""
        if near not in self._folders:
            self._folders[near] = self._list_folders(near)
        return self._folders[near]

    def _list_folders(self, near: Path) -> list[Path]:
        listed = os.pathsep.join(os.environ.get(variable, "") for variable in _VARIABLES)
        given = [Path(os.path.expanduser(name)) for name in listed.split(os.pathsep) if name]
        tops = list(self._package_paths)
        for start in (near.resolve(), self._folder.resolve()):
            tops += [start, *start.parents[:_LEVELS_ABOVE]]
        around = [folder for top in tops for folder in (top / "models", top)]
        return list(dict.fromkeys([*given, *around, Path(os.path.expanduser(_CLASSIC_CACHE))]))

    def candidates(self, uri: str, near: Path, in_packages: bool = True) -> Iterator[Path]:
        """Where it may be, the likeliest first. It may be any name that a file in `near` gives."""
        scheme, _, path = uri.rpartition("://")
        if url := _FUEL_URL.fullmatch(uri):
            rest = unquote(url["rest"] or "")
            yield from (version / rest for version in _cached_versions(url))
            yield from (folder / model_name(uri) / rest for folder in self.folders(near))
        elif scheme in ("model", "package"):
            name, _, rest = path.lstrip("/").partition("/")
            rest = rest.lstrip("/")
            if scheme == "model":
                yield from (folder / name / rest for folder in self.folders(near))
            for start in (near, self._folder) if in_packages else ():
                if package := self._package(name, start):
                    yield package / rest
            yield from (folder / name / rest for folder in self.folders(near))
        elif scheme in ("", "file"):
            yield paths.resolve(uri, near)
            yield from (folder / path for folder in self.folders(near))

    def file(self, uri: str, near: Path) -> Path | None:
        return next(filter(os.path.isfile, self.candidates(uri, near)), None)

    def advice(self, uri: str, near: Path) -> str:
        """For a name that was not found: what is missing, and where to put it."""
        if url := _FUEL_URL.fullmatch(uri):
            name = model_name(uri)
            version = url["version"] if (url["version"] or "").isdecimal() else "1"
            place = Path(url["host"], url["owner"].lower(), "models", name.lower(), version)
            return (
                f"the online model '{name}' is not in Gazebo's cache: run"
                f' `gz fuel download -u "{uri[: url.end("name")]}"`,'
                f" or unpack it into {_fuel_caches()[0] / place}"
            )
        if name := model_name(uri):
            if own := next(filter(os.path.isdir, self.candidates(f"model://{name}", near)), None):
                return f"{uri} is not in {own}"
            return (
                f"the model '{name}' is not on this machine: put its folder into {_CLASSIC_CACHE},"
                f" or add the folder that holds it to {_VARIABLES[0]} or model.package_paths"
            )
        if uri.startswith(SCHEMES):
            return f"{uri} is never downloaded: save it, and name the file"
        tried = next(self.candidates(uri, near), None)
        if uri.startswith("package://"):
            return f"{uri}: no such file; source its workspace, or add it to model.package_paths"
        return f"{uri}: no such file" + (f" ({tried})" if tried else "")

    def _package(self, name: str, near: Path) -> Path | None:
        if (name, near) not in self._packages:
            try:
                self._packages[name, near] = paths.package_near(name, near, self._package_paths)
            except ConfigError:
                self._packages[name, near] = None
        return self._packages[name, near]


def resolve(text: str, base: Path) -> Path:
    """As `paths.resolve`, and also for `model://` and the URL of an online model."""
    path = paths.resolve(text, base)
    if not text.startswith(SCHEMES):
        return path
    resources = Resources(base)
    if found := next(filter(os.path.exists, resources.candidates(text, base)), None):
        return found
    raise ConfigError(resources.advice(text, base))
