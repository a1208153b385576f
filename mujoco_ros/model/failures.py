"""The ways in which reading a model fails, for callers that have a code for each."""

import re

from mujoco_ros.errors import ModelError


class MissingFileError(ModelError):
    """The model's own file is missing, or cannot be read."""


class FormatError(ModelError):
    """It is no format that can be loaded."""


class SyntaxFaultError(ModelError):
    """It is not even well-formed."""


class UnknownElementError(ModelError):
    """It has an element or an attribute that MuJoCo does not know."""


class MissingAssetError(ModelError):
    """A mesh, a texture or another file that the model names is missing."""


class UnsupportedAssetError(ModelError):
    """A file that the model names is of no format that can be read."""


# MuJoCo's errors are plain text.
_BY_PHRASE = {
    "Schema violation": UnknownElementError,
    "XML parse error": SyntaxFaultError,
    "Error opening file": MissingAssetError,
    "resource not found": MissingAssetError,
    "decoder": UnsupportedAssetError,
    "file type": UnsupportedAssetError,
}
_ADVICE = {
    "XML parse error": "MJCF must be well-formed, and saved as UTF-8",
    "bad format in attribute": "write numbers with a decimal point, no comma, and spaces between",
}
_HELD_NAME = re.compile(r"/?[0-9a-f]{32}~")  # What `assets.Holder` puts before a file's name.


def named(name: str) -> type[ModelError]:
    """The class of that name among the above, or else ModelError."""
    return next((kind for kind in ModelError.__subclasses__() if kind.__name__ == name), ModelError)


def not_utf8(subject: object, error: UnicodeDecodeError) -> ModelError:
    """MuJoCo passes a file's bytes on as they are, so this shows in a name or a message."""
    before = error.object[: error.start].rpartition(b"\0")[2][-80:]
    after = error.object[error.start :].partition(b"\0")[0][:80]
    shown = " ".join((before + after).decode(errors="backslashreplace").split())
    return SyntaxFaultError(
        f"{subject}: '{shown}' is in another encoding than UTF-8;"
        " save the model, and the files that it includes, as UTF-8"
    )


def from_mujoco(subject: object, error: Exception) -> ModelError:
    """One line that names `subject`."""
    lines = [line.strip() for line in _HELD_NAME.sub("", str(error)).splitlines() if line.strip()]
    text = "; ".join(lines)
    kind = next((kind for phrase, kind in _BY_PHRASE.items() if phrase in text), ModelError)
    advice = [advice for phrase, advice in _ADVICE.items() if phrase in text]
    return kind(f"{subject}: {'; '.join([text, *advice])}")
