"""A server: its threads and its door put together, and the operations that can be asked of it."""

import contextlib
import logging
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from mujoco_ros.access import Access, Gate
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.admin_hash import read_admin_hashes
from mujoco_ros.config.config import Sources
from mujoco_ros.config.options import Patch
from mujoco_ros.core.inputs import Door, Handover, Input, Kind, Ticket
from mujoco_ros.core.live_config import LiveConfig
from mujoco_ros.core.loader import Job, Loader
from mujoco_ros.core.recorder import Recorder
from mujoco_ros.core.ros_side import RosSide
from mujoco_ros.core.routes import CameraRoutes, Loan, LoanRoutes, PluginRoutes
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.supervisor import Supervisor
from mujoco_ros.errors import StateError
from mujoco_ros.futures import take
from mujoco_ros.sim.loop import PhysicsLoop, StepRequest

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Operation(Generic[P, T]):
    """Something that can be asked of a server. Its function runs on the physics thread; if that
    returns a future, the future's result is its result."""

    access: Access
    function: Callable[Concatenate["Server", P], Any]

    def input(self, *arguments: P.args, **_: P.kwargs) -> Input:
        """The arguments are given by position."""
        return Input(Kind.OPERATION, self.function.__name__, arguments)


OPERATIONS: dict[str, Operation[..., Any]] = {}


@dataclass(frozen=True)
class operation:  # noqa: N801
    """Declares a function as an operation of that class, under the function's name."""

    access: Access

    @overload
    def __call__(
        self, function: Callable[Concatenate["Server", P], Future[T]]
    ) -> Operation[P, T]: ...

    @overload
    def __call__(self, function: Callable[Concatenate["Server", P], T]) -> Operation[P, T]: ...

    def __call__(self, function: Callable[Concatenate["Server", P], Any]) -> Operation[P, Any]:
        assert function.__name__ not in OPERATIONS
        declared = Operation[P, Any](self.access, function)
        OPERATIONS[function.__name__] = declared
        return declared


class _OperationRoutes:
    """Takes the inputs that name an operation to its function."""

    def __init__(self, server: "Server") -> None:
        self._server = server

    def names(self) -> Collection[str]:
        return OPERATIONS

    def access(self, name: str) -> Access:
        return OPERATIONS[name].access

    def apply(self, ticket: Ticket) -> Any:
        _, name, arguments = ticket.input
        return OPERATIONS[name].function(self._server, *arguments)


def _only_reads(value: Input) -> bool:
    if value.kind is Kind.OPERATION:
        return OPERATIONS[value.name].access in (Access.OPEN, Access.GROUND_TRUTH)
    return value.kind is Kind.CAMERA


