"""Opens the SDF files of one load, and finds the files that they name."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from mujoco_ros import limits
from mujoco_ros.config import resources
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ConfigError, some_of
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.failures import MissingAssetError
from mujoco_ros.model.model_folder import model_file
from mujoco_ros.model.sdf.built_in import BUILT_IN
from mujoco_ros.model.sdf.left_out import LeftOut
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.document import read_document

_OLDEST, _NEWEST = (1, 4), (1, 11)


@dataclass(frozen=True)
class File:
    """One SDF file, after xacro."""

    source: ModelSource
    root: Element
    version: tuple[int, int]


class Files:
    """What is missing is noted, and the load goes on, so that one error can name it all."""

    def __init__(
        self, source: ModelSource, settings: ModelSettings, containment: Containment
    ) -> None:
        self.left_out = LeftOut()
        self.warnings: list[str] = []
        self.resources = resources.Resources(source.folder, settings.package_paths)
        self.scripts: dict[Path, str] = {}  # The material scripts that have been read.
        self._source = source
        self._settings = settings
        self._containment = containment
        self._found: dict[tuple[str, Path], Path | None] = {}
        self._models: dict[tuple[str, Path], ModelSource | None] = {}
        self._missing: dict[str, tuple[str, Path]] = {}  # Where each model or file is named first.
        self._bytes = 0
        self._parts = 0

    def open(self, source: ModelSource) -> File:
        content = source.content()
        self._bytes += len(content)
        if self._bytes > limits.MODEL_FILE_BYTES:
            raise ValueError(f"with its includes, it has more than {limits.MODEL_FILE_BYTES} bytes")
        root = read_document(source, content, self._settings, self._containment)
        if root.tag != "sdf":
            raise ValueError(
                f"the root element of {source} is <{root.tag}>, and only SDF can be included;"
                " list it under `entities` in the config"
            )
        written = root.get("version", "").strip()
        found = re.fullmatch(r"(\d{1,3})\.(\d{1,3})", written)
        version = (int(found[1]), int(found[2])) if found else _NEWEST
        if not found or not _OLDEST <= version <= _NEWEST:
            self.warnings.append(
                f"{source} has the SDF version '{written[:20]}'; versions 1.4 to 1.11 are known,"
                " and it is read like those"
            )
        self.left_out.survey(root)
        return File(source, root, version)

    def count(self, parts: int) -> None:
        """Call it before that many are made or copied."""
        self._containment.check()
        self._parts += parts
        if self._parts > limits.SDF_PARTS:
            raise ValueError(
                f"with its includes, it has more than {limits.SDF_PARTS} links, joints and shapes"
            )

    def find(self, uri: str, file: File) -> Path | None:
        key = (uri, file.source.folder)
        if key not in self._found:
            try:
                self._found[key] = self.resources.file(*key)
            except ConfigError as error:
                raise ValueError(str(error)) from None
        return self._found[key]

    def require(self, uri: str, file: File) -> Path | None:
        if (path := self.find(uri, file)) is None:
            self._lack(uri, file)
        return path

    def model(self, uri: str, file: File) -> ModelSource | None:
        """What an <include> names."""
        key = (uri, file.source.folder)
        if key not in self._models:
            try:
                self._models[key] = self._find_model(*key)
            except ConfigError as error:
                raise ValueError(str(error)) from None
            if self._models[key] is None:
                self._lack(uri, file)
        return self._models[key]

    def check_complete(self) -> None:
        if not self._missing:
            return
        first, *rest = self._missing
        others = f". Missing as well: {some_of(rest, limits.LEFT_OUT_KINDS)}" if rest else ""
        advice = self.resources.advice(*self._missing[first])
        raise MissingAssetError(f"{self._source}: {advice}{others}")

    def _find_model(self, uri: str, near: Path) -> ModelSource | None:
        name = resources.model_name(uri).lower().replace(" ", "_")
        for path in self.resources.candidates(uri, near, in_packages=name not in BUILT_IN):
            if found := path if os.path.isfile(path) else model_file(path):
                return ModelSource(Path(os.path.abspath(found)))
        return ModelSource(text=BUILT_IN[name]) if name in BUILT_IN else None

    def _lack(self, uri: str, file: File) -> None:
        self._missing.setdefault(resources.model_name(uri) or uri, (uri, file.source.folder))
        if len(self._missing) > limits.LEFT_OUT_KINDS:  # Each has cost a search.
            self.check_complete()
