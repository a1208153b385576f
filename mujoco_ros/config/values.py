"""Reads a value by what its field needs, however it was typed."""

import numbers
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\.?inf|\.?nan)", re.IGNORECASE)
_BOOLEANS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
    ("false", "no", "off"), False
)


class Bare(str):
    """An unquoted YAML scalar, exactly as typed. Its field decides what type it is."""

    __slots__ = ()


def as_number(value: object) -> int | float:
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
        if text.lstrip("+-").isdigit() and len(text) < 100:
            return int(text)
        return float(re.sub(r"\.(?=[in])", "", text.lower()))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    raise ValueError(f"needs a number, not {show(value)}")


def as_float(value: object) -> float:
    try:
        return float(as_number(value))
    except OverflowError:
        raise ValueError("is too large") from None


def as_int(value: object) -> int:
    number = as_number(value)
    if isinstance(number, float) and not number.is_integer():
        raise ValueError(f"needs a whole number, not {show(value)}")
    return int(number)


def as_bool(value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    text = str(value).strip().lower()
    if text in ("0", "1"):
        return text == "1"
    if text not in _BOOLEANS:
        raise ValueError(f"needs true or false, not {show(value)}")
    return _BOOLEANS[text]


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"  # As in YAML, which is what a xacro file compares with.
    if isinstance(value, str | numbers.Real):
        return str(value)
    raise ValueError(f"needs text, not {show(value)}")


def as_list(value: object, separators: str = r"[,\s]+") -> list[Any]:
    """A list, one item, or text such as `0 0 -9.81`, `0, 0, -9.81` and `[0, 0, -9.81]`."""
    if isinstance(value, str):
        text = value.strip()
        text = text[1:-1] if text[:1] + text[-1:] in ("[]", "()") else text
        return [Bare(item) for item in re.split(separators, text.strip()) if item]
    if isinstance(value, np.ndarray):
        return list(value.flat)
    return list(value) if isinstance(value, Sequence) else [value]


def guess(value: object) -> Any:
    """For a field that takes anything: bare scalars get the type that they look like."""
    if isinstance(value, Bare):
        if _NUMBER.fullmatch(value):
            return as_number(value)
        return _BOOLEANS.get(value.lower(), str(value))
    if isinstance(value, dict):
        return {key: guess(item) for key, item in value.items()}
    return [guess(item) for item in value] if isinstance(value, list) else value


def show(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
