"""The one door through which every input from outside reaches the physics thread."""

import enum
import itertools
import logging
import os
import queue
import threading
import traceback
from collections.abc import Callable, Collection
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple, Protocol

from mujoco_ros import forks, limits
from mujoco_ros.access import Access, Gate
from mujoco_ros.errors import MujocoRosError, StateError
from mujoco_ros.futures import fail, fulfil, take
from mujoco_ros.sim.loop import PhysicsLoop
from mujoco_ros.throttle import ThrottledWarnings

LOADER_THREAD = "loader"


class Kind(enum.Enum):
    """What an input is, and so what its name and its payload mean."""

    OPERATION = "operation"  # From a service, a parameter, a viewer or Python: its arguments.
    CAMERA = "camera"  # A call on a camera handle: the camera's name, and the arguments.
    LOAN = "loan"  # Code that is lent the world: once it has run, the arrays that it changed.
    MESSAGE = "message"  # On a plugin's topic.
    REQUEST = "request"  # To a plugin's service.
    GOAL = "goal"  # For a plugin's action: the goal's id, and its request.
    CANCELLATION = "cancellation"  # Of such a goal: its id.
    WITHDRAWAL = "withdrawal"  # Nobody waits for an earlier input any more: its number.


class Input(NamedTuple):
    """One input as a value. It never holds an admin hash, or the way back to its sender."""

    kind: Kind
    name: str
    payload: tuple[Any, ...] = ()


class Applied(NamedTuple):
    """An input that took effect, with its number in the order of arrival, and the number of steps
    that the server had taken by then."""

    number: int
    step: int
    input: Input


class FirstLoadError(StateError):
    """An input needs a model, and the first one is on its way. The door keeps it until then."""


