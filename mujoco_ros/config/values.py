"""Reads a value by what its field needs, however it was typed."""

import numbers
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

BETWEEN_NAMES = ","  # A name may hold spaces.
BETWEEN_NUMBERS = r"[,\s]+"
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(\d+)(e[-+]?\d+)?[,;]?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|\.?inf|\.?nan)", re.IGNORECASE)
_BOOLEANS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
    ("false", "no", "off"), False
)


class Bare(str):
    """An unquoted YAML scalar, exactly as typed. Its field decides what type it is."""

    __slots__ = ()


class BareList(list[Any]):
    """A YAML list of unquoted scalars in brackets. `spelling` shows where it has spaces."""

    def __init__(self, items: Iterable[Any] = (), spelling: str = "") -> None:
        super().__init__(items)
        self.spelling = spelling


def as_number(value: object) -> int | float:
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
        if text.lstrip("+-").isdigit() and len(text) < 100:
            return int(text)
        return float(re.sub(r"\.(?=[in])", "", text.lower()))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value.strip()):
        raise ValueError(f"needs a number, not {show(value)}; write a point for the decimal comma")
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


def _unbracketed(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if text[:1] + text[-1:] in ("[]", "()") else text


def _may_have_decimal_comma(text: str, may_be_one_number: bool) -> bool:
    """`0,0,-1` and `0, 0, -1` are plain. In `0,5 1` and `0,5, 1`, the commas are of two kinds."""
    inner = _unbracketed(text)
    groups = inner.replace(";", "; ").split()
    suspects = [found for group in groups if (found := _DECIMAL_COMMA.fullmatch(group))]
    if not suspects:
        return False
    if len(groups) == 1:
        fraction = suspects[0][1]
        has_leading_zero = len(fraction) > 1 and fraction.startswith("0")
        return has_leading_zero or (may_be_one_number and inner == text.strip())
    commas_separate = all(group.endswith(",") for group in groups[:-1])
    if may_be_one_number:
        return not (commas_separate and "." in inner)
    # Where the count is fixed, it tells: decimal commas would give too many numbers.
    return not (commas_separate or all(found[1] == "0" for found in suspects))


def refuse_decimal_commas(value: object, may_be_one_number: bool = False) -> None:
    """For a list of real numbers. `may_be_one_number` is for one whose length is free."""
    text = value.spelling if isinstance(value, BareList) else value
    if isinstance(text, str) and _may_have_decimal_comma(text, may_be_one_number):
        raise ValueError(
            f"{show(text)} may have a decimal comma; write decimals with a point, as in 0.5,"
            " and a space after each comma between numbers"
        )


def as_list(value: object, separators: str | None = None) -> list[Any]:
    """A list, one item, or text such as `0 0 -9.81`, `0, 0, -9.81` and `[0, 0, -9.81]`.

    Without `separators`, the items may be real numbers, so decimal commas are refused.
    """
    if separators is None:
        refuse_decimal_commas(value)
    if isinstance(value, str):
        items = re.split(separators or BETWEEN_NUMBERS, _unbracketed(value))
        return [Bare(item.strip()) for item in items if item.strip()]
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
