"""What the core needs of the ROS layer, described without ROS."""

from typing import Protocol

from mujoco_ros.cameras.camera_set import CameraSet, SettingsByCamera
from mujoco_ros.config.config import Config
from mujoco_ros.plugin.endpoints import Endpoints
from mujoco_ros.sim.simulation import Simulation


class SceneTopics(Protocol):
    """The topics and frames of one load. They are silent until `activate`."""

    def endpoints(self, plugin: str) -> Endpoints: ...

    def check_cameras(self, rig: CameraSet, settings: SettingsByCamera) -> None:
        """Raises if these cameras could not be served."""

    def serve(self, sim: Simulation, rig: CameraSet, config: Config) -> None:
        """Sets up, or brings up to date, what follows from the model and its cameras."""

    def activate(self) -> None:
        """Called again after each change, to send what is latched and drop what is unused."""

    def close(self) -> None: ...


class RosSide(Protocol):
    def new_scene(self) -> SceneTopics: ...

    def close(self) -> None: ...
