"""Makes the text of the Python reference from the docstrings of the public names."""

import dataclasses
import enum
import importlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

MODULES = ("mujoco_ros", "mujoco_ros.messages", "mujoco_ros.gym", "mujoco_ros.testing")
_MODULE_PREFIX = re.compile(r"\b(?:[a-z_][a-z_0-9]*\.)+(?=[A-Za-z])")


def _doc(thing: Any) -> str:
    """Its own docstring; one that Python has made up does not count."""
    text = inspect.cleandoc(
        vars(thing).get("__doc__") or "" if inspect.isclass(thing) else thing.__doc__ or ""
    )
    return "" if text.startswith((f"{getattr(thing, '__name__', '')}(", "Alias for")) else text


def _parameters(function: Any) -> str:
    """Without their types, which an editor shows."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return _MODULE_PREFIX.sub("", str(inspect.Signature(parameters)))


def _fields(kind: type) -> list[str]:
    if issubclass(kind, enum.Enum):
        return list(kind.__members__)
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def _members(kind: type) -> Iterator[tuple[str, str]]:
    """The methods and properties that this package gives it: how each is written, and its text."""
    own = [base for base in reversed(kind.__mro__) if base.__module__.startswith("mujoco_ros")]
    for name, member in {name: one for base in own for name, one in vars(base).items()}.items():
        if name.startswith("_"):
            continue
        if isinstance(member, property):
            yield name, _doc(member)
        elif inspect.isroutine(getattr(kind, name)):
            yield name + _parameters(getattr(kind, name)), _doc(getattr(kind, name))


def public_names() -> Iterator[tuple[str, str, Any]]:
    """Each with the module that it is imported from."""
    for module_name in MODULES:
        module = importlib.import_module(module_name)
        own = [name for name, one in vars(module).items() if inspect.getmodule(one) is module]
        for name in getattr(module, "__all__", own):
            if not inspect.ismodule(thing := getattr(module, name)):
                yield module_name, name, inspect.unwrap(thing)


def undocumented() -> list[str]:
    missing = []
    for _, name, thing in public_names():
        members = _members(thing) if inspect.isclass(thing) else ()
        missing += [name] if not _doc(thing) else []
        missing += [f"{name}.{member}" for member, text in members if not text]
    return missing


def _entry(name: str, thing: Any) -> str:
    if not inspect.isclass(thing):
        return f"### {name}\n\n`{name}{_parameters(thing)}`\n\n{_doc(thing)}"
    parts = [f"### {name}", _doc(thing)]
    if fields := _fields(thing):
        parts.append(f"It has {', '.join(f'`{field}`' for field in fields)}.")
    members = [f"- `{member}`: {' '.join(text.split())}" for member, text in _members(thing)]
    return "\n\n".join(filter(None, [*parts, "\n".join(members)]))


def text() -> str:
    sections: dict[str, list[str]] = {}
    for module, name, thing in public_names():
        sections.setdefault(module, [f"## {module}"]).append(_entry(name, thing))
    return "\n\n".join(entry for entries in sections.values() for entry in entries)
