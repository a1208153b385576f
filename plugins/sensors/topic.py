"""Turns the present readings of one topic's sensors into its message."""

from typing import Any

import numpy as np

from mujoco_ros import PluginContext, Publisher, messages
from mujoco_ros_plugins.prepared_message import MARKS, PreparedMessage
from mujoco_ros_plugins.sensors.single import Output, Read


class SensorTopic:
    """Publishes one output, with noise or without.

    It makes no message until the first is wanted: most topics never have a subscriber.
    """

    def __init__(
        self, context: PluginContext, output: Output, publisher: Publisher, noise: bool
    ) -> None:
        self._context = context
        self._output = output
        self._publisher = publisher
        self._noise = noise
        self._message: Any = None
        self._prepared: PreparedMessage | None = None

    def publish(self) -> None:
        context, output = self._context, self._output
        if output.flatten is None:
            self._publisher.publish(self._filled(self._read))
            return
        reading = context.read_sensor(output.sensors[0], noise=self._noise)
        if self._prepared is None:
            template = self._filled(lambda _: np.full_like(reading, MARKS[0]))
            self._prepared = PreparedMessage(self._publisher, template, len(reading))
        self._prepared.runs[0][:] = output.flatten(reading)
        self._prepared.publish(context.time_ns)

    def _filled(self, read: Read) -> Any:
        if self._message is None:
            self._message = self._publisher.message()
        message = self._message
        frame = self._context.ros.frame
        messages.set_header(message.header, self._context.time_ns, frame(self._output.frame.name))
        self._output.fill(message, read, self._variances)
        if self._output.other_frames:
            message.child_frame_id = frame(self._output.other_frames[0].name)
        return message

    def _read(self, name: str) -> Any:
        return self._context.read_sensor(name, noise=self._noise)

    def _variances(self, name: str) -> Any:
        variances = np.square(self._context.sensor_noise(name).std)
        return variances if self._noise else np.zeros_like(variances)