class Server:
    """One simulation server. Its parts are fixed when it is made, and each guards its own state.
    Other threads than the physics thread reach them through `door`."""

    def __init__(
        self,
        sources: Sources,
        startup_options: Patch | None = None,
        log: logging.Logger | None = None,
    ) -> None:
        self.log = log or new_logger()
        self.config = LiveConfig(sources, startup_options or {}, self.log)
        settings = self.config.settings
        hashes = read_admin_hashes(self.config.startup)
        self.gate = Gate(hashes, settings.eval_allow_step, settings.eval_mocap_bodies)
        self.loop = PhysicsLoop(self.log, settings.realtime, settings.num_steps)
        self.renderer = Renderer(settings, self.log, self.loop.commands.wake)
        self.loader = Loader(self.loop, self.config, self.log)
        self.door = Door(self.gate, self.loop, self.log)
        self.recorder = Recorder(self.loop, self.loader, self.door, _only_reads, self.log)
        self.ros_side: RosSide | None = None
        self.closed = threading.Event()
        self._supervisor = Supervisor(self.loop, self.door, self.loader, self.log, self._wind_up)
        self._connect_parts()
        self.loop.thread.start()
        self._supervisor.thread.start()

    def _connect_parts(self) -> None:
        self.door.add_routes(Kind.OPERATION, _OperationRoutes(self))
        self.door.add_routes(Kind.CAMERA, CameraRoutes(self.loader, self.config))
        self.door.add_routes(Kind.LOAN, LoanRoutes(self.loader))
        for kind in (Kind.MESSAGE, Kind.REQUEST, Kind.GOAL, Kind.CANCELLATION):
            self.door.add_routes(kind, PluginRoutes(self.loader, kind))
        self.loader.window_closed.connect(self.door.admit_waiting)
        self.config.changed.connect(self._follow_config)
        self.loop.running_changed.connect(self.config.changed.emit)
        self.loop.reached_step_limit.connect(self.close_soon)

    def _follow_config(self) -> None:
        settings = self.config.settings
        self.renderer.set_policy(settings.render_backpressure_policy)
        if settings.realtime != self.loop.pacer.factor:
            self.loop.pacer.set_factor(settings.realtime)

    def attach(self, ros_side: RosSide) -> None:
        """From here on, the server closes it."""
        self.ros_side = ros_side

    # For other threads.

    def request(
        self, operation: Operation[P, T], admin_hash: str, *args: P.args, **kwargs: P.kwargs
    ) -> Ticket:
        return self.door.enter(operation.input(*args, **kwargs), admin_hash)

    def request_as_owner(
        self, operation: Operation[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> Ticket:
        """For the program that started the server, to which no gate applies."""
        return self.door.enter(operation.input(*args, **kwargs), trusted=True)

    def call(
        self, operation: Operation[P, T], admin_hash: str, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        result: T = self.door.call(operation.input(*args, **kwargs), admin_hash)
        return result

    def read(self, operation: Operation[[], T]) -> T:
        """For an open operation that only reads, and so also works inside `locked()` or a hook."""
        result: T = operation.function(self) if self.door.owns_world() else self.call(operation, "")
        return result

    @contextlib.contextmanager
    def locked(self) -> Iterator[Scene]:
        """Lends the scene to the calling thread, for as long as its block lasts."""
        handover = Handover()
        loan = Loan(partial(self.door.hand_over, handover))
        try:
            self.door.ask_for_loan(Input(Kind.LOAN, "locked"), loan, handover)
            scene = take(handover.news)
            if isinstance(scene, Ticket):
                scene.result()  # It was refused.
            yield scene
        finally:  # With no call in between, at which Ctrl-C could strike.
            handover.borrower = None
            handover.returned.put(None)
        take(handover.news).result()

    # For operations.

    def start_load(self, job: Job) -> Future[Any]:
        """The load ends if the present input is withdrawn."""
        load = self.loader.start(job)
        self.door.stop_with(partial(self.loader.abandon, load))
        return load.outcome

    def start_steps(self, request: StepRequest) -> Future[Any]:
        """The steps end if the present input is withdrawn."""
        self.loop.request_steps(request)
        self.door.stop_with(partial(self.loop.cancel, request))
        return request.future

    # The end.

    def starting(self) -> contextlib.AbstractContextManager[object]:
        """Holds off a shutdown, so that it does not meet a half-made node."""
        return self._supervisor.starting

    @property
    def has_busy_thread(self) -> bool:
        """After the shutdown: whether it had to leave a thread behind, which nothing can stop."""
        return self.loader.has_busy_thread or self.loop.thread.is_alive()

    def close_soon(self) -> None:
        """Any thread, the server's own included."""
        self._supervisor.shut_down_soon()

    def close(self) -> None:
        """Returns when it has shut down. In a forked process there is nothing to end."""
        if self.door.is_inherited:
            return
        self.door.forbid_reentry("shutdown")
        if threading.current_thread() is self._supervisor.thread:
            raise StateError("shutdown: it is under way on this very thread")
        self.close_soon()
        self.closed.wait()
        self._supervisor.thread.join()

    def _wind_up(self) -> None:
        try:
            self.recorder.wait()
            self.renderer.close()
            if self.ros_side is not None:
                self.ros_side.close()
        finally:
            self.closed.set()


def new_logger() -> logging.Logger:
    """One for a server alone, so that each can have handlers of its own."""
    log = logging.Logger("mujoco_ros")
    log.parent = logging.getLogger("mujoco_ros")
    return log
