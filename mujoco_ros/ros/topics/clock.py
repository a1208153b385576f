"""/clock."""

from mujoco_ros.native import stepper
from mujoco_ros.ros.endpoints.topic import Topic
from mujoco_ros.ros.wire.cdr import clock_bytes
from mujoco_ros.sim.routines import STAMP_OFFSET
from mujoco_ros.sim.simulation import Simulation


class ClockPublisher:
    """Sends the time at `rate` Hz of simulated time, before the messages that carry that time."""

    def __init__(self, topic: Topic, sim: Simulation, rate: float) -> None:
        self._topic = topic
        self._clock = sim.clock
        self._routines = sim.routines
        self._sent = -1
        self._task = sim.schedule.add(rate, self.send, observer=True, leads=True)
        topic.watch(self._follow)
        self._follow(False)

    def send(self) -> None:
        self._sent = self._clock.time_ns
        message = clock_bytes(self._sent)
        self._topic.publish(message)
        if (sink := self._topic._sink()) and self._routines.wants(self._task):
            feed = stepper.Feed(sink, message, STAMP_OFFSET, stepper.Values((), ()), ())
            self._routines.take(self._task, feed)

    def send_if_new(self) -> None:
        now, feed = self._clock.time_ns, self._task._routine
        was_fed = isinstance(feed, stepper.Feed) and feed.stamp_ns() == now
        if self._topic.subscribed and self._sent != now and not was_fed:
            self.send()

    def _follow(self, joined: bool) -> None:
        self._task.active = self._topic.subscribed
        if joined:
            self.send()
