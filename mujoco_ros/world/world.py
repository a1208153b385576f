"""One compiled model with its data."""

import functools

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.errors import DivergenceError
from mujoco_ros.model.names import Names
from mujoco_ros.native import stepper
from mujoco_ros.world.actuators import joint_actuators
from mujoco_ros.world.drive import Drive
from mujoco_ros.world.model_arrays import editable_arrays

Floats = NDArray[np.float64]


class World:
    def __init__(self, model: mujoco.MjModel) -> None:
        self.model = model
        self.data = mujoco.MjData(model)
        self.names = Names(model)
        self.stepper = stepper.Stepper(model._address, self.data._address)
        self.drive = Drive(model, self.data, self.names, self.stepper)
        self.arrays = editable_arrays(model)
        self.pristine = {name: array.copy() for name, array in self.arrays.items()}
        data = self.data
        self._state = [data.qpos, data.qvel, data.act, data.mocap_pos, data.mocap_quat]
        self._state += [data.eq_active]
        self._forces = (data.qfrc_actuator, self.stepper.drive_force())

    @functools.cached_property
    def _scalar_joints(self) -> tuple[tuple[str, ...], NDArray[np.intp], NDArray[np.intp]]:
        """The named hinge and slide joints, with their addresses in qpos and in qvel."""
        joints = self.names.scalar_joints()
        ids, model = list(joints.values()), self.model
        return tuple(joints), model.jnt_qposadr[ids].astype(int), model.jnt_dofadr[ids].astype(int)

    @functools.cached_property
    def passive_joints(self) -> frozenset[str]:
        """Those of the kinematic trees without an actuator, if any tree has one."""
        model, joints = self.model, self.names.scalar_joints()
        trees = {name: model.dof_treeid[model.jnt_dofadr[joint]] for name, joint in joints.items()}
        driven = {
            trees[name] for name, joint in joints.items() if joint_actuators(model, joint).every
        }
        return frozenset(name for name in joints if driven and trees[name] not in driven)

    def joint_forces(self) -> Floats:
        """What actuators and the drive apply to each degree of freedom. Needs Stage.ACTUATION."""
        forces: Floats = np.add(*self._forces)
        return forces

    def joint_state(self) -> tuple[tuple[str, ...], Floats, Floats, Floats]:
        """Names, positions, velocities and forces of the named hinge and slide joints."""
        names, positions, dofs = self._scalar_joints
        qpos, qvel = self._state[:2]
        return names, qpos.take(positions), qvel.take(dofs), self.joint_forces().take(dofs)

    def state_fingerprint(self) -> bytes:
        """Differs when the state does. Controls and applied forces are inputs, not state."""
        return b"".join(array.tobytes() for array in self._state)

    def model_fingerprint(self) -> bytes:
        return b"".join(array.data for array in self.arrays.values())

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
