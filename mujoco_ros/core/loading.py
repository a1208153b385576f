"""The loading window: physics holds still while the loader thread prepares a replacement."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from mujoco_ros.core.server import ISSUED, LOADING, READY, Server
from mujoco_ros.errors import StateError
from mujoco_ros.futures import new_future, settle
from mujoco_ros.native import stepper

Prepared = TypeVar("Prepared")
T = TypeVar("T")


def replace_model(
    server: Server,
    prepare: Callable[[], Prepared],
    commit: Callable[[Prepared], T],
    discard: Callable[[Prepared], None] = lambda _: None,
) -> Future[T]:
    """`prepare` runs on the loader thread, and `commit` after it on the physics thread. If either
    raises, the old model carries on as it was. Call this on the physics thread."""
    server.forbid_loading()
    server.loading_state = ISSUED
    server.loop.fail_requests(StateError("stepping ended: a model is being loaded"))
    server.loop.freeze(True)
    prepared: Future[Prepared] = new_future()
    outcome: Future[T] = new_future()

    def finish() -> T:
        server.loading_state, server.loading_world = READY, False
        try:
            return commit(prepared.result())
        finally:
            server.loop.freeze(False)
            server.settings_changed.emit()

    def report(finished: Future[Any]) -> None:
        if finished.exception() and not prepared.exception():
            discard(prepared.result())
        settle(outcome, finished.result)

    def load() -> None:
        server.loading_state = LOADING
        stepper.collect_warnings()
        settle(prepared, prepare)
        server.loop.report_warnings()
        server.loop.commands.submit(finish, essential=True).add_done_callback(report)

    server.loader = threading.Thread(target=load, name="loader", daemon=True)
    server.loader.start()
    return outcome
