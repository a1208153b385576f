"""A URDF's XML, with xacro expanded, and the files that it names."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

import numpy as np

from mujoco_ros.config import paths
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ConfigError, ModelError, MujocoRosError
from mujoco_ros.model.failures import MissingAssetError, SyntaxFaultError
from mujoco_ros.model.source import ModelSource

_XACRO_LOCK = threading.Lock()  # xacro keeps its state in module variables.


def numbers(element: Element | None, attribute: str, *default: float) -> Any:
    """As many as `default` has. Raises ValueError."""
    text = "" if element is None else element.get(attribute, "")
    try:
        values = [float(part) for part in text.split()] or list(default)
    except ValueError:
        values = []
    if element is not None and (len(values) != len(default) or not np.isfinite(values).all()):
        raise ValueError(
            f'<{element.tag} {attribute}="{text}"> needs {len(default)} finite number(s)'
        )
    return np.array(values, dtype=float)


def stated_number(element: Element) -> float | None:
    """Simulators' own tags give it as text, or as `value`. None if it is no finite number."""
    try:
        value = float(element.get("value") or element.text or "")
    except ValueError:
        return None
    return value if np.isfinite(value) else None


@contextlib.contextmanager
def about(source: ModelSource, element: Element) -> Iterator[None]:
    """Gives a ValueError its place."""
    try:
        yield
    except MujocoRosError:
        raise
    except ValueError as error:
        raise ModelError(f"{source}: {element.tag} '{element.get('name')}': {error}") from None


class Files:
    """Finds `package://` in model.package_paths, the ament index, or the folders above the file."""

    def __init__(self, source: ModelSource, settings: ModelSettings) -> None:
        self._folder, self._extra = source.folder, settings.package_paths
        self._packages: dict[str, Path] = {}  # A search reads many manifests.

    def package(self, name: str) -> Path:
        if name not in self._packages:
            self._packages[name] = self._search(name)
        return self._packages[name]

    def _search(self, name: str) -> Path:
        above = [self._folder.resolve(), *self._folder.resolve().parents]
        found = paths.find_package(name, self._extra) or paths.package_among(name, above)
        if found is None:
            raise ConfigError(
                f"no package '{name}'; source its workspace,"
                " or add its folder to model.package_paths"
            )
        return found

    def find(self, uri: str, place: str, relative_to: str = "") -> Path:
        try:
            if uri.startswith("package://"):
                name, _, rest = uri.removeprefix("package://").lstrip("/").partition("/")
                path = self.package(name) / rest.lstrip("/")
            else:
                path = paths.resolve(uri, self._folder / relative_to)
        except ConfigError as error:
            raise MissingAssetError(f"{place}: {uri}: {error}") from None
        if not path.is_file():
            raise MissingAssetError(f"{place}: {uri}: no such file ({path})")
        return path


def _parse(source: ModelSource, content: bytes | str) -> Element:
    """Without namespaces: many URDFs use prefixes that they never declare."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    stripped = content.lstrip()  # Nothing may come before an XML declaration.
    try:
        parser.Parse(stripped, True)
    except expat.ExpatError as error:
        line = error.lineno + len(content.splitlines()) - len(stripped.splitlines())
        reason = f"{expat.ErrorString(error.code)}: line {line}, column {error.offset}"
        raise SyntaxFaultError(f"{source}: not well-formed XML: {reason}") from None
    except (ValueError, LookupError) as error:
        raise SyntaxFaultError(f"{source}: {error}; save it as UTF-8") from None
    return builder.close()


def _expand(source: ModelSource, settings: ModelSettings, files: Files) -> str:
    try:
        import xacro
        from xacro import substitution_args
    except ImportError:
        raise ModelError(
            f"{source}: reading xacro needs the `urdf` extra: pip install xacro"
        ) from None

    def find(name: str) -> str:
        return str(files.package(name))

    from unittest import mock  # Slow to import.

    with (
        _XACRO_LOCK,
        mock.patch.object(substitution_args, "_eval_find", find),
        mock.patch.dict(substitution_args._eval_dict, find=find),
    ):
        try:
            xacro.init_stacks(str(source.path) if source.path else None)
            document = minidom.parseString(source.content().lstrip())
            xacro.process_doc(document, mappings=dict(settings.xacro_args))
        except Exception as error:
            file = next((name for name in reversed(xacro.filestack or []) if name), str(source))
            where = "" if file == str(source) else f" in {file}"
            own = getattr(error, "exc", None)
            cause = str(own if isinstance(own, ConfigError) else error)
            raise ModelError(f"{source}: xacro failed{where}: {' '.join(cause.split())}") from None
    return str(document.toxml())


def read_document(
    source: ModelSource, content: bytes, settings: ModelSettings, files: Files
) -> Element:
    robot = _parse(source, content)
    if source.suffix == ".xacro" or any(
        element.tag.startswith("xacro:") for element in robot.iter()
    ):
        robot = _parse(source, _expand(source, settings, files))
    return robot
