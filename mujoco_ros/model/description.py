"""A model before it is compiled."""

import warnings
from dataclasses import dataclass, field

import mujoco


@dataclass
class Description:
    spec: mujoco.MjSpec
    warnings: list[str] = field(default_factory=list)
    # Where joints start unless the settings say otherwise, if that is not the model's zero.
    rest_positions: dict[str, float] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # Load options that did not apply.
    is_urdf: bool = False
    anchored: bool = False  # A URDF whose root link is `world`.

    def compile(self) -> mujoco.MjModel:
        """MuJoCo's warnings join ours, but for one about saving, which is never done."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            model = self.spec.compile()
        texts = {" ".join(str(at.message).split()) for at in caught if at.filename == __file__}
        self.warnings += sorted(
            at for at in texts if at not in self.warnings and "empty prefix" not in at
        )
        return model

    def settle_masses(self) -> None:
        """Writes out what `settotalmass` makes of them. It would scale all of a larger model."""
        compiler = self.spec.compiler
        if compiler.settotalmass <= 0:
            return
        model = self.compile()
        for body in self.spec.bodies[1:]:
            own = model.body(body.id)
            body.mass, body.inertia, body.ipos, body.iquat = (
                own.mass[0],
                own.inertia,
                own.ipos,
                own.iquat,
            )
            body.explicitinertial, body.fullinertia[0] = True, float("nan")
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
