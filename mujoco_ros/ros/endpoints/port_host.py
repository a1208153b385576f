"""What every endpoint needs of the node, and of the server behind it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.expand_topic_name import expand_topic_name
from rclpy.validate_full_topic_name import validate_full_topic_name

from mujoco_ros.access import Gate
from mujoco_ros.core.inputs import Door
from mujoco_ros.errors import ConfigError
from mujoco_ros.ros.wire.dispatcher import Dispatcher
from mujoco_ros.sim.loop import PhysicsLoop


@dataclass(frozen=True)
class PortHost:
    """The node with the threads that wait on it, and the door that its inputs go to."""

    node: Any
    executor: Any
    dispatcher: Dispatcher
    door: Door
    gate: Gate
    loop: PhysicsLoop
    log: logging.Logger

    def full_name(self, name: str) -> str:
        try:
            full = str(expand_topic_name(name, self.node.get_name(), self.node.get_namespace()))
            validate_full_topic_name(full)
        except Exception as error:
            raise ConfigError(
                f"'{name}' is not a valid ROS name: {str(error).splitlines()[0]}"
            ) from None
        return full

    def on_executor(self, work: Callable[[], object]) -> None:
        """For destroying what the executor has in its wait set. A closed node has done that."""
        if self.node.executor is not None:
            self.executor.create_task(work)
