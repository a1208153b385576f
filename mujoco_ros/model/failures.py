"""The ways in which reading a model fails, for callers that have a code for each."""

from mujoco_ros.errors import ModelError


class MissingFileError(ModelError):
    """The model's own file."""


class FormatError(ModelError):
    """It is no format that can be loaded."""


class SyntaxFaultError(ModelError):
    """It is not even well-formed."""


class UnknownElementError(ModelError):
    """It has an element or an attribute that MuJoCo does not know."""


class MissingAssetError(ModelError):
    pass


class UnsupportedAssetError(ModelError):
    pass


# MuJoCo's errors are plain text.
_BY_PHRASE = {
    "Schema violation": UnknownElementError,
    "XML parse error": SyntaxFaultError,
    "Error opening file": MissingAssetError,
    "resource not found": MissingAssetError,
    "decoder": UnsupportedAssetError,
    "file type": UnsupportedAssetError,
}


def from_mujoco(subject: object, error: Exception) -> ModelError:
    """One line that names `subject`."""
    text = "; ".join(line.strip() for line in str(error).splitlines() if line.strip())
    kind = next((kind for phrase, kind in _BY_PHRASE.items() if phrase in text), ModelError)
    return kind(f"{subject}: {text}")
