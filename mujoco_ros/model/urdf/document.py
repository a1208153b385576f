"""A URDF's XML, with xacro expanded, and the numbers in it."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError, MujocoRosError
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf.xml_tree import parse

_NO_COMMAS = "write a decimal point, no comma, and spaces between numbers"


def numbers(element: Element | None, attribute: str, *default: float) -> Any:
    """As many as `default` has. Raises ValueError."""
    text = "" if element is None else element.get(attribute, "")
    try:
        values = [float(part) for part in text.split()] or list(default)
    except ValueError:
        values = []
    if element is not None and (len(values) != len(default) or not np.isfinite(values).all()):
        problem = f'<{element.tag} {attribute}="{text}"> needs {len(default)} finite number(s)'
        raise ValueError(f"{problem}; {_NO_COMMAS}" if "," in text else problem)
    return np.array(values, dtype=float)


def stated_number(element: Element, place: str, warnings: list[str]) -> float | None:
    """Simulators' own tags give it as text, or as `value`. None if it is no finite number."""
    text = element.get("value") or element.text or ""
    try:
        value = float(text)
    except ValueError:
        if "," in text:
            warnings.append(
                f"{place}: '{text.strip()}' in <{element.tag}> is ignored; {_NO_COMMAS}"
            )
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


def _expand(
    source: ModelSource, content: bytes | str, settings: ModelSettings, containment: Containment
) -> str:
    path = str(source.path) if source.path else None
    package_paths = [str(folder) for folder in settings.package_paths]
    arguments = {str(name): str(value) for name, value in settings.xacro_args.items()}
    job = Job(
        "xacro_expansion",
        (content, path, str(source.folder), package_paths, arguments),
        activity="expanding its xacro",
        memory_bytes=limits.XACRO_MEMORY_BYTES,
        memory_advice="does a macro call itself without end?",
    )
    urdf, printed = containment.run(source, job)
    if printed:
        print(printed, end="", file=sys.stderr)
    return str(urdf)


def read_document(
    source: ModelSource, content: bytes, settings: ModelSettings, containment: Containment
) -> Element:
    xml = content if source.path else source.text
    robot = parse(source, xml)
    uses_xacro = any(element.tag.startswith("xacro:") for element in robot.iter())
    if uses_xacro or source.suffix == ".xacro":
        robot = parse(source, _expand(source, xml, settings, containment))
    return robot
