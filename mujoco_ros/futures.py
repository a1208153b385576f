"""How one part hears from another: futures across threads, and events within one."""

import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from typing import Any

_SECONDS_BETWEEN_SIGNAL_CHECKS = 0.1


def new_future() -> Future[Any]:
    """One that its holder cannot cancel: a command is carried out whole or refused."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


def fail(future: Future[Any], error: BaseException) -> None:
    """Does nothing if the future has its outcome already, as when a shutdown came first."""
    with contextlib.suppress(InvalidStateError):
        future.set_exception(error)


def failed(error: BaseException) -> Future[Any]:
    future = new_future()
    future.set_exception(error)
    return future


def settle(future: Future[Any], function: Callable[[], Any]) -> None:
    """Gives `future` the outcome of `function`. If that is another future, it is followed; if
    it is `future` itself, the function has passed it on to be completed later."""
    try:
        result = function()
    except BaseException as error:
        fail(future, error)
    else:
        fulfil(future, result)


def fulfil(future: Future[Any], result: Any) -> None:
    """As `settle`, with the result at hand."""
    if not isinstance(result, Future):
        try:  # noqa: SIM105  # This is on the path of every call, and `suppress` is slower.
            future.set_result(result)
        except InvalidStateError:
            pass
    elif result is not future:
        result.add_done_callback(lambda inner: settle(future, inner.result))


def take(news: queue.SimpleQueue[Any]) -> Any:
    """Waits for the next item. One endless wait would miss a Ctrl-C that came just before it."""
    while True:
        try:
            return news.get(timeout=_SECONDS_BETWEEN_SIGNAL_CHECKS)
        except queue.Empty:
            continue


def wait_until_set(event: threading.Event) -> None:
    """In short waits, for the same reason as `take`."""
    while not event.wait(_SECONDS_BETWEEN_SIGNAL_CHECKS):
        continue


class Event:
    """Tells the layers above that something happened, without knowing them."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def connect(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    def emit(self) -> None:
        for listener in self._listeners:
            listener()
