"""The viewer's private model and data. What the user does to them is found by comparison."""

import mujoco
import numpy as np

from mujoco_ros.config.options import read_options, write_options
from mujoco_ros.model.names import Names
from mujoco_ros.sim.edits.bodies import BodyChange, is_free
from mujoco_ros.sim.edits.poses import Pose
from mujoco_ros.viewer.protocol import Input, Snapshot


class Mirror:
    """A copy of the server's world, which a viewer draws and its user may edit."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data, self._names = model, mujoco.MjData(model), Names(model)
        self._free = [body for body in range(model.nbody) if is_free(model, body)]
        self._was_pushing = False

    def show(self, snapshot: Snapshot) -> None:
        model, data = self.model, self.data
        for name, values in snapshot.edits.items():
            getattr(model, name)[...] = values
        write_options(model.opt, snapshot.options)
        for name, values in snapshot.state.items():
            setattr(data, name, values)
        data.time = max(data.time, 1e-12)  # A time of 0 then means that the viewer has reset.
        mujoco.mj_forward(model, data)
        self._options, self._poses = read_options(model.opt), self._movable_poses()

    def _movable_poses(self) -> dict[int, list[float]]:
        model, data = self.model, self.data
        poses = {
            body: data.qpos[model.jnt_qposadr[model.body_jntadr[body]] :][:7].tolist()
            for body in self._free
        }
        for body in map(int, (model.body_mocapid >= 0).nonzero()[0]):
            mocap = model.body_mocapid[body]
            poses[body] = [*data.mocap_pos[mocap].tolist(), *data.mocap_quat[mocap].tolist()]
        return poses

    def inputs(self) -> list[Input]:
        """Since the last `show`."""
        if self.data.time == 0:
            return [("reset", ())]
        found: list[Input] = []
        before, now = vars(self._options), vars(read_options(self.model.opt))
        if patch := {name: value for name, value in now.items() if value != before[name]}:
            found.append(("options", (patch,)))
        for body, pose in self._movable_poses().items():
            if not np.allclose(pose, self._poses[body], rtol=0, atol=1e-9):
                found.append(
                    (
                        "place",
                        (self._names.name("body", body), BodyChange(Pose(pose[:3], pose[3:]))),
                    )
                )
        pushed = self.data.xfrc_applied.any(axis=1).nonzero()[0]
        if len(pushed) or self._was_pushing:
            body = pushed[0] if len(pushed) else 0
            found.append(
                ("push", (self._names.label("body", body), self.data.xfrc_applied[body].tolist()))
            )
        self._was_pushing = bool(len(pushed))
        return found
