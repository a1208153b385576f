"""Takes requests and messages from the middleware, on a thread of its own.

rclpy's executor builds its wait set anew in Python for every message, which takes about a
millisecond on a node of this size, and it cannot leave a reply for later without keeping a task.
So services and subscriptions wait here, and the executor keeps actions, timers and events.
"""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Iterable
from functools import partial
from operator import itemgetter
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.qos import QoSProfile

from mujoco_ros import limits
from mujoco_ros.ros.wire.callers import Caller
from mujoco_ros.ros.wire.handles import forget_destroyed

# Gets a new rclpy service, and returns the function that takes a request which has arrived.
Attach = Callable[[Any], Callable[[], None]]
# With ROS's default depth of 10, a client that sends more without waiting would lose some.
SERVICE_QOS = QoSProfile(depth=limits.UNREAD_REQUESTS)


class _HiddenFromExecutor(ReentrantCallbackGroup):
    """A group whose entities no executor waits for."""

    def can_execute(self, entity: Any) -> bool:
        return False


def _unused(*_: object) -> None:
    """For the callbacks that rclpy demands, and that no executor is going to call."""


class Reply:
    """The way back to the sender of one request. Any thread."""

    def __init__(self, node: Any, service: Any, header: Any) -> None:
        self._service = service
        self._header = header
        self.is_gone = Caller(node, service.service_name, header.request_id).is_gone

    def send(self, response: Any) -> None:
        with contextlib.suppress(_rclpy.RCLError, _rclpy.InvalidHandle):  # One end has gone.
            self._service.send_response(response, self._header)


class Dispatcher:
    """One thread that waits for some subscriptions and services, and calls their handlers.

    Handlers must not block: they hand their work to the physics thread.
    """

    def __init__(self, node: Any, log: logging.Logger) -> None:
        self._node = node
        self._log = log
        self._group = _HiddenFromExecutor()
        self._bell = node.create_guard_condition(_unused, self._group)
        self._taking = threading.RLock()  # Held from taking a message until it is handed on.
        self._is_collecting = False
        self._subscriptions: dict[Any, None] = {}  # An ordered set.
        self._services: dict[Any, Callable[[], None]] = {}
        self._other_sources: list[Callable[[], None]] = []
        self._changes: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._alive = True
        self._thread = threading.Thread(target=self._run, name="ros-dispatch", daemon=True)
        self._thread.start()

    def subscribe(self, kind: Any, topic: str, qos: Any, handler: Callable[[Any], None]) -> Any:
        """Its messages stay with the middleware until `start_taking`."""
        return self._node.create_subscription(kind, topic, handler, qos, callback_group=self._group)

    def start_taking(self, subscription: Any) -> None:
        if subscription not in self._subscriptions:
            with self._taking:
                self._subscriptions[subscription] = None
            self._change(_unused)

    def serve(
        self, kind: Any, name: str, handler: Callable[[Any, Reply], None], qos: Any = SERVICE_QOS
    ) -> Any:
        """`handler(request, reply)` calls `reply.send(response)` once, from any thread."""
        return self.watch(kind, name, partial(self._request_taker, handler), qos)

    def watch(self, kind: Any, name: str, attach: Attach, qos: Any = SERVICE_QOS) -> Any:
        service = self._node.create_service(
            kind, name, _unused, qos_profile=qos, callback_group=self._group
        )
        self._change(partial(self._services.setdefault, service, attach(service)))
        return service

    def add_source(self, take: Callable[[], None]) -> None:
        """`take` hands on what has arrived somewhere else, as part of each `collect`."""
        with self._taking:
            self._other_sources.append(take)

    def remove_source(self, take: Callable[[], None]) -> None:
        with self._taking:
            self._other_sources.remove(take)

    def remove(self, entity: Any) -> None:
        """Returns once that subscription or service is gone."""
        gone = threading.Event()
        self._change(partial(self._destroy, entity))
        self._change(gone.set)
        gone.wait(1.0)

    def collect(self) -> None:
        """Any thread. When it returns, every message that had arrived has been handed on."""
        with self._taking:
            if self._is_collecting:
                return
            try:
                self._is_collecting = True
                self._take_messages(self._subscriptions)
                for take in self._other_sources:
                    take()
            finally:
                self._is_collecting = False

    def close(self) -> None:
        self._alive = False
        self._bell.trigger()
        self._thread.join()
        with self._taking:
            self._subscriptions.clear()

    def _change(self, change: Callable[[], object]) -> None:
        """It is made on this thread, between two wait sets."""
        self._changes.put(change)
        if self._alive:
            self._bell.trigger()

    def _destroy(self, entity: Any) -> None:
        if self._services.pop(entity, None):
            self._node.destroy_service(entity)
        else:
            with self._taking:
                self._subscriptions.pop(entity, None)
            self._node.destroy_subscription(entity)
        forget_destroyed(self._group)

    def _run(self) -> None:
        while self._alive:
            while not self._changes.empty():
                self._changes.get()()
            self._serve_until_changed()

    def _serve_until_changed(self) -> None:
        subscriptions = {entity.handle.pointer: entity for entity in list(self._subscriptions)}
        takes = {service.handle.pointer: take for service, take in self._services.items()}
        subscription_handles = [entity.handle for entity in subscriptions.values()]
        service_handles = [service.handle for service in self._services]
        counts = (len(subscriptions), 1, 0, 0, len(takes), 0)
        wait_set = _rclpy.WaitSet(*counts, self._node.context.handle)
        while self._alive and self._changes.empty():
            self._wait(wait_set, subscription_handles, service_handles)
            if ready := wait_set.get_ready_entities("subscription"):
                with self._taking:
                    self._take_messages([subscriptions[pointer] for pointer in ready])
            for pointer in wait_set.get_ready_entities("service"):
                try:
                    takes[pointer]()
                except Exception as error:
                    self._log.warning("dropped a request that cannot be read: %r", error)
        wait_set.destroy_when_not_in_use()

    def _wait(self, wait_set: Any, subscriptions: list[Any], services: list[Any]) -> None:
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._bell.handle)
        for handle in subscriptions:
            wait_set.add_subscription(handle)
        for handle in services:
            wait_set.add_service(handle)
        wait_set.wait(-1)

    def _take_messages(self, subscriptions: Iterable[Any]) -> None:
        """Hands them on in their order of arrival, whichever topic each came on."""
        arrived = []
        for subscription in subscriptions:
            for _ in range(limits.UNREAD_MESSAGES):
                try:
                    taken = subscription.handle.take_message(subscription.msg_type, False)
                except Exception as error:
                    self._log.warning("dropped a message that cannot be read: %r", error)
                    continue
                if taken is None:
                    break
                message, info = taken
                arrived.append((info["received_timestamp"], subscription.callback, message))
        arrived.sort(key=itemgetter(0))
        for _, handler, message in arrived:
            try:
                handler(message)
            except Exception:
                self._log.exception("dropped a message")

    def _request_taker(
        self, handler: Callable[[Any, Reply], None], service: Any
    ) -> Callable[[], None]:
        return partial(self._take_request, service, handler)

    def _take_request(self, service: Any, handler: Callable[[Any, Reply], None]) -> None:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is not None:
            handler(request, Reply(self._node, service, header))
