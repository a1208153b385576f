"""Finds the meshes and textures that a URDF names."""

import os
import posixpath
from pathlib import Path

from mujoco_ros.config import paths, resources
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.model.failures import MissingAssetError
from mujoco_ros.model.source import ModelSource


class Files:
    """The files around one URDF, and the packages that can be reached from there."""

    def __init__(self, source: ModelSource, settings: ModelSettings) -> None:
        self._folder = source.folder
        self._extra = settings.package_paths
        self._resources = resources.Resources(source.folder, settings.package_paths)
        self._packages: dict[str, Path | ConfigError] = {}  # A search reads many manifests.

    def find(
        self, uri: str, place: str, asset_folder: str = "", strips_paths: bool = False
    ) -> Path:
        """`asset_folder` and `strips_paths` are `meshdir` or `texturedir`, and `strippath`.

        A name starts at the asset folder for MuJoCo, and at the file for other readers. With
        `strippath`, which was long MuJoCo's default for URDF, only its last part counts. A file
        that was moved into a subfolder has names that start one level up.
        """
        names = [uri]
        if asset_folder and "://" not in uri and not uri.startswith("~"):
            names.insert(0, posixpath.join(asset_folder, uri))
        if asset_folder or strips_paths:
            names.append(posixpath.join(asset_folder, uri.replace("\\", "/").rpartition("/")[2]))
        if "://" not in uri and not uri.startswith(("~", "/")):
            names.append(posixpath.join("..", uri))
        problems, tried = [], []
        for name in dict.fromkeys(names):
            try:
                path = self._resolve(name)
            except ConfigError as error:
                problems.append(str(error))
                continue
            if os.path.isfile(path):
                return path
            tried.append(os.path.normpath(path))
        if tried:
            problems.append(f"no such file ({', nor '.join(dict.fromkeys(tried))})")
        raise MissingAssetError(f"{place}: {uri}: {'; '.join(dict.fromkeys(problems))}")

    def _resolve(self, uri: str) -> Path:
        if uri.startswith(resources.SCHEMES):
            if found := self._resources.file(uri, self._folder):
                return found
            raise ConfigError(self._resources.advice(uri, self._folder))
        if not uri.startswith("package://"):
            return paths.resolve(uri, self._folder)
        name, _, rest = uri.removeprefix("package://").lstrip("/").partition("/")
        return self._package(name) / rest.lstrip("/")

    def _package(self, name: str) -> Path:
        if name not in self._packages:
            try:
                self._packages[name] = paths.package_near(name, self._folder, self._extra)
            except ConfigError as error:
                self._packages[name] = error
        if isinstance(found := self._packages[name], ConfigError):
            raise found
        return found
