"""What the core needs of the ROS layer, described without ROS."""

from collections.abc import Callable, Sequence
from typing import Protocol

from mujoco_ros.cameras.camera_set import CameraSet, SettingsByCamera
from mujoco_ros.plugin.endpoints import Endpoints
from mujoco_ros.recording.format import Channel
from mujoco_ros.sim.simulation import Simulation


class SceneTopics(Protocol):
    """The topics and frames of one load. What is published on them is held until `activate`."""

    def endpoints(self, plugin: str) -> Endpoints: ...

    def check_cameras(self, cameras: CameraSet, settings: SettingsByCamera) -> None:
        """Raises if these cameras could not be served."""

    def serve(self, sim: Simulation, cameras: CameraSet, clock_rate: float) -> None:
        """Sets up, or brings up to date, what follows from the model and its cameras."""

    def hold(self) -> None:
        """Holds messages again, during a change that may yet be refused."""

    def drop_held(self) -> None: ...

    def activate(self) -> None:
        """Called again after each change, to send what is held and drop what is unused."""

    def close(self) -> None: ...


class RosSide(Protocol):
    """The node, as the server that it serves sees it."""

    def new_scene(self) -> SceneTopics: ...

    def record_topics(
        self, globs: Sequence[str], sink: Callable[[Channel, bytes], None] | None
    ) -> None:
        """From now on `sink` gets the messages of these topics, on any thread. None ends that."""

    def check_recorded_topics(self) -> None:
        """Warns of a glob that matches nothing."""

    def close(self) -> None: ...
