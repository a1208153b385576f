"""A robot's URDF as text, for plugins that hand it on."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.document import Document
from mujoco_ros.model.reader import open_model
from mujoco_ros.model.source import ModelSource

_SUFFIXES = (".urdf", ".urdf.xacro")


@dataclass(frozen=True)
class UrdfReader:
    """For the model that is being loaded. Xacro gets the arguments of its `settings`."""

    document: Document
    settings: ModelSettings
    containment: Containment

    def read(self, path: Path | None, beside: bool) -> str | None:
        robot = self.document.robot
        if file := path or (beside and robot is None and self._beside()):
            robot = open_model(ModelSource(file), self.settings, self.containment).robot
            if robot is None:
                raise ModelError(f"{file}: it is not a URDF; its root element must be <robot>")
        return None if robot is None else ElementTree.tostring(robot, encoding="unicode")

    def _beside(self) -> Path | None:
        model = self.document.source.path
        files = (model.with_name(model.stem + suffix) for suffix in _SUFFIXES) if model else ()
        return next((file for file in files if file.is_file()), None)
