"""Every refusal is one of these, with a message that is fit to show to a user."""

import difflib
import enum
from collections.abc import Iterable


class MujocoRosError(Exception):
    """The base of all errors that this package raises on purpose."""


class ConfigError(MujocoRosError, ValueError):
    """A setting or a Runtime Option is wrong."""


class ModelError(MujocoRosError, ValueError):
    """A model cannot be read or compiled."""


class RequestError(MujocoRosError, ValueError):
    """An argument of a request is wrong. Nothing was changed."""


class UnknownNameError(RequestError):
    """The model has nothing of that name."""


class StateError(MujocoRosError, RuntimeError):
    """The request is fine, but not now: a model is loading, say, or the simulation is running."""


class DivergenceError(StateError):
    """The simulation became unstable. A reset or a restore recovers."""


class PluginError(MujocoRosError, RuntimeError):
    """A plugin failed."""


class AccessError(MujocoRosError, PermissionError):
    """Evaluation mode closes this operation to callers without the admin hash."""


class FrameStatusCode(enum.IntEnum):
    """Why a camera gave no frame. It mirrors the render core's enum of the same name."""

    kOk = 0
    kNoFrame = 1
    kStaleGeneration = 2
    kStopped = 3
    kFrameSlotsExhausted = 4
    kGenerationCapacityExhausted = 5
    kInvalidLayout = 6
    kTerminalError = 7
    kBackendFailure = 8
    kBackendUnavailable = 9

    @property
    def is_context_integrity_failure(self) -> bool:
        """Whether the renderer as a whole has failed, and not just this frame."""
        return self >= FrameStatusCode.kTerminalError


class FrameError(MujocoRosError, RuntimeError):
    """A camera cannot give a frame or take a layout; `code` says why."""

    def __init__(self, code: FrameStatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def nearest(name: str, valid: Iterable[str], most: int = 8) -> str:
    """The valid names that are most like `name`, as text for a message."""
    names = list(valid)
    ranked = difflib.get_close_matches(name[:200], names, n=most, cutoff=0.0)
    return ", ".join(ranked) + (", ..." if len(names) > most else "") if names else "none"


def some_of(names: Iterable[str], most: int = 5) -> str:
    """The first few, each once."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(name[:80] for name in distinct[:most])
    return shown if len(distinct) <= most else f"{shown} and {len(distinct) - most} more"
