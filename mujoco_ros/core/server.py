"""Puts the threads and the gate together, and carries requests to the physics thread."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from mujoco_ros.access import Access, Gate
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.admin_hash import read_admin_hashes
from mujoco_ros.config.config import Sources
from mujoco_ros.config.options import Patch
from mujoco_ros.core.ros_side import RosSide
from mujoco_ros.errors import AccessError, StateError
from mujoco_ros.futures import Event, failed, new_future, settle
from mujoco_ros.sim.loop import PhysicsLoop

if TYPE_CHECKING:
    from mujoco_ros.core.scene import Scene

P = ParamSpec("P")
T = TypeVar("T")
READY, LOADING, ISSUED = range(3)


@dataclass(frozen=True)
class Operation(Generic[P, T]):
    """Runs on the physics thread. If it returns a future, that future's result is its result."""

    access: Access
    function: Callable[Concatenate["Server", P], Any]


@dataclass(frozen=True)
class operation:  # noqa: N801
    """Declares a function as an operation of that class."""

    access: Access

    @overload
    def __call__(
        self, function: Callable[Concatenate["Server", P], Future[T]]
    ) -> Operation[P, T]: ...

    @overload
    def __call__(self, function: Callable[Concatenate["Server", P], T]) -> Operation[P, T]: ...

    def __call__(self, function: Callable[Concatenate["Server", P], Any]) -> Operation[P, Any]:
        return Operation(self.access, function)


class Server:
    """Its attributes belong to the physics thread; other threads use `request` and `call`."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.config = self.startup_config = sources.read()
        settings = self.config.settings
        hashes = read_admin_hashes(self.config)
        self.gate = Gate(hashes, settings.eval_allow_step, settings.eval_mocap_bodies)
        self.log = logging.Logger("mujoco_ros")  # Its own, so that each server can have handlers.
        self.log.parent = logging.getLogger("mujoco_ros")
        self.loop = PhysicsLoop(self.log, settings.realtime, settings.num_steps)
        self.renderer = Renderer(settings, self.log, self.loop.commands.wake)
        self.renderer.waits = settings.render_backpressure_policy == "wait_for_slot"
        self.edge: RosSide | None = None
        self.scene: Scene | None = None
        self.loader: threading.Thread | None = None
        self.loading_state = READY
        self.loading_world = False  # The load is of a whole model, and not a spawn or a delete.
        self.stopped_at: int | None = None  # The step count at which a stop left the simulation.
        self.load_count = 0
        self.options_epoch = 0
        self.pending_options: Patch | None = {}  # None once loading has begun.
        self.settings_changed = self.loop.running_changed
        self.model_replaced = Event()
        self.closed = threading.Event()
        self._closing = threading.Lock()
        self._lock_holder: threading.Thread | None = None
        self.loop.reached_step_limit.connect(self.close_soon)
        self.loop.ending.connect(lambda: self.scene.close() if self.scene else None)
        self.loop.running_changed.connect(self._leave_stop)
        self.loop.thread.start()

    def _leave_stop(self) -> None:
        self.stopped_at = None if self.loop.running else self.stopped_at

    def activate(self, scene: "Scene") -> None:
        """A new model takes over: a new scene, or a new world in the present one."""
        self.scene, self.config = scene, scene.config
        self.options_epoch += 1
        self.load_count += 1
        self.loop.attach(scene.sim)
        scene.activate()
        self.model_replaced.emit()

    def request(
        self, operation: Operation[P, T], admin_hash: str, *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        """Every way in comes through here. A refusal is in the future, like any other error."""
        try:
            self.gate.check(operation.access, operation.function.__name__, admin_hash)
        except AccessError as error:
            return failed(error)
        return self.loop.commands.submit(lambda: operation.function(self, *args, **kwargs))

    def call(
        self, operation: Operation[P, T], admin_hash: str, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        self.forbid_reentry(operation.function.__name__)
        return self.request(operation, admin_hash, *args, **kwargs).result()

    def read(self, operation: Operation[[], T]) -> T:
        """For an open operation that only reads, and so also works inside `locked()` or a hook."""
        result: T = operation.function(self) if self.owns_world() else self.call(operation, "")
        return result

    def owns_world(self) -> bool:
        return threading.current_thread() in (self.loop.thread, self._lock_holder)

    def forbid_reentry(self, what: str) -> None:
        if self.owns_world():
            raise StateError(f"{what}: inside locked() or a plugin hook, it would wait for itself")

    def current(self) -> "Scene":
        """The scene to read. During a load that is the old one."""
        if self.scene is None:
            raise StateError("no model is loaded")
        return self.scene

    def editable(self) -> "Scene":
        self.forbid_loading()
        return self.current()

    def forbid_loading(self) -> None:
        if self.loading_state != READY:
            raise StateError("a model is being loaded; try again when it is active")

    @contextlib.contextmanager
    def locked(self, lend: Callable[[], contextlib.AbstractContextManager[T]]) -> Iterator[T]:
        """Parks the physics thread inside `lend()`, for as long as the caller's block lasts."""
        self.forbid_reentry("locked")
        granted: Future[T] = new_future()
        released = threading.Event()

        def park() -> None:
            with lend() as lent:
                granted.set_result(lent)
                released.wait()

        done = self.loop.commands.submit(park)
        done.add_done_callback(lambda _: None if granted.done() else settle(granted, done.result))
        try:
            lent = granted.result()
            self._lock_holder = threading.current_thread()
            yield lent
        finally:
            if self._lock_holder is threading.current_thread():
                self._lock_holder = None
            released.set()
        done.result()

    def starting(self) -> contextlib.AbstractContextManager[object]:
        """Holds off a shutdown, so that it does not meet a half-made node."""
        return self._closing

    def close(self) -> None:
        """Ends every thread but a busy loader, which cannot be interrupted and is abandoned."""
        self.forbid_reentry("shutdown")
        with self._closing:
            if self.closed.is_set():
                return
            try:
                self.loop.stop()
                self.loop.thread.join()
                self.renderer.close()
                if self.edge is not None:
                    self.edge.close()
            finally:
                self.closed.set()

    def close_soon(self) -> None:
        """Any thread, the server's own included."""
        self.loop.stop()
        threading.Thread(target=self.close, name="shutdown", daemon=True).start()
