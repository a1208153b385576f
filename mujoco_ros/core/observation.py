"""What `step_and_observe` gives back."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from mujoco_ros.cameras import frames, geometry
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.cameras.frames import Frame
from mujoco_ros.cameras.shot import Shot
from mujoco_ros.config.settings import PLANES
from mujoco_ros.futures import new_future, settle
from mujoco_ros.world.world import Floats


@dataclass(frozen=True)
class CameraFrames:
    """One camera's images, as borrowed views. A plane that `stream_type` leaves out is None."""

    frame_id: str
    intrinsics: Floats
    rgb: Frame | None = None
    depth: Frame | None = None
    segment: Frame | None = None
    distortion: Floats = field(default_factory=partial(np.zeros, 5))  # k1, k2, p1, p2, k3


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
    """An observation whose images may not be drawn yet, by camera."""

    observation: Observation
    captures: dict[str, Shot]

    def complete(self) -> Observation:
        """Waits for the images, so it is not for the physics thread."""
        for name, shot in self.captures.items():
            planes = {
                PLANES[plane]: shot.frame(plane) for plane in frames.planes_in(shot.capture.planes)
            }
            self.observation.frames[name] = CameraFrames(
                shot.settings.frame_id,
                geometry.matrix(shot.intrinsics),
                distortion=np.array(shot.settings.distortion),
                **planes,
            )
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
        captures = {camera.name: future.result() for camera, future in futures.items()}
        return PendingObservation(self._observation, captures)


def with_captures(observation: Observation, cameras: list[Camera]) -> Future[PendingObservation]:
    """Physics holds still until they are all taken, so they are of the observation's state."""
    return _Gathering(observation, cameras).result
