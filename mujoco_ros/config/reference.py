"""Describes settings from their definitions, for parameter descriptors and the manual."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from mujoco_ros.config.settings import Settings


def _section(annotation: Any) -> type[BaseModel] | None:
    is_section = isinstance(annotation, type) and not get_args(annotation)
    return annotation if is_section and issubclass(annotation, BaseModel) else None


def fields_of(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every leaf by its dotted key, with `<name>` where a key is the user's to choose."""
    for name, field in model.model_fields.items():
        arguments = get_args(field.annotation)
        by_name = (
            len(arguments) == 2 and arguments[0] is str and arguments[1] not in (..., type(None))
        )
        key = f"{prefix}{field.alias or name}" + ".<name>" * by_name
        is_optional = arguments[1:] == (type(None),)
        inner = arguments[1] if by_name else arguments[0] if is_optional else field.annotation
        if section := _section(inner):
            yield from fields_of(section, f"{key}.")
        else:
            yield key, field


def describe_setting(key: str) -> str:
    for pattern, field in fields_of(Settings):
        start, named, end = pattern.partition("<name>")
        if key == pattern or (named and key.startswith(start) and key.endswith(end)):
            return field.description or ""
    return ""
