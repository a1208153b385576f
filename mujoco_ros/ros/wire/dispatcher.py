"""Takes requests and messages from the middleware, on a thread of its own.

rclpy's executor builds its wait set anew in Python for every message, which takes about a
millisecond on a node of this size, and it cannot leave a reply for later without keeping a task.
So services and subscriptions wait here, and the executor keeps actions, timers and events.
"""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.qos import QoSProfile

from mujoco_ros import limits

Reply = Callable[[Any], None]
# Gets a new rclpy service, and returns the function that takes a request which has arrived.
Attach = Callable[[Any], Callable[[], None]]
# With ROS's default depth of 10, a client that sends more without waiting would lose some.
SERVICE_QOS = QoSProfile(depth=limits.UNREAD_REQUESTS)


class _HiddenFromExecutor(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Dispatcher:
    """Handlers must not block: they hand their work to the physics thread."""

    def __init__(self, node: Any, log: logging.Logger) -> None:
        self._node, self._log = node, log
        self._group = _HiddenFromExecutor()
        self._bell = node.create_guard_condition(lambda: None, self._group)
        self._changes: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        # Each with the function that takes what has arrived, and hands it on.
        self._subscriptions: dict[Any, Callable[[], None]] = {}
        self._services: dict[Any, Callable[[], None]] = {}
        self._alive = True
        self._thread = threading.Thread(target=self._run, name="ros-dispatch", daemon=True)
        self._thread.start()

    def subscribe(self, kind: Any, topic: str, qos: Any, handler: Callable[[Any], None]) -> Any:
        entity = self._node.create_subscription(
            kind, topic, handler, qos, callback_group=self._group
        )
        take = partial(self._take_message, entity, handler)
        self._change(lambda: self._subscriptions.update({entity: take}))
        return entity

    def serve(
        self, kind: Any, name: str, handler: Callable[[Any, Reply], None], qos: Any = SERVICE_QOS
    ) -> Any:
        """`handler(request, reply)` calls `reply(response)` once, from any thread."""
        return self.watch(kind, name, lambda at: partial(self._take_request, at, handler), qos)

    def watch(self, kind: Any, name: str, attach: Attach, qos: Any = SERVICE_QOS) -> Any:
        entity = self._node.create_service(
            kind, name, lambda _, response: response, qos_profile=qos, callback_group=self._group
        )
        take = attach(entity)
        self._change(lambda: self._services.update({entity: take}))
        return entity

    def remove(self, entity: Any) -> None:
        """Returns once it is gone."""
        gone = threading.Event()

        def destroy() -> None:
            if self._services.pop(entity, None):
                self._node.destroy_service(entity)
            elif self._subscriptions.pop(entity, None):
                self._node.destroy_subscription(entity)
            gone.set()

        self._change(destroy)
        gone.wait(1.0)

    def close(self) -> None:
        self._alive = False
        self._bell.trigger()
        self._thread.join()

    def _change(self, change: Callable[[], object]) -> None:
        self._changes.put(change)
        self._bell.trigger()

    def _run(self) -> None:
        while self._alive:
            while not self._changes.empty():
                self._changes.get()()
            counts = (len(self._subscriptions), 1, 0, 0, len(self._services), 0)
            wait_set = _rclpy.WaitSet(*counts, self._node.context.handle)
            entities = self._subscriptions | self._services
            takes = {entity.handle.pointer: take for entity, take in entities.items()}
            handles = (
                [at.handle for at in self._subscriptions],
                [at.handle for at in self._services],
            )
            while self._alive and self._changes.empty():
                self._wait(wait_set, *handles)
                # Messages first: a command that was sent before a request should act before it.
                for kind in ("subscription", "service"):
                    for pointer in wait_set.get_ready_entities(kind):
                        try:
                            takes[pointer]()
                        except Exception as error:
                            self._log.warning("dropped a message that cannot be read: %r", error)
            wait_set.destroy_when_not_in_use()

    def _wait(self, wait_set: Any, subscriptions: list[Any], services: list[Any]) -> None:
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._bell.handle)
        for handle in subscriptions:
            wait_set.add_subscription(handle)
        for handle in services:
            wait_set.add_service(handle)
        wait_set.wait(-1)

    @staticmethod
    def _take_message(subscription: Any, handler: Callable[[Any], None]) -> None:
        if taken := subscription.handle.take_message(subscription.msg_type, False):
            handler(taken[0])

    def _take_request(self, service: Any, handler: Callable[[Any, Reply], None]) -> None:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is not None:
            handler(request, partial(self._reply, service, header))

    @staticmethod
    def _reply(service: Any, header: Any, response: Any) -> None:
        with contextlib.suppress(_rclpy.RCLError, _rclpy.InvalidHandle):  # One end has gone.
            service.send_response(response, header)
