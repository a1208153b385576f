"""A model's file, opened: enough to know its tags, before the settings that follow from those."""

from collections.abc import Callable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.source import ModelSource


@dataclass(frozen=True)
class Member:
    """A model in an SDF world that has sensors or plugins, and so becomes an entity of its own."""

    name: str
    pose: tuple[float, ...]  # In the world: x y z qw qx qy qz.
    document: "Document"
    is_static: bool


@dataclass(frozen=True)
class Document:
    """`describe` reads the rest, without load options. A compiled MJB file has none.

    `robot` is a URDF after xacro, or an SDF model in the form of one, with its sensors and plugins
    in <gazebo> blocks. A world's description leaves out its `members`.
    """

    source: ModelSource
    describe: Callable[[ModelSettings, Containment], Description] | None
    robot: Element | None = None
    members: tuple[Member, ...] = ()
