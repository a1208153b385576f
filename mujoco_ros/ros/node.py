"""Node `mujoco_server`: it serves a Server to ROS."""

import array
import importlib.util
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from mujoco_ros_msgs.action import Step
from rclpy.context import Context
from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from mujoco_ros.core.operations import running
from mujoco_ros.core.server import Server
from mujoco_ros.errors import ConfigError
from mujoco_ros.ros import transport
from mujoco_ros.ros.endpoints.port_registry import PortRegistry
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import (
    control_services,
    description_topic,
    edit_services,
    service,
    stepping,
)
from mujoco_ros.ros.services.lockstep_service import LockstepService
from mujoco_ros.ros.services.parameters import Parameters
from mujoco_ros.ros.topics.clock import ClockPublisher
from mujoco_ros.ros.topics.diagnostics import Diagnostics
from mujoco_ros.ros.topics.image_thread import ImageThread
from mujoco_ros.ros.topics.scene_topics import RosSceneTopics
from mujoco_ros.ros.wire.dispatcher import Dispatcher
from mujoco_ros.ros.wire.logs import RosLogHandler


class ServerNode:
    """It has a ROS context of its own, so the process may use rclpy for other things too."""

    def __init__(self, ros_arguments: list[str], namespace: str = "") -> None:
        transport.prepare_embedded_runtime()
        self._context = Context()
        self._diagnostics: Diagnostics | None = None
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
        """Those on the command line and in --params-file."""
        with self.node.handle:
            values = {
                name: at.value for name, at in self.node.handle.get_parameters(Parameter).items()
            }
        return {
            name: list(at) if isinstance(at, array.array) else at for name, at in values.items()
        }

    def attach(self, server: Server) -> None:
        """From here on, the server closes the node. Call `offer` once its first load has begun."""
        self._server = server
        self._handler = RosLogHandler(self.node.get_logger())
        server.log.addHandler(self._handler)
        server.log.setLevel(logging.INFO)
        server.log.propagate = False
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        # Each wait costs by the number of endpoints in it, so those that are busy wait apart.
        self._busy, self._occasional = (Dispatcher(self.node, server.log) for _ in range(2))
        self._images = ImageThread(server.log)
        self._pool = PortRegistry(server, self.node, self._executor, self._busy)
        self.surface = ServerEndpoints(self._pool, self._occasional)
        self._spinning = True
        self._thread = threading.Thread(target=self._spin, name="ros-executor", daemon=True)
        self._thread.start()
        server.loop.about_to_move.connect(self._pool.recount_subscribers)
        server.loop.came_to_rest.connect(self._send_clock)
        server.edge = self

    def offer(self, first_load: Callable[[Future[Any]], None] | None = None) -> None:
        """`first_load` is told how the load of a model from `model.topic` ends."""
        server, surface = self._server, self.surface
        Parameters(server, surface, self.given_parameters().get("use_sim_time") is True)
        service.offer(server, surface, (*control_services.SERVICES, *edit_services.SERVICES))
        LockstepService(server, surface, self._images)
        surface.action(
            Step, "~/step", running.step.access, partial(stepping.start_step_goal, server)
        )
        if importlib.util.find_spec("simulation_interfaces"):
            from mujoco_ros.ros.services.standard import simulator_services

            simulator_services.offer(server, surface)
        else:
            server.log.info(
                "simulation_interfaces is not installed, so its services are not offered"
            )
        if topic := server.config.settings.model.topic:
            description_topic.follow(server, surface, topic, first_load)
        self._diagnostics = Diagnostics(server, surface, self._repeat_clock)

    def new_scene(self) -> RosSceneTopics:
        return RosSceneTopics(self._pool, self._images)

    def _clock(self) -> ClockPublisher | None:
        edge = self._server.scene and self._server.scene.edge
        return edge.clock if isinstance(edge, RosSceneTopics) else None

    def _send_clock(self) -> None:
        if clock := self._clock():
            clock.send_if_new()

    def _repeat_clock(self) -> None:
        if (clock := self._clock()) and not self._server.loop.running:
            clock.send()

    def _spin(self) -> None:
        while self._spinning:
            try:
                self._executor.spin_once()
            except InvalidHandle:
                continue  # Another thread has just destroyed it.
            except Exception:
                self._server.log.exception("a ROS callback raised")

    def close(self) -> None:
        if self._diagnostics is not None:
            self._diagnostics.close()
        if hasattr(self, "_server"):
            self._images.close()
            # Behind the tasks that are queued, which send the results of aborted goals.
            self._executor.create_task(
                lambda: self._executor.create_task(setattr, self, "_spinning", False)
            )
            self._thread.join()
            self._busy.close()
            self._occasional.close()
            self._server.log.removeHandler(self._handler)
            self._server.log.propagate = True
            self._executor.shutdown()
        for waitable in list(self.node.waitables):
            if hasattr(waitable, "action_type"):
                waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()
        self._context.destroy()
