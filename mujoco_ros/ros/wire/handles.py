"""What is needed of the C handles behind rclpy's objects."""

import array
from collections.abc import Callable
from typing import Any

from rclpy.parameter import Parameter

from mujoco_ros._lockstep import publishing_function
from mujoco_ros.native import stepper


def given_parameters(node: Any) -> dict[str, Any]:
    """Those on the command line and in --params-file."""
    with node.handle:
        parameters = node.handle.get_parameters(Parameter)
    return {
        name: list(given.value) if isinstance(given.value, array.array) else given.value
        for name, given in parameters.items()
    }


def bytes_sender(publisher: Any) -> Callable[[bytes], None]:
    """The function that publishes a serialised message, with no Python code in between."""
    send: Callable[[bytes], None] = publisher.handle.publish_raw
    return send


def native_sink(publisher: Any) -> stepper.Sink:
    """The same for the native stepper. Close it before the publisher is destroyed."""
    return stepper.Sink(publishing_function(), publisher.handle.pointer)


def forget_destroyed(callback_group: Any) -> None:
    """A group keeps a weak reference to every entity that it has ever had."""
    entities = callback_group.entities
    entities.difference_update([entity for entity in list(entities) if entity() is None])
