"""The viewer's process. It ends when the server's end of the pipe closes."""

import contextlib
import os
import sys
import time
import traceback
from multiprocessing.connection import Connection
from typing import Protocol

from mujoco_ros.native import stepper
from mujoco_ros.viewer.mirror import Mirror
from mujoco_ros.viewer.protocol import Input, Snapshot

_SECONDS_PER_FRAME = 1 / 30


class _Screen(Protocol):
    """A window or a page. It draws the mirror, and gives what its own controls were told."""

    def sync(self, mirror: Mirror, snapshot: Snapshot) -> list[Input]: ...


def _open(kind: str, mirror: Mirror, port: int) -> _Screen:
    if kind == "web":
        from mujoco_ros.viewer.web import WebPage

        return WebPage(port)
    from mujoco_ros.viewer.window import Window

    return Window(mirror)


def _show(kind: str, pipe: "Connection[list[Input], Snapshot | None]", port: int) -> None:
    mirror, screen = None, None
    inputs: list[Input] = []
    while True:
        next_turn = time.monotonic() + _SECONDS_PER_FRAME
        pipe.send(inputs)
        snapshot, inputs = pipe.recv(), []
        if snapshot is not None:
            mirror = Mirror(snapshot.model) if snapshot.model is not None else mirror
            assert mirror is not None
            mirror.show(snapshot)
            screen = screen or _open(kind, mirror, port)
            inputs = screen.sync(mirror, snapshot) + mirror.inputs()
        time.sleep(max(0.0, next_turn - time.monotonic()))


if __name__ == "__main__":
    # Out of Ctrl-C's reach. With setsid, the scheduler would give it a share of its own, whatever
    # its niceness.
    os.setpgid(0, 0)
    os.nice(10)
    stepper.collect_warnings()
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            _show(sys.argv[1], Connection(int(sys.argv[2])), int(sys.argv[3]))
    except Exception:
        traceback.print_exc()
    os._exit(0)  # The viewers' threads do not end by themselves.
