"""Inputs and settings as JSON for people and tools, without any admin hash."""

import array
import functools
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic_core import to_json

_SECRET = "admin_hash"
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
    return {key: value for key, value in section.items() if key.rpartition(".")[2] != _SECRET}


def as_json(value: Any) -> bytes:
    """NaN becomes null. So does a value that JSON cannot hold at all."""
    try:
        text = to_json(value, fallback=_plain, inf_nan_mode="null", bytes_mode="base64")
    except ValueError:
        return b"null"
    if _SECRET.encode() in text:
        return to_json(json.loads(text, object_hook=_without_secret))
    return text


def payload_as_json(payload: tuple[Any, ...]) -> bytes:
    """A named tuple takes five times as long as a plain one, so a frequent one has `as_tuples`."""
    return as_json([item.as_tuples() if hasattr(item, "as_tuples") else item for item in payload])
