"""Expands xacro. It keeps its state in module variables, which this process is free to set."""

import contextlib
import functools
import io
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.parsers import expat

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.errors import ConfigError, ModelError
from mujoco_ros.model.urdf import xml_text

_SHOWN_CHARACTERS = 4000  # Of xacro's messages, and of its error.


def _parse(content: bytes | str) -> Any:
    tidied, skipped_lines = xml_text.tidy(content)
    try:
        return minidom.parseString(tidied)
    except expat.ExpatError as error:
        raise ModelError(xml_text.explain(error, tidied, skipped_lines)) from None


def _parse_included(_: None, filename: str) -> Any:
    """In place of `xacro.parse`, which is stricter about comments and knows only one encoding."""
    import xacro

    path = Path(xacro.root_dir, filename)
    try:
        return _parse(paths.read_bytes(path, limits.MODEL_FILE_BYTES))
    except OSError as error:
        xacro.filestack.pop()  # The fault lies with the file that names it.
        raise xacro.XacroException(f"{error.strerror}: {path}", exc=error) from None


def _explain(error: Exception, path: str | None, files: list[str | None]) -> str:
    inner = getattr(error, "exc", None)
    if isinstance(error, MemoryError) or isinstance(inner, MemoryError):
        raise MemoryError
    file = next((name for name in reversed(files) if name), path)
    where = "" if file == path else f" in {file}"
    cause = str(inner if isinstance(inner, ConfigError) else error)[:_SHOWN_CHARACTERS]
    return f"xacro failed{where}: {' '.join(cause.split())}"


def run(
    content: bytes | str,
    path: str | None,
    folder: str,
    package_paths: list[str],
    arguments: dict[str, str],
) -> tuple[str, str]:
    """Returns the URDF, and what xacro has printed."""
    try:
        import xacro
        from xacro import substitution_args
    except ImportError:
        raise ModelError("reading xacro needs the `urdf` extra: pip install xacro") from None

    @functools.cache
    def find(name: str) -> str:
        return str(paths.package_near(name, Path(folder), [*map(Path, package_paths)]))

    substitution_args._eval_find = find
    substitution_args._eval_dict["find"] = find
    xacro.parse = _parse_included
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            xacro.init_stacks(path)
            document = _parse(content)
            xacro.process_doc(document, mappings=arguments)
            urdf = str(document.toxml())
    except Exception as error:
        raise ModelError(_explain(error, path, xacro.filestack or [])) from None
    if len(urdf) > limits.MODEL_FILE_BYTES:
        raise ModelError(f"xacro expands it to more than {limits.MODEL_FILE_BYTES} bytes")
    return urdf, printed.getvalue()[:_SHOWN_CHARACTERS]
