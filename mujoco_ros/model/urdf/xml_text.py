"""Prepares XML for expat, which is stricter than the parsers that URDFs are written for."""

import codecs
import re
from xml.parsers import expat

_COMMENT_OR_CDATA = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_NOT_A_LINE_BREAK = bytes(set(range(256)) - set(b"\r\n"))


def _blank_comment(found: re.Match[bytes]) -> bytes:
    is_comment = found[0].startswith(b"<!--") and found[0].endswith(b"-->")
    return found[0].translate(None, _NOT_A_LINE_BREAK) if is_comment else found[0]


def tidy(content: bytes | str) -> tuple[bytes | str, int]:
    """Returns it without comments or leading space, and how many lines are gone from its start.

    People put `--` and any encoding into comments, and blank lines before the declaration. Text
    stays text, so that its declaration of an encoding does not count.
    """
    encoded = content.encode() if isinstance(content, str) else content
    bare = _COMMENT_OR_CDATA.sub(_blank_comment, encoded.removeprefix(codecs.BOM_UTF8))
    stripped = bare.lstrip()
    skipped_lines = bare.count(b"\n", 0, len(bare) - len(stripped))
    return stripped.decode() if isinstance(content, str) else stripped, skipped_lines


def explain(error: expat.ExpatError, tidied: bytes | str, skipped_lines: int) -> str:
    place = f"line {error.lineno + skipped_lines}, column {error.offset}"
    message = f"not well-formed XML: {expat.ErrorString(error.code)}: {place}"
    line = tidied.splitlines()[error.lineno - 1 : error.lineno]
    if isinstance(tidied, bytes) and line and not line[0].isascii():
        return f"{message}; if it has another encoding than it declares, save it as UTF-8"
    return message
