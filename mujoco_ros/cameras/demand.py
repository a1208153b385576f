"""The standing consumers of a camera."""

from collections.abc import Callable
from dataclasses import dataclass

from mujoco_ros.cameras.shot import Exposure, Shot
from mujoco_ros.native import render


@dataclass(frozen=True, eq=False)
class Demand:
    """A consumer that wants some planes at the camera's frequency."""

    consumer: render.Consumer
    planes: int
    captured: Callable[[Shot], None]  # Called on the state that was captured.


class History:
    """The last captures of one camera, with the exposure of each."""

    def __init__(self, core: render.RenderCore, depth: int, planes: int) -> None:
        self.consumer = core.consumer(True, depth)
        self._depth = depth
        self._planes = planes
        self._exposures: dict[int, Exposure] = {}  # By capture id.

    @property
    def demand(self) -> Demand:
        return Demand(self.consumer, self._planes, self._remember)

    def _remember(self, shot: Shot) -> None:
        self._exposures[shot.capture.id] = shot.exposure
        if len(self._exposures) > self._depth:
            del self._exposures[next(iter(self._exposures))]

    def shots(self) -> list[Shot]:
        """Oldest first."""
        return [Shot(capture, self._exposures[capture.id]) for capture in self.consumer.captures()]
