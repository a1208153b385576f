"""The core's errors as the standard's result codes."""

import logging
from collections.abc import Callable
from typing import Any

from simulation_interfaces.msg import Result

from mujoco_ros import errors
from mujoco_ros.core import arrivals
from mujoco_ros.core.operations import entities, spawning, worlds
from mujoco_ros.model import failures
from mujoco_ros.ros.endpoints.replies import describe


class DefaultSourcesError(errors.StateError):
    """The folder of worlds that comes with the server cannot be listed."""


class SomeSpawnsError(errors.RequestError):
    """Not every entity of a request was spawned."""


# The first entry that fits the error, and whose constant the response has, gives the code.
_CODES: tuple[tuple[type[Exception], str], ...] = (
    (entities.UnsupportedError, "RESULT_FEATURE_UNSUPPORTED"),
    (DefaultSourcesError, "DEFAULT_SOURCES_FAILED"),
    (SomeSpawnsError, "ENTITIES_SPAWN_FAILED"),
    (arrivals.NameTakenError, "NAME_NOT_UNIQUE"),
    (arrivals.BadNameError, "NAME_INVALID"),
    (spawning.BadNamespaceError, "NAMESPACE_INVALID"),
    (spawning.BadPoseError, "INVALID_POSE"),
    (spawning.NoResourceError, "NO_RESOURCE"),
    (worlds.AlreadyThereError, "ALREADY_IN_TARGET_STATE"),
    (worlds.TransitionError, "INCORRECT_TRANSITION"),
    (worlds.NoWorldError, "NO_WORLD_LOADED"),
    (errors.DivergenceError, "STATE_TRANSITION_ERROR"),
    (errors.DivergenceError, "RESULT_OPERATION_FAILED"),
    (failures.MissingFileError, "RESULT_NOT_FOUND"),
    (failures.FormatError, "UNSUPPORTED_FORMAT"),
    (failures.MissingAssetError, "MISSING_ASSETS"),
    (failures.UnsupportedAssetError, "UNSUPPORTED_ASSETS"),
    (failures.UnknownElementError, "UNSUPPORTED_ELEMENTS"),
    (errors.ModelError, "RESOURCE_PARSE_ERROR"),
    (errors.UnknownNameError, "RESULT_NOT_FOUND"),
    (errors.StateError, "RESULT_INCORRECT_STATE"),
    (Exception, "RESULT_OPERATION_FAILED"),
)


def set_failure(response: Any, error: BaseException, log: logging.Logger) -> None:
    names = (name for kind, name in _CODES if isinstance(error, kind))
    codes = (getattr(response, name, getattr(Result, name, None)) for name in names)
    response.result.result = next(
        (code for code in codes if code is not None), Result.RESULT_OPERATION_FAILED
    )
    response.result.error_message = describe(error, log)


def respond(name: str, response: Any, fill: Callable[[], object], log: logging.Logger) -> Any:
    try:
        fill()
        if hasattr(response, "result"):
            response.result.result = Result.RESULT_OK
    except BaseException as error:
        if hasattr(response, "result"):
            set_failure(response, error, log)
    return response
