"""Inputs and settings as JSON for people and tools, without any admin hash."""

import array
import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic_core import SchemaSerializer, core_schema, to_json

_WRITER = SchemaSerializer(
    core_schema.any_schema(), {"ser_json_inf_nan": "null", "ser_json_bytes": "base64"}
)
_MOST_VALUES = 4096  # Of an array that is written out. The steps have what a larger one did.


@functools.cache
def _message_fields(kind: Any) -> tuple[str, ...]:
    """Empty unless it is a ROS message's class."""
    return tuple(getattr(kind, "get_fields_and_field_types", dict)())


def _plain(value: Any) -> Any:
    if fields := _message_fields(value.__class__):
        return {name: getattr(value, name) for name in fields}
    if isinstance(value, (array.array, np.ndarray, np.generic)):
        size = len(value) if isinstance(value, array.array) else value.size
        return value.tolist() if size <= _MOST_VALUES else f"({size} values)"
    return dict(value) if isinstance(value, Mapping) else f"({type(value).__name__})"


def _without_secret(section: dict[str, Any]) -> dict[str, Any]:
    return {key: section[key] for key in section if key.rpartition(".")[2] != "admin_hash"}


def as_json(value: Any) -> bytes:
    """NaN becomes null. So does an item of a dict that JSON cannot hold at all."""
    try:
        text = _WRITER.to_json(value, fallback=_plain)
    except ValueError:
        if not isinstance(value, dict):
            return b"null"
        return to_json(
            {
                str(key).encode(errors="replace").decode(): json.loads(as_json(value[key]))
                for key in value
            }
        )
    if b"admin_hash" in text:
        return to_json(json.loads(text, object_hook=_without_secret))
    return text
