"""The one place where the core's results and errors become service responses."""

import logging
from collections.abc import Callable
from typing import Any

from mujoco_ros.errors import MujocoRosError


def describe(error: BaseException, log: logging.Logger) -> str:
    """An error that was not raised on purpose is logged with its traceback."""
    if isinstance(error, MujocoRosError):
        return str(error).replace("\0", "")
    log.error("unexpected error", exc_info=error)
    return f"internal error: {error!r}"


def respond(name: str, response: Any, fill: Callable[[], object], log: logging.Logger) -> Any:
    """`fill` completes the response or raises. Where a response cannot say why, the log does."""
    try:
        fill()
        succeeded = True
    except BaseException as error:
        succeeded, reason = False, describe(error, log)
        if hasattr(response, "status_message"):
            response.status_message = reason
        else:
            log.warning("%s refused: %s", name, reason)
    if hasattr(response, "success"):
        response.success = succeeded
    return response
