"""/clock."""

import struct

from mujoco_ros.ros.endpoints.ports import Topic
from mujoco_ros.sim.simulation import Simulation

LITTLE_ENDIAN_CDR = b"\x00\x01\x00\x00"
_pack = struct.Struct("<4siI").pack


def clock_bytes(time_ns: int) -> bytes:
    """A serialised rosgraph_msgs/Clock."""
    return _pack(LITTLE_ENDIAN_CDR, time_ns // 1_000_000_000 & 0x7FFFFFFF, time_ns % 1_000_000_000)


class ClockPublisher:
    def __init__(self, topic: Topic, sim: Simulation, rate: float) -> None:
        self._topic, self._clock = topic, sim.clock
        self._sent = -1
        self._task = sim.schedule.add(rate, self.send, observer=True)
        self._task.rank = 1  # Before the messages that carry its time.
        topic.watch(self._follow)
        self._follow(False)

    def send(self) -> None:
        self._sent = self._clock.time_ns
        self._topic.publish(clock_bytes(self._sent))

    def send_if_new(self) -> None:
        if self._topic.subscribed and self._sent != self._clock.time_ns:
            self.send()

    def _follow(self, joined: bool) -> None:
        self._task.active = self._topic.subscribed
        if joined:
            self.send()
