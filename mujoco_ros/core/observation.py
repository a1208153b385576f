"""What `step_and_observe` gives back."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from mujoco_ros.cameras import frames, geometry
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.cameras.frames import Frame
from mujoco_ros.config.settings import PLANES
from mujoco_ros.futures import new_future, settle
from mujoco_ros.native import render
from mujoco_ros.world.world import Floats


@dataclass(frozen=True)
class CameraFrames:
    """One camera's images, as borrowed views. A plane that `stream_type` leaves out is None."""

    frame_id: str
    intrinsics: Floats
    rgb: Frame | None = None
    depth: Frame | None = None
    segment: Frame | None = None


@dataclass(frozen=True)
class Observation:
    """One state. The joint arrays cover the named hinge and slide joints; sensors have noise."""

    time_ns: int
    joint_names: tuple[str, ...]
    position: Floats
    velocity: Floats
    effort: Floats
    sensors: dict[str, Floats]
    frames: dict[str, CameraFrames] = field(default_factory=dict)


class PendingObservation(NamedTuple):
    """An observation whose images may not be drawn yet: each camera's frame id and capture."""

    observation: Observation
    captures: dict[str, tuple[str, render.Capture]]

    def complete(self) -> Observation:
        """Waits for the images, so it is not for the physics thread."""
        for name, (frame_id, capture) in self.captures.items():
            planes = {
                PLANES[plane]: frames.lease(capture, plane)
                for plane in frames.planes_in(capture.planes)
            }
            intrinsics = geometry.matrix(capture.intrinsics)
            self.observation.frames[name] = CameraFrames(frame_id, intrinsics, **planes)
        return self.observation


class _Gathering:
    """Waits until every camera has been captured."""

    def __init__(self, observation: Observation, cameras: list[Camera]) -> None:
        self.result: Future[PendingObservation] = new_future()
        self._observation = observation
        self._captures = {
            camera: camera.capture_now(camera.settings.stream_type, new_future(), hold=True)
            for camera in cameras
        }
        for future in list(self._captures.values()):
            future.add_done_callback(self._check)

    def _check(self, _: object) -> None:
        if not self.result.done() and all(future.done() for future in self._captures.values()):
            settle(self.result, self._collect)

    def _collect(self) -> PendingObservation:
        # The futures point back here, and a cycle would keep their slots.
        futures, self._captures = self._captures, {}
        captures = {
            camera.name: (camera.settings.frame_id, future.result())
            for camera, future in futures.items()
        }
        return PendingObservation(self._observation, captures)


def with_captures(observation: Observation, cameras: list[Camera]) -> Future[PendingObservation]:
    """Physics holds still until they are all taken, so they are of the observation's state."""
    return _Gathering(observation, cameras).result
