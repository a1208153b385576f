"""The server's end of a viewer: it starts the process, feeds it, and passes its input on.

A process of its own keeps the viewer off the GIL and off the cameras' graphics libraries, and
lets it exit or crash without taking the simulation along.
"""

import contextlib
import copy
import dataclasses
import importlib.util
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing import Pipe
from typing import Any

import mujoco

from mujoco_ros.access import Access
from mujoco_ros.config.options import read_options
from mujoco_ros.config.settings import Settings
from mujoco_ros.core.operations import edits, models, options, running
from mujoco_ros.core.server import Operation, Server, operation
from mujoco_ros.errors import ConfigError, StateError
from mujoco_ros.native import render
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.viewer.protocol import SHOWN_STATE, Frame, Verb
from mujoco_ros.world.model_arrays import edited_arrays

_OPERATIONS: dict[Verb, Operation[..., Any]] = {
    "pause": running.set_pause,
    "speed": running.set_rt_factor,
    "step": running.step,
    "reset": running.reset,
    "reload": models.reload,
    "options": options.apply_runtime_options,
    "push": edits.drag_body,
    "place": edits.set_body_state,
}


def choose(settings: Settings) -> str:
    """`none`, `window` or `web`. Raises if the one that was asked for cannot be had."""
    has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if settings.headless or settings.viewer == "auto":
        return "window" if has_display and render.WITH_GUI and not settings.headless else "none"
    if settings.viewer == "window" and not render.WITH_GUI:
        raise ConfigError("viewer: this build has WITH_GUI=OFF; rebuild it, or use viewer:=web")
    if settings.viewer == "window" and not has_display:
        raise ConfigError("viewer: there is no display (DISPLAY is not set); use viewer:=web")
    if settings.viewer == "web":
        if mujoco.mj_version() < 4_001_000 or not importlib.util.find_spec("mujoco.studio"):
            raise ConfigError(f"viewer: web needs MuJoCo 4.1 or later, not {mujoco.__version__}")
        try:
            socket.create_server(("127.0.0.1", settings.viewer_port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise ConfigError(
                f"viewer_port: {settings.viewer_port}: {reason}; choose another"
            ) from None
    return settings.viewer


@dataclasses.dataclass
class _Shown:
    """What the viewer has been sent."""

    load_count: int = 0
    edit_count: int = 0
    options_epoch: int = 0
    edited: frozenset[str] = frozenset()


@operation(Access.OPEN)
def take_frame(server: Server, shown: _Shown) -> Frame | None:
    """Open, because the viewer is the operator's own. Its input is not."""
    if (scene := server.scene) is None:
        return None
    world, is_new = scene.sim.world, shown.load_count != server.load_count
    arrays, effective = {}, {}
    if is_new or shown.edit_count != scene.edit_count:
        shown.edited = frozenset(edited_arrays(world.arrays, world.pristine)).union(
            () if is_new else shown.edited
        )
        arrays = {name: world.arrays[name].copy() for name in shown.edited}
    if shown.options_epoch != server.options_epoch:
        effective = vars(read_options(world.model.opt))
    shown.load_count, shown.edit_count, shown.options_epoch = (
        server.load_count,
        scene.edit_count,
        server.options_epoch,
    )
    state = {name: copy.copy(getattr(world.data, name)) for name in SHOWN_STATE}
    loop, model = server.loop, copy.copy(world.model) if is_new else None
    return Frame(
        model, arrays, state, effective, loop.running, loop.pacer.factor, loop.pacer.measured()
    )


class ViewerLink:
    def __init__(self, server: Server, kind: str, failed: Callable[[Exception], None]) -> None:
        """`failed` is told if the viewer ends before it has shown anything."""
        self._server, self._kind, self._failed = server, kind, failed
        self._shown, self._last_refusal = _Shown(), ""
        self._pipe, far_end = Pipe()
        port = server.config.settings.viewer_port
        command = [
            sys.executable,
            "-m",
            "mujoco_ros.viewer.process",
            kind,
            str(far_end.fileno()),
            str(port),
        ]
        with far_end:
            self._process = subprocess.Popen(
                command,
                pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        threading.Thread(target=self._serve, name="viewer", daemon=True).start()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _serve(self) -> None:
        server, frames = self._server, 0
        with contextlib.suppress(EOFError, OSError, StateError), self._pipe:
            while True:
                for verb, arguments in self._pipe.recv():
                    self._carry_out(verb, arguments)
                if frames == 2 and self._kind == "web":
                    server.log.info(
                        "the viewer is at http://localhost:%d", server.config.settings.viewer_port
                    )
                frame = server.call(take_frame, "", self._shown)
                frames += frame is not None
                self._pipe.send(frame)
        if server.loop.alive and frames < 2:
            self._failed(
                ConfigError(f"viewer: the {self._kind} viewer could not start; use viewer:=none")
            )
        elif server.loop.alive:
            server.log.warning("the viewer has crashed; the simulation goes on without it")

    def _carry_out(self, verb: Verb, arguments: tuple[Any, ...]) -> None:
        if verb == "quit":
            self._server.close_soon()
            return
        arguments = (StepRequest(1),) if verb == "step" else arguments
        self._server.request(_OPERATIONS[verb], "", *arguments).add_done_callback(self._report)

    def _report(self, done: Future[Any]) -> None:
        if error := done.exception():
            self._shown.options_epoch = 0  # So that a refused edit snaps back.
            if str(error) != self._last_refusal:
                self._last_refusal = str(error)
                self._server.log.warning("viewer: %s", error)
