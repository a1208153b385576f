"""The server's end of a viewer: it starts the process, feeds it, and passes its input on.

A process of its own keeps the viewer off the GIL and off the cameras' graphics libraries, and
lets it exit or crash without taking the simulation along.
"""

import contextlib
import copy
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
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Operation, Server, operation
from mujoco_ros.errors import ConfigError, StateError
from mujoco_ros.native import render
from mujoco_ros.viewer.protocol import SHOWN_STATE, Snapshot, Verb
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


class _Shown:
    """What one viewer has been sent, so that a snapshot holds only what is new to it."""

    def __init__(self) -> None:
        self._load_count = 0
        self._edit_count = 0
        self._options_epoch = 0
        self._edited: set[str] = set()  # The arrays that ever differed from the compiled model's.

    def forget_options(self) -> None:
        self._options_epoch = 0

    def snapshot(self, server: Server, scene: Scene) -> Snapshot:
        world, loop = scene.sim.world, server.loop
        is_new = self._load_count != server.loader.count
        if is_new:
            self._edited.clear()
        edits = {}
        if is_new or self._edit_count != scene.editor.edit_count:
            self._edited.update(edited_arrays(world.arrays, world.pristine))
            edits = {name: world.arrays[name].copy() for name in self._edited}
        has_new_options = self._options_epoch != server.config.options_epoch
        self._load_count = server.loader.count
        self._edit_count = scene.editor.edit_count
        self._options_epoch = server.config.options_epoch
        return Snapshot(
            model=copy.copy(world.model) if is_new else None,
            edits=edits,
            state={name: copy.copy(getattr(world.data, name)) for name in SHOWN_STATE},
            options=vars(read_options(world.model.opt)) if has_new_options else {},
            running=loop.running,
            target_factor=loop.pacer.factor,
            measured_factor=loop.pacer.measured(),
        )


@operation(Access.OPEN)
def take_snapshot(server: Server) -> Snapshot | None:
    """For the viewer that is the input's caller. Open, because a viewer is the operator's own."""
    shown: _Shown = server.door.current.caller
    return shown.snapshot(server, server.loader.scene) if server.loader.scene else None


class ViewerLink:
    """One viewer's process, and the thread that talks to it. `failed` is told if the viewer ends
    before it has shown anything."""

    def __init__(self, server: Server, kind: str, failed: Callable[[Exception], None]) -> None:
        self._server = server
        self._kind = kind
        self._failed = failed
        self._shown = _Shown()
        self._last_refusal = ""
        self._is_closed = False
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
        self._is_closed = True
        self._process.kill()
        self._process.wait()

    def _serve(self) -> None:
        server, snapshots = self._server, 0
        with contextlib.suppress(EOFError, OSError, StateError), self._pipe:
            while True:
                for verb, arguments in self._pipe.recv():
                    self._carry_out(verb, arguments)
                if snapshots == 2 and self._kind == "web":
                    server.log.info(
                        "the viewer is at http://localhost:%d", server.config.settings.viewer_port
                    )
                snapshot = self._take_snapshot()
                snapshots += snapshot is not None
                self._pipe.send(snapshot)
        if self._is_closed or not server.loop.alive:
            return
        if snapshots < 2:
            self._failed(
                ConfigError(f"viewer: the {self._kind} viewer could not start; use viewer:=none")
            )
        else:
            server.log.warning("the viewer has crashed; the simulation goes on without it")

    def _take_snapshot(self) -> Snapshot | None:
        """None also while the server is too busy to answer."""
        try:
            snapshot: Snapshot | None = self._server.door.call(
                take_snapshot.input(), "", self._shown
            )
        except StateError:
            if not self._server.loop.alive:
                raise
            return None
        return snapshot

    def _carry_out(self, verb: Verb, arguments: tuple[Any, ...]) -> None:
        if verb == "quit":  # Whoever can close the window could end the process too.
            self._server.request_as_owner(running.shutdown)
            return
        arguments = (1,) if verb == "step" else arguments
        self._server.request(_OPERATIONS[verb], "", *arguments).add_done_callback(self._report)

    def _report(self, done: Future[Any]) -> None:
        if error := done.exception():
            self._shown.forget_options()  # So that a refused edit snaps back.
            if str(error) != self._last_refusal:
                self._last_refusal = str(error)
                self._server.log.warning("viewer: %s", error)
