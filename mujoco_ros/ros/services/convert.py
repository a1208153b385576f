"""Small conversions between ROS messages and the core's values."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rcl_interfaces.msg import Parameter as ParameterMessage
from rclpy.parameter import Parameter, parameter_value_to_python

from mujoco_ros.errors import RequestError
from mujoco_ros.messages import xyz


def to_twist(twist: Any, frame: str) -> tuple[float, ...]:
    values = (*xyz(twist.linear), *xyz(twist.angular))
    if frame not in ("", "world") and any(values):
        raise RequestError(f"a twist must be in frame 'world', not '{frame}'")
    return values


def doubles(values: NDArray[np.float64]) -> "array.array[float]":
    return array.array("d", values.tobytes())


def to_values(parameters: Sequence[Any]) -> dict[str, Any]:
    values = {}
    for parameter in parameters:
        if parameter.name in values:
            raise RequestError(f"{parameter.name}: given twice")
        try:
            value = parameter_value_to_python(parameter.value)
        except RuntimeError:
            raise RequestError(f"{parameter.name}: its value has no valid type") from None
        values[parameter.name] = list(value) if isinstance(value, array.array) else value
    return values


def to_parameter(name: str, value: Any) -> Any:
    if isinstance(value, str):
        value = str(value)
    return ParameterMessage(name=name, value=Parameter(name, value=value).get_parameter_value())
