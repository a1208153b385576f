"""Turns the present readings of one topic's sensors into its message."""

from typing import Any

import numpy as np

from mujoco_ros import PluginContext, Publisher, Stage, messages
from mujoco_ros_plugins.prepared_message import MARKS, PreparedMessage
from mujoco_ros_plugins.sensors.single import Output, Read, unchanged, xyzw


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
        self._prepared_for: list[Any] = []
        self._may_hand_over = all(flatten in (unchanged, xyzw) for flatten in output.flatten)

    def start(self, rate: float, needs: Stage) -> None:
        self._task = self._context.every(
            rate, self._publish, needs=needs, publishes=[self._publisher]
        )

    def _publish(self) -> None:
        context, output = self._context, self._output
        if not output.flatten:
            self._publisher.publish(self._filled(self._read))
            return
        readings = [context.read_sensor(name, noise=self._noise) for name in output.sensors]
        # Only a compound has covariances, which follow from the noise.
        noise = list(map(context.sensor_noise, output.sensors)) if output.is_compound else []
        if self._prepared is None or noise != self._prepared_for:
            self._prepared, self._prepared_for = self._prepare(readings), noise
        for run, flatten, reading in zip(
            self._prepared.runs, output.flatten, readings, strict=True
        ):
            run[:] = flatten(reading)
        self._prepared.publish(context.time_ns)
        if self._may_hand_over and context._shortcuts.can_feed(self._task, self._publisher):
            self._may_hand_over = self._hand_over(self._prepared)

    def _hand_over(self, message: PreparedMessage) -> bool:
        """Whether the stepper sends the next messages."""
        output, offsets, in_order = self._output, {}, iter(message.offsets())
        for sensor, flatten, run in zip(output.sensors, output.flatten, message.runs, strict=True):
            by_component = {index: next(in_order) for index in flatten(np.arange(len(run)))}
            offsets[sensor] = [by_component[index] for index in range(len(run))]
        return self._context._shortcuts.feed_sensors(
            self._task, self._publisher, message.as_bytes(), offsets, self._noise
        )

    def _prepare(self, readings: list[Any]) -> PreparedMessage:
        marked = zip(self._output.sensors, readings, MARKS, strict=False)
        marks = {name: np.full_like(reading, mark) for name, reading, mark in marked}
        template = self._filled(marks.__getitem__)
        return PreparedMessage(self._publisher, template, list(map(len, readings)))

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
