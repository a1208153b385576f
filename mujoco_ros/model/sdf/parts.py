"""What a model consists of, once its includes are read and its poses are resolved."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element

from mujoco_ros.model.sdf.frames import Frames
from mujoco_ros.model.sdf.poses import Placed, Pose
from mujoco_ros.model.sdf.values import Floats


@dataclass(frozen=True)
class Look:
    """A visual's material. Without a colour, a mesh keeps its own."""

    rgba: Floats | None = None
    texture: Path | None = None
    opacity: float = 1.0


@dataclass(frozen=True)
class Shape:
    """A collision or a visual. `size` has its full lengths along x, y and z, or a mesh's scale."""

    role: Literal["collision", "visual"]
    kind: str
    pose: Pose  # In its link.
    size: Floats
    geometry: Element  # For what is particular to its kind.
    file: Path | None = None
    look: Look = Look()
    friction: float = 1.0
    density: float = 0.0  # Only if its link's inertia follows from its shapes.


@dataclass(frozen=True)
class Light:
    """A light, with its pose in its link or in the world."""

    pose: Pose
    element: Element


@dataclass(frozen=True)
class Link:
    """`inertial` is in URDF's form. Each sensor has a plain <pose> in the link."""

    name: str
    pose: Pose  # In the model.
    inertial: Element | None
    shapes: tuple[Shape, ...] = ()
    sensors: tuple[Element, ...] = ()
    lights: tuple[Light, ...] = ()
    is_static: bool = False
    has_gravity: bool = True
    self_collides: bool = False


@dataclass(frozen=True)
class Axis:
    """One degree of freedom. A limit that the file does not set is infinite."""

    direction: Floats  # In the joint's frame.
    lower: float
    upper: float
    effort: float
    velocity: float
    damping: float
    friction: float
    stiffness: float
    spring_reference: float
    leader: str = ""  # The joint that it mimics: `multiplier * that + offset`.
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Joint:
    """`parent` and `child` are links, or the world. Each sensor has a plain <pose> in the child."""

    name: str
    kind: str
    parent: str
    child: str
    pose: Pose  # In the model.
    axes: tuple[Axis, ...] = ()
    sensors: tuple[Element, ...] = ()


@dataclass
class Model:
    """With the parts of its nested models, whose names are like `arm::hand`."""

    name: str
    placed: Placed  # Where its own file puts it.
    frames: Frames
    links: list[Link] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    plugins: list[Element] = field(default_factory=list)
    controls: list[Element] = field(default_factory=list)  # Its <ros2_control> blocks.
    placement_frame: str = ""  # The frame that its pose is about, if not its own.

    @property
    def is_static(self) -> bool:
        return all(link.is_static for link in self.links)

    @property
    def has_tags(self) -> bool:
        """Whether it has sensors or plugins."""
        on_links = any(link.sensors for link in self.links)
        return on_links or bool(self.plugins) or any(joint.sensors for joint in self.joints)

    @property
    def size(self) -> int:
        """How many parts it has."""
        on_links = sum(len(link.shapes + link.sensors + link.lights) + 1 for link in self.links)
        on_joints = sum(len(joint.sensors) + 1 for joint in self.joints)
        in_plugins = sum(1 for plugin in self.plugins for _ in plugin.iter())
        return 1 + on_links + on_joints + in_plugins + len(self.controls)
