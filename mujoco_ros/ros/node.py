"""Node `mujoco_server`: it serves a Server to ROS."""

import importlib.util
import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mujoco_ros_msgs.action import Step
from rclpy.context import Context
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from mujoco_ros import forks, limits
from mujoco_ros.core.operations import running
from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError
from mujoco_ros.ros import transport
from mujoco_ros.ros.endpoints.port_host import PortHost
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.recorded_topics import RecordedTopics, Sink
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.endpoints.twist_types import TwistTypes
from mujoco_ros.ros.services import control_services, edit_services, service
from mujoco_ros.ros.services.description_topic import DescriptionTopic
from mujoco_ros.ros.services.lockstep_service import LockstepService
from mujoco_ros.ros.services.parameters import Parameters
from mujoco_ros.ros.services.stepping import StepGoal
from mujoco_ros.ros.topics.clock import ClockPublisher
from mujoco_ros.ros.topics.diagnostics import Diagnostics
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.ros.topics.scene_topics import RosSceneTopics
from mujoco_ros.ros.wire import handles
from mujoco_ros.ros.wire.dispatcher import Dispatcher
from mujoco_ros.ros.wire.logs import RosLogHandler


class _Spinner:
    """The thread of the node's executor, which has actions, events, and what plugins make."""

    def __init__(self, node: Any, log: logging.Logger) -> None:
        self.executor = SingleThreadedExecutor(context=node.context)
        self.executor.add_node(node)
        self._node = node
        self._log = log
        self._spinning = True
        self._thread = threading.Thread(target=self._run, name="ros-executor", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while self._spinning:
            try:
                self.executor.spin_once()
            except InvalidHandle:
                continue  # Another thread has just destroyed it.
            except BaseException:  # A plugin's callback may even call sys.exit.
                self._log.exception("a ROS callback raised")

    def _stop(self) -> None:
        self._spinning = False

    def close(self) -> None:
        # Behind the tasks that are queued, and behind theirs, which send aborted goals' results.
        self.executor.create_task(self.executor.create_task, self._stop)
        self._thread.join(limits.SHUTDOWN_SECONDS)
        self._stop()
        if self._thread.is_alive():
            self._log.error("a ROS callback is stuck, and is left behind")
        self._node.executor = None
        self.executor.shutdown(timeout_sec=0)


class ServerNode:
    """The server's node. It has a ROS context of its own, so the process may use rclpy for other
    things too. Call `log_for`, `attach` and `offer`, in that order."""

    def __init__(self, ros_arguments: list[str], namespace: str = "") -> None:
        forks.MIDDLEWARE.claim()
        transport.prepare_embedded_runtime()
        self._context = Context()
        self._closers: list[Callable[[], object]] = []
        self._recorded: RecordedTopics | None = None
        try:
            self._context.init(ros_arguments)
            self.node = Node(
                "mujoco_server",
                context=self._context,
                namespace=namespace or None,
                start_parameter_services=False,
                # This node is the source of simulated time, so it must not wait for /clock.
                parameter_overrides=[Parameter("use_sim_time", value=False)],
            )
        except Exception as error:
            self._context.try_shutdown()
            secret = any("admin_hash:=" in argument for argument in ros_arguments)
            reason = "check the --ros-args" if secret else " ".join(str(error).split())
            raise ConfigError(f"ROS cannot start the node: {reason}") from None

    def given_parameters(self) -> dict[str, Any]:
        return handles.given_parameters(self.node)

    def log_for(self, log: logging.Logger) -> None:
        """Sends that log to ROS's, until the node closes."""
        handler = RosLogHandler(self.node.get_logger())
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False
        self._closers.append(partial(_log_to_python, log, handler))

    def attach(self, server: Server) -> None:
        """From here on, the server closes the node. Call `offer` once its first load has begun."""
        self._server = server
        server.attach(self)
        # Each wait costs by the number of endpoints in it, so those that are busy wait apart.
        busy = Dispatcher(self.node, server.log)
        occasional = Dispatcher(self.node, server.log)
        spinner = _Spinner(self.node, server.log)
        self._images = ImageThread(server.log)
        self._registry = PortRegistry(
            PortHost(
                node=self.node,
                executor=spinner.executor,
                dispatcher=busy,
                door=server.door,
                gate=server.gate,
                loop=server.loop,
                log=server.log,
            )
        )
        self.endpoints = ServerEndpoints(self._registry, occasional)
        self._closers += [busy.close, occasional.close, spinner.close, self._images.close]
        self._closers += [self._registry.close, partial(server.door.collect_with, None)]
        server.door.collect_with(busy.collect)
        server.loop.about_to_move.connect(self._registry.recount_subscribers)
        server.loop.came_to_rest.connect(self._send_clock)

    def offer(self, cannot_start: Callable[[BaseException], None] | None = None) -> None:
        """`cannot_start` is told if the first model from `model.topic` fails to load."""
        server, endpoints = self._server, self.endpoints
        Parameters(server, endpoints, self.given_parameters().get("use_sim_time") is True)
        service.offer(server, endpoints, (*control_services.SERVICES, *edit_services.SERVICES))
        LockstepService(server, endpoints, self._images)
        endpoints.action(Step, "~/step", running.step.access, partial(StepGoal, server))
        if importlib.util.find_spec("simulation_interfaces"):
            from mujoco_ros.ros.services.standard import simulator_services

            simulator_services.offer(server, endpoints)
        else:
            server.log.info(
                "simulation_interfaces is not installed, so its services are not offered"
            )
        DescriptionTopic(server, endpoints, cannot_start)
        self._closers.append(TwistTypes(self._registry).close)
        self._closers.append(Diagnostics(server, endpoints, self._repeat_clock).close)

    def new_scene(self) -> RosSceneTopics:
        return RosSceneTopics(self._registry, self._images)

    def record_topics(self, globs: Sequence[str], sink: Sink | None) -> None:
        self._recorded = RecordedTopics(self._registry, globs, sink) if sink else None
        self._registry.tap_with(self._recorded.tap_for if self._recorded else None)

    def check_recorded_topics(self) -> None:
        if self._recorded is not None:
            self._recorded.check()

    def _clock(self) -> ClockPublisher | None:
        scene = self._server.loader.scene
        return scene.topics.clock if scene and isinstance(scene.topics, RosSceneTopics) else None

    def _send_clock(self) -> None:
        if clock := self._clock():
            clock.send_if_new()

    def _repeat_clock(self) -> None:
        if (clock := self._clock()) and not self._server.loop.running:
            clock.send()

    def close(self) -> None:
        while self._closers:
            self._closers.pop()()
        for waitable in list(self.node.waitables):
            if hasattr(waitable, "action_type"):
                waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()
        self._context.destroy()


def _log_to_python(log: logging.Logger, handler: logging.Handler) -> None:
    log.removeHandler(handler)
    log.propagate = True
