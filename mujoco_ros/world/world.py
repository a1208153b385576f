"""One compiled model with its data."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.errors import DivergenceError
from mujoco_ros.model.joint_drive import JointDrive
from mujoco_ros.model.names import Names
from mujoco_ros.model.scope import SCENE, Belongings, EntityNames, Scope
from mujoco_ros.native import stepper
from mujoco_ros.world.drive import Drive
from mujoco_ros.world.model_arrays import editable_arrays
from mujoco_ros.world.robot import robot_joints
from mujoco_ros.world.tracker import Tracker

Floats = NDArray[np.float64]

# The fields of mjData that others write to.
STATE = frozenset(("qpos", "qvel", "act", "eq_active"))
MOCAP = frozenset(("mocap_pos", "mocap_quat"))
_INPUTS = ("ctrl", "qfrc_applied", "xfrc_applied", "userdata")


class _JointAddresses(NamedTuple):
    """Some joints, with their places in qpos and among the degrees of freedom."""

    names: tuple[str, ...]
    positions: NDArray[np.intp]
    dofs: NDArray[np.intp]


class World:
    """A compiled model, its data, the stepper and the drive for them, and what was edited.

    `arrays` are views of the model's editable properties, and `pristine` their compiled values.
    `model_edits` and `data_edits` show what has been written since it was last taken up; the
    former also has the structs `opt`, `vis` and `stat`, as bytes.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        drives: Mapping[str, JointDrive],
        evaluating: bool = False,
        entities: Mapping[str, Belongings] | None = None,
    ) -> None:
        self.model = model
        self.data = data = mujoco.MjData(model)
        self.names = Names(model)
        self.entities = entities or {}
        self._names_by_entity = {"": self.names}
        self._scopes = {part: one.scope for one in self.entities.values() for part in one.served}
        self.stepper = stepper.Stepper(model._address, data._address)
        self.drive = Drive(model, data, self.names, self.stepper, drives, within_reach=evaluating)
        self.arrays = editable_arrays(model)
        self.pristine = {name: array.copy() for name, array in self.arrays.items()}
        self.model_edits = Tracker(
            self.arrays | stepper.model_structs(model), bulky=("hfield_data", "key_")
        )
        self.data_edits = Tracker(
            {name: getattr(data, name) for name in (*STATE, *MOCAP, *_INPUTS)}
        )
        self._qpos = data.qpos
        self._qvel = data.qvel
        self._forces = (data.qfrc_actuator, self.stepper.drive_force())

    def names_in(self, scope: Scope) -> Names:
        """An entity that is not in this world has none."""
        if scope.entity not in self._names_by_entity:
            own = self.entities.get(scope.entity, Belongings(scope)).names
            self._names_by_entity[scope.entity] = EntityNames(self.names, own)
        return self._names_by_entity[scope.entity]

    def whole_name(self, scope: Scope, kind: str, name: str) -> str:
        """What something of that scope is called in the whole model."""
        if not scope.entity:
            return name
        own = self.entities[scope.entity].names[kind]
        if name not in own:
            self.names_in(scope).find(kind, name)  # It refuses, with the valid names.
        return own[name]

    def scope_of(self, kind: str, name: str) -> Scope:
        """That in which a camera or a sensor is published."""
        return self._scopes.get((kind, name), SCENE)

    def served_name(self, kind: str, name: str) -> str:
        """What a camera or a sensor is called in that scope."""
        return self.names_in(self.scope_of(kind, name)).name(kind, self.names.find(kind, name))

    @functools.cached_property
    def robot_joints(self) -> dict[str, int]:
        """The named hinge and slide joints, less those of things that nothing actuates."""
        return robot_joints(self.model, self.names.scalar_joints())

    def _addresses(self, joints: dict[str, int]) -> _JointAddresses:
        ids = list(joints.values())
        positions = self.model.jnt_qposadr[ids].astype(np.intp)
        return _JointAddresses(tuple(joints), positions, self.model.jnt_dofadr[ids].astype(np.intp))

    @functools.cached_property
    def _of_all_joints(self) -> _JointAddresses:
        return self._addresses(self.names.scalar_joints())

    @functools.cached_property
    def _of_robot_joints(self) -> _JointAddresses:
        return self._addresses(self.robot_joints)

    def joint_forces(self) -> Floats:
        """What actuators and the drive apply to each degree of freedom. Needs Stage.ACTUATION."""
        forces: Floats = np.add(*self._forces)
        return forces

    def joint_state(self, robot_only: bool) -> tuple[tuple[str, ...], Floats, Floats, Floats]:
        """Names, positions, velocities and forces of the named hinge and slide joints."""
        names, positions, dofs = self._of_robot_joints if robot_only else self._of_all_joints
        forces = self.joint_forces().take(dofs)
        return names, self._qpos.take(positions), self._qvel.take(dofs), forces

    def divergence(self, time_ns: int) -> DivergenceError:
        """What the stepper's last failure was."""
        what, qpos, dof = self.stepper.divergence()
        if qpos >= 0 or dof >= 0:
            by_qpos = int(np.searchsorted(self.model.jnt_qposadr, qpos, side="right")) - 1
            joint = by_qpos if qpos >= 0 else int(self.model.dof_jntid[dof])
            body = self.names.label("body", self.model.jnt_bodyid[joint])
            name = self.names.label("joint", joint)
            what = f"the {what} of joint '{name}' (body '{body}') is not finite, or huge"
        return DivergenceError(
            f"the simulation diverged at t = {time_ns / 1e9:.6f} s: {what}."
            " Reset it or restore a state; a smaller timestep may keep it stable"
        )
