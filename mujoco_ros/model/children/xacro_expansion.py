"""Expands xacro. It keeps its state in module variables, which this process is free to set."""

import contextlib
import functools
import io
import re
from pathlib import Path
from typing import Any
from xml.dom import minidom
from xml.parsers import expat

from mujoco_ros import limits
from mujoco_ros.config import paths
from mujoco_ros.errors import ConfigError, ModelError
from mujoco_ros.model.urdf import xml_text

_SHOWN_CHARACTERS = 4000  # Of xacro's messages, and of its error.
_UNDEFINED_ARGUMENT = re.compile(r"Undefined substitution argument (\S+)")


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


def _advice(problem: str, defaults: dict[str, str]) -> str:
    """`defaults` are the arguments that the user has not set. Some are wrong on purpose."""
    if undefined := _UNDEFINED_ARGUMENT.search(problem):
        return f"; set model.xacro_args.{undefined[1]}"
    words = set(re.findall(r"[\w-]+", problem.partition(": ")[2]))
    return "".join(
        f"; if '{value}' is the cause, set model.xacro_args.{name}"
        for name, value in defaults.items()
        if value in words
    )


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
    mappings = dict(arguments)  # xacro adds the defaults that it meets.
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            xacro.init_stacks(path)
            document = _parse(content)
            xacro.process_doc(document, mappings=mappings)
            urdf = str(document.toxml())
    except Exception as error:
        problem = _explain(error, path, xacro.filestack or [])
        defaults = {name: str(value) for name, value in mappings.items() if name not in arguments}
        raise ModelError(problem + _advice(problem, defaults)) from None
    if len(urdf) > limits.MODEL_FILE_BYTES:
        raise ModelError(f"xacro expands it to more than {limits.MODEL_FILE_BYTES} bytes")
    return urdf, printed.getvalue()[:_SHOWN_CHARACTERS]
