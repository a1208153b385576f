"""What plugins and camera handles get of a scene. They may outlive it, and do not keep it."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import mujoco

from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.handle import CameraHandle
from mujoco_ros.core.camera_calls import CameraCalls
from mujoco_ros.core.editing import Maker
from mujoco_ros.core.inputs import LOADER_THREAD, Input, Kind
from mujoco_ros.core.routes import Loan
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server
from mujoco_ros.errors import StateError
from mujoco_ros.sim.simulation import Simulation

Borrower = Callable[[mujoco.MjModel, mujoco.MjData], Any]


def camera_handle(server: Server, scene: Scene, name: str) -> CameraHandle:
    cameras = scene.cameras
    cameras.find(name)
    caller = partial(_call_camera, server, weakref.ref(scene), weakref.ref(cameras), name)
    return CameraHandle(name, caller)


def _call_camera(
    server: Server,
    scene: weakref.ref[Scene],
    cameras: weakref.ref[CameraSet],
    camera: str,
    call: str,
    *arguments: Any,
    admin_hash: str = "",
) -> Any:
    thread = threading.current_thread()
    is_building = thread.name == LOADER_THREAD and not getattr(scene(), "active", False)
    if thread is server.loop.thread or is_building:  # A hook: it has the world, and is trusted.
        calls = CameraCalls(server.loader, server.config, scene(), cameras(), camera, None)
        return getattr(calls, call)(*arguments)
    return server.door.call(Input(Kind.CAMERA, call, (camera, *arguments)), admin_hash, cameras)


def _lend(function: Borrower, scene: Scene) -> Any:
    return function(scene.sim.world.model, scene.sim.world.data)


class SceneAccess:
    """The plugins' way to their scene. They are made before it is, and `bind` joins the two."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._scene: Scene | None = None
        self._why_unbound = "the model is not compiled yet; use on_load"

    def bind(self, scene: Scene) -> None:
        self._scene = scene
        scene.closing.connect(self._unbind)

    def _unbind(self) -> None:
        self._scene = None
        self._why_unbound = "the plugin's model has been replaced"

    def _bound(self) -> Scene:
        if self._scene is None:
            raise StateError(self._why_unbound)
        return self._scene

    @property
    def sim(self) -> Simulation:
        return (self._scene or self._bound()).sim

    @property
    def at_rest(self) -> bool:
        return self._scene is not None and self._scene.at_rest

    @property
    def clock_rate(self) -> float:
        return self._bound().config.effective.settings.clock_rate

    def camera(self, name: str) -> CameraHandle:
        return camera_handle(self._server, self._bound(), name)

    def submit(self, function: Borrower) -> Future[Any]:
        loan = Loan(partial(_lend, function), self._is_mine)
        return self._server.door.enter(Input(Kind.LOAN, "submit"), caller=loan)

    def _is_mine(self, scene: Scene) -> bool:
        return scene is self._scene

    def changing(self) -> AbstractContextManager[object]:
        scene = self._bound()
        return scene.editor.changing(Maker.PLUGIN if scene.at_rest else Maker.STEPPING_PLUGIN)

    def take_up_step_hook(self) -> None:
        self._bound().editor.take_up_step_hook()
