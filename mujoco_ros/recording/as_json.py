"""Inputs and settings as JSON for people and tools, without any admin hash."""

import array
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic_core import to_json

_SECRET = "admin_hash"
_MOST_VALUES = 4096  # Of an array that is written out. The steps have what a larger one did.


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic | array.array):
        size = np.size(value)
        return value.tolist() if size <= _MOST_VALUES else f"({size} values)"
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "get_fields_and_field_types"):  # A ROS message.
        return {name: getattr(value, name) for name in value.get_fields_and_field_types()}
    return f"({type(value).__name__})"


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