class Ticket(Future[Any]):
    """An input on its way, and the future of its result. Its holder cannot cancel it.

    `caller` is what the input's route needs of its sender, such as a goal handle. `is_gone` says
    whether a sender in another process has left. `check_wait` raises where a wait would hang.
    """

    def __init__(
        self,
        value: Input,
        number: int,
        admin_hash: str,
        trusted: bool,
        caller: Any,
        is_gone: Callable[[], bool] | None,
        check_wait: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._check_wait = check_wait
        self.set_running_or_notify_cancel()
        self.input = value
        self.number = number
        self.admin_hash = admin_hash
        self.trusted = trusted
        self.caller = caller
        self.is_gone = is_gone
        self.may_wait = threading.current_thread().name != LOADER_THREAD
        self.withdrawn = False
        self.amended = False

    def result(self, timeout: float | None = None) -> Any:
        if not self.done():
            self._check_wait(self.input.name)
        return super().result(timeout)

    def amend(self, *payload: Any) -> None:
        """For an input whose payload is known only once it has run, even if it then raised."""
        self.input = self.input._replace(payload=payload)
        self.amended = True

    def mark_withdrawn(self) -> None:
        self.withdrawn = True


class Handover:
    """Between the physics thread and the thread that makes this, which is to have the world."""

    def __init__(self) -> None:
        self.borrower: threading.Thread | None = threading.current_thread()
        self.news: queue.SimpleQueue[Any] = queue.SimpleQueue()  # What is lent; then the ticket.
        self.returned: queue.SimpleQueue[None] = queue.SimpleQueue()


class Routes(Protocol):
    """Where the inputs of one kind go. Physics thread."""

    def names(self) -> Collection[str]: ...

    def access(self, name: str) -> Access | None:
        """Raises if nothing takes an input of that name."""

    def apply(self, ticket: Ticket) -> Any:
        """Gives the result, a future of it, or the ticket itself to complete it later."""


class Door:
    """Checks each input against the gate, applies them in their order of arrival, and sees to it
    that every sender gets a result or an error. Any thread, unless a method says otherwise."""

    def __init__(self, gate: Gate, loop: PhysicsLoop, log: logging.Logger) -> None:
        self._gate = gate
        self._loop = loop
        self._warnings = ThrottledWarnings(log)
        self._process = os.getpid()
        self._routes: dict[Kind, Routes] = {}
        self._numbers = itertools.count(1)
        self._open: set[Ticket] = set()
        self._stops: dict[Ticket, Callable[[Exception], None]] = {}
        self._waiting_for_a_model: list[Ticket] = []
        self._listeners: list[Callable[[Applied], None]] = []
        self._collect: Callable[[], None] | None = None
        self._current: Ticket | None = None
        self._handover: Handover | None = None

    def add_routes(self, kind: Kind, routes: Routes) -> None:
        self._routes[kind] = routes

    def collect_with(self, collect: Callable[[], None] | None) -> None:
        """`collect` lets in the messages that have arrived but were not taken yet. It is called
        before any other input enters, so that none overtakes them."""
        self._collect = collect

    def listen(self, listener: Callable[[Applied], None]) -> None:
        """`listener` is called on the physics thread for each input that took effect."""
        self._listeners.append(listener)

    def known(self) -> list[tuple[Kind, str]]:
        """Every input that has a route now. Physics thread."""
        return [(kind, name) for kind, routes in self._routes.items() for name in routes.names()]

    def enter(
        self,
        value: Input,
        admin_hash: str = "",
        *,
        trusted: bool = False,
        caller: Any = None,
        is_gone: Callable[[], bool] | None = None,
    ) -> Ticket:
        """A refusal is in the ticket, like any other error. `trusted` is for the owner's input."""
        ticket = self._new_ticket(value, admin_hash, trusted, caller, is_gone)
        self._queue(ticket)
        return ticket

    # Ctrl-C can strike within the Python code of a future's or an event's lock, and leave it taken.
    # So a caller that waits shares only C queues with the physics thread.

    def call(self, value: Input, admin_hash: str = "", caller: Any = None) -> Any:
        """Waits for the result. If the wait is interrupted, as by Ctrl-C, the work stops too."""
        self.forbid_reentry(value.name)
        done: queue.SimpleQueue[object] = queue.SimpleQueue()
        ticket = self._new_ticket(value, admin_hash, False, caller, None)
        ticket.add_done_callback(done.put)
        try:
            self._queue(ticket)
            take(done)
        except BaseException:
            self.withdraw(ticket, StateError("its caller was interrupted"))
            raise
        return ticket.result()

    def ask_for_loan(self, value: Input, caller: Any, handover: Handover) -> None:
        """The handover is told of the ticket when that is done."""
        self.forbid_reentry(value.name)
        ticket = self._new_ticket(value, "", False, caller, None)
        ticket.add_done_callback(handover.news.put)
        self._queue(ticket)

    def _new_ticket(
        self,
        value: Input,
        admin_hash: str,
        trusted: bool,
        caller: Any,
        is_gone: Callable[[], bool] | None,
    ) -> Ticket:
        self.forbid_fork()
        if value.kind is not Kind.MESSAGE and (collect := self._collect) is not None:
            collect()
        number = next(self._numbers)
        ticket = Ticket(value, number, admin_hash, trusted, caller, is_gone, self.forbid_reentry)
        ticket.add_done_callback(self._forget)
        return ticket

    def _queue(self, ticket: Ticket) -> None:
        self._open.add(ticket)
        try:
            self._loop.commands.offer(partial(self._apply, ticket))
        except StateError as error:
            self._refuse(ticket, error)

    def withdraw(self, ticket: Ticket, reason: Exception) -> None:
        """An input that has not begun is left out, and steps or a load under way are ended."""
        if not ticket.done():
            ticket.mark_withdrawn()
            self._loop.commands.post(partial(self._stop, ticket, reason))

    def withdraw_deserted(self) -> None:
        """Withdraws the inputs whose senders have gone."""
        for ticket in list(self._open):
            if ticket.is_gone is not None and not ticket.withdrawn and ticket.is_gone():
                self._warnings.warn(f"{ticket.input.name}: ended, because its client has gone")
                self.withdraw(ticket, StateError("its client has gone"))

    def refuse_all(self, reason: str) -> None:
        """Answers every sender at once, without the physics thread."""
        for ticket in list(self._open):
            if not (self.is_lent and ticket is self._current):
                self.withdraw(ticket, StateError(reason))
                fail(ticket, StateError(reason))

    # For the physics thread.

    @property
    def current(self) -> Ticket:
        """The ticket of the input that is being applied."""
        assert self._current is not None
        return self._current

    def stop_with(self, stop: Callable[[Exception], None]) -> None:
        """Says how to end the work that the current input has begun, if it is withdrawn."""
        if self.current.withdrawn or not self.current.done():
            self._stops[self.current] = stop

    def admit_waiting(self) -> None:
        """Applies the inputs that have waited for the first model."""
        waiting, self._waiting_for_a_model = self._waiting_for_a_model, []
        for ticket in waiting:
            self._apply(ticket)

    def _apply(self, ticket: Ticket) -> None:
        if ticket.withdrawn:
            return
        kind, name, _ = ticket.input
        routes, outer, self._current = self._routes[kind], self._current, ticket
        try:
            access = routes.access(name)
            if self._gate.eval_mode and not ticket.trusted:
                self._gate.check(access, name, ticket.admin_hash)
            result = routes.apply(ticket)
        except FirstLoadError as error:
            if ticket.may_wait and len(self._waiting_for_a_model) < limits.QUEUED_COMMANDS:
                self._waiting_for_a_model.append(ticket)
            else:
                self._refuse(ticket, error)
        except BaseException as error:
            if ticket.amended:
                self._announce(ticket.number, ticket.input)
            self._refuse(ticket, error)
        else:
            self._announce(ticket.number, ticket.input)
            fulfil(ticket, result)
        finally:
            self._current = outer

    def _refuse(self, ticket: Ticket, error: BaseException) -> None:
        if isinstance(error, MujocoRosError):  # Its frames would keep a replaced model in memory.
            traceback.clear_frames(error.__traceback__)
        if ticket.input.kind in (Kind.MESSAGE, Kind.GOAL) and self._loop.alive:
            self._warnings.warn(
                f"{ticket.input.name}: dropped a {ticket.input.kind.value}: {error}"
            )
        fail(ticket, error)

    def _stop(self, ticket: Ticket, reason: Exception) -> None:
        if (stop := self._stops.pop(ticket, None)) is not None:
            stop(reason)
            withdrawal = Input(Kind.WITHDRAWAL, ticket.input.name, (ticket.number,))
            self._announce(next(self._numbers), withdrawal)
        fail(ticket, reason)

    def _announce(self, number: int, value: Input) -> None:
        for listener in self._listeners:
            listener(Applied(number, self._loop.clock.steps, value))

    def _forget(self, ticket: Any) -> None:
        self._open.discard(ticket)
        if not ticket.withdrawn:
            self._stops.pop(ticket, None)

    # Who may wait at the door.

    @property
    def _borrower(self) -> threading.Thread | None:
        return handover.borrower if (handover := self._handover) else None

    @property
    def is_lent(self) -> bool:
        return self._borrower is not None

    @property
    def is_inherited(self) -> bool:
        """Whether this is a fork of the process that made the server."""
        return os.getpid() != self._process

    def hand_over(self, handover: Handover, lent: object) -> None:
        """Parks the physics thread until the borrower has returned it."""
        self._handover = handover
        handover.news.put(lent)
        handover.returned.get()
        self._handover = None

    def owns_world(self) -> bool:
        return threading.current_thread() in (self._loop.thread, self._borrower)

    def forbid_reentry(self, what: str) -> None:
        if self.owns_world():
            raise StateError(f"{what}: inside locked() or a plugin hook, it would wait for itself")

    def forbid_fork(self) -> None:
        if self.is_inherited:
            raise StateError(
                "this environment belongs to the process that this one was forked from;"
                f" make one here, or {forks.ADVICE}"
            )
