"""A model before it is compiled."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import mujoco

from mujoco_ros.model import library
from mujoco_ros.model.gazebo.tags import Tags
from mujoco_ros.model.joint_drive import JointDrive
from mujoco_ros.model.scope import Belongings


def check_names(model: mujoco.MjModel) -> None:
    """Raises UnicodeDecodeError now, and not at some later use. The model's own name has none."""
    model.names.partition(b"\0")[2].decode()


class Role(NamedTuple):
    """What moves one of a URDF's joints, and why."""

    kind: Literal["driven", "passive", "mimic", "actuated"]
    reason: str


class Surface(NamedTuple):
    """The triangles of a mesh file, of which the spec has only the hull."""

    name: str
    files: list[bytes]  # In MuJoCo's binary mesh format.


@dataclass
class Description:
    """A model's spec, with what was learned while reading it."""

    spec: mujoco.MjSpec
    warnings: list[str] = field(default_factory=list)
    # Where joints start unless the settings say otherwise, if that is not the model's zero.
    rest_positions: dict[str, float] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # Load options that did not apply.
    is_urdf: bool = False  # Or an SDF model, which is read as one.
    is_sdf_world: bool = False
    anchored: bool = False  # A URDF whose root link is `world`, or that is <static>.
    own_pose: tuple[float, ...] | None = None  # An SDF model's, for which any other may stand.
    # A URDF under `drives: servo`. Saved states go by its model to the last bit, looks included.
    with_servos: bool = False
    drives: dict[str, JointDrive] = field(default_factory=dict)  # By joint.
    roles: dict[str, Role] = field(default_factory=dict)
    is_partial: bool = False  # An entity for which parts of its file were left out.
    entities: dict[str, Belongings] = field(default_factory=dict)  # Those put into it, by name.
    tags: Tags = field(default_factory=Tags)
    surfaces: dict[str, Surface] = field(default_factory=dict)  # By the `file` of the hull's mesh.

    def note_tags(self, tags: Tags) -> None:
        self.tags = tags
        self.warnings += tags.warnings

    def note_plugins(self, types: Iterable[str]) -> None:
        """`ros2_control` simulates the sensors of its blocks, and says itself which it cannot."""
        if "ros2_control" in types:
            start = "left out: <ros2_control> sensors"
            self.warnings = [text for text in self.warnings if not text.startswith(start)]

    def compile(self) -> mujoco.MjModel:
        """MuJoCo's warnings join ours, but for one about saving, which is never done."""
        model = library.quietly(self.spec.compile)
        check_names(model)
        new = set(library.warnings_of(self.spec)) - set(self.warnings)
        self.warnings += sorted(text for text in new if "empty prefix" not in text)
        return model

    def settle_masses(self) -> None:
        """Writes out what `settotalmass` makes of them. It would scale all of a larger model."""
        compiler = self.spec.compiler
        if compiler.settotalmass <= 0:
            return
        model = self.compile()
        for body in self.spec.bodies[1:]:
            own = model.body(body.id)
            body.mass = own.mass[0]
            body.inertia = own.inertia
            body.ipos = own.ipos
            body.iquat = own.iquat
            body.explicitinertial = True
            body.fullinertia[0] = float("nan")
            body.ialt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        compiler.settotalmass = -1
        compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_AUTO

    def probe(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """Compiles it as it is now, and puts it into its rest pose."""
        model = self.compile()
        data = mujoco.MjData(model)
        for name, position in self.rest_positions.items():
            data.joint(name).qpos = position
        mujoco.mj_fwdPosition(model, data)
        mujoco.mj_fwdVelocity(model, data)
        return model, data
