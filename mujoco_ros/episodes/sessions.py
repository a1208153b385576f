"""Ends all that a worker has started. Each worker leads a session, which its children stay in."""

import contextlib
import os
import signal
import time
from collections.abc import Collection


def _is_alive_in(session: int, process: str) -> bool:
    try:
        with open(f"/proc/{process}/stat", "rb") as status:
            state, _, _, its_session, *_ = status.read().rpartition(b")")[2].split()
    except (OSError, ValueError):
        return False
    return int(its_session) == session and state != b"Z"


def members(session: int) -> set[int]:
    processes = filter(str.isdecimal, os.listdir("/proc"))
    return {int(process) for process in processes if _is_alive_in(session, process)}


def _send(processes: Collection[int], number: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(process, number)


def end_members(session: int, spared: Collection[int] = (), grace: float = 0.0) -> None:
    """With `grace`, they get Ctrl-C first, and that many seconds to act on it."""
    if grace:
        _send(members(session).difference(spared), signal.SIGINT)
        deadline = time.monotonic() + grace
        while members(session).difference(spared) and time.monotonic() < deadline:
            time.sleep(0.02)
    _send(members(session).difference(spared), signal.SIGKILL)
