"""/diagnostics, and the clock of a paused simulation, once a second."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

import mujoco
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

import mujoco_ros
from mujoco_ros import messages
from mujoco_ros.config.settings import PLANES
from mujoco_ros.core.operations.status import Status, get_status
from mujoco_ros.core.server import Server
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints

_OK, _WARN, _ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_Report = tuple[bytes, str, Mapping[str, object]]


def _physics(status: Status) -> _Report:
    info = status.info
    values = {
        "real_time_factor": f"{info.rt_measured:.3f}",
        "real_time_target": info.rt_setting,
        "options_epoch": status.options_epoch,
        "mujoco_warnings": "; ".join(status.warnings),
        "mujoco_version": mujoco.__version__,
        "mujoco_ros_version": mujoco_ros.__version__,
    }
    if status.divergence:
        return _ERROR, status.divergence, values
    if info.loading_state or not info.model_valid:
        return _OK, "loading" if info.loading_state else "no model", values
    if not info.paused and info.rt_measured < 0.9 * info.rt_setting:
        return _WARN, "slower than the target real-time factor", values
    return _OK, "paused" if info.paused else "running", values


def _cameras(status: Status, earlier_drops: int) -> _Report:
    values: dict[str, object] = {"backend": status.backend, "gl_renderer": status.gl_renderer}
    values |= {
        f"rendered.{plane}": count for plane, count in zip(PLANES, status.planes_drawn, strict=True)
    }
    values |= {f"dropped.{camera}": count for camera, count in status.drops.items()}
    if status.render_failure:
        return _ERROR, status.render_failure, values
    dropping = sum(status.drops.values()) > earlier_drops
    return (_WARN, "dropping frames", values) if dropping else (_OK, status.backend, values)


def _plugins(status: Status) -> _Report:
    values = {plugin.name: plugin.fault or "ok" for plugin in status.plugins}
    faulty = [plugin.name for plugin in status.plugins if plugin.fault]
    return (_ERROR, f"switched off: {', '.join(faulty)}", values) if faulty else (_OK, "ok", values)


class Diagnostics:
    """Reports on the server's health, and warns of a second source of time.

    It has a thread, since a ROS timer would make the executor go through every publisher.
    """

    def __init__(
        self, server: Server, endpoints: ServerEndpoints, repeat_clock: Callable[[], None]
    ) -> None:
        self._server = server
        self._node = endpoints.node
        self._repeat_clock = repeat_clock
        self._publisher = endpoints.publisher(DiagnosticArray, "/diagnostics", 10)
        self._clock_topic = self._node.resolve_topic_name("/clock")
        self._clock_publishers = 0
        self._drops = 0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="diagnostics", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        pending: Future[Status] | None = None
        while not self._closed.wait(1.0):
            if pending is None or pending.done():
                pending = self._server.request(get_status, "")
                pending.add_done_callback(self._publish)
                self._server.loop.commands.post(self._repeat_clock)
            self._check_clock()

    def _check_clock(self) -> None:
        before = self._clock_publishers
        self._clock_publishers = self._node.count_publishers(self._clock_topic)
        if self._clock_publishers > max(before, 1) and self._server.config.settings.clock_rate >= 0:
            publishers = self._node.get_publishers_info_by_topic(self._clock_topic)
            nodes = [f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in publishers]
            self._server.log.warning(
                "%s has %d publishers (%s), so time will jump back and forth; stop the others, give"
                " each simulation its own ROS_DOMAIN_ID, or set clock_rate:=-1 here",
                self._clock_topic,
                len(nodes),
                ", ".join(sorted(nodes)),
            )

    def _publish(self, done: Future[Status]) -> None:
        if done.exception():
            return
        status = done.result()
        reports = {
            "physics": _physics(status),
            "cameras": _cameras(status, self._drops),
            "plugins": _plugins(status),
        }
        self._drops = sum(status.drops.values())
        array = DiagnosticArray(
            status=[self._status(part, *report) for part, report in reports.items()]
        )
        messages.set_time(array.header.stamp, self._server.loop.clock.time_ns)
        self._publisher.publish(array)

    def _status(self, part: str, level: bytes, message: str, values: Mapping[str, object]) -> Any:
        return DiagnosticStatus(
            level=level,
            name=f"{self._node.get_name()}: {part}",
            message=message,
            hardware_id=self._node.get_fully_qualified_name(),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
