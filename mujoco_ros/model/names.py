"""Names to ids, with the valid names in the error."""

import functools

import mujoco

from mujoco_ros.errors import UnknownNameError, nearest

_OBJ = mujoco.mjtObj
_KINDS = {
    "body": (_OBJ.mjOBJ_BODY, "name_bodyadr"),
    "joint": (_OBJ.mjOBJ_JOINT, "name_jntadr"),
    "geom": (_OBJ.mjOBJ_GEOM, "name_geomadr"),
    "site": (_OBJ.mjOBJ_SITE, "name_siteadr"),
    "camera": (_OBJ.mjOBJ_CAMERA, "name_camadr"),
    "light": (_OBJ.mjOBJ_LIGHT, "name_lightadr"),
    "actuator": (_OBJ.mjOBJ_ACTUATOR, "name_actuatoradr"),
    "sensor": (_OBJ.mjOBJ_SENSOR, "name_sensoradr"),
    "equality": (_OBJ.mjOBJ_EQUALITY, "name_eqadr"),
    "tendon": (_OBJ.mjOBJ_TENDON, "name_tendonadr"),
    "keyframe": (_OBJ.mjOBJ_KEY, "name_keyadr"),
}
JOINT_POSITIONS = (7, 4, 1, 1)  # By mjtJoint: free, ball, slide, hinge.
JOINT_VELOCITIES = (6, 3, 1, 1)


class Names:
    """The names of one compiled model. A kind is `body`, `joint`, `geom`, `site`, `camera`,
    `light`, `actuator`, `sensor`, `equality`, `tendon` or `keyframe`."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._ids: dict[str, dict[str, int]] = {}

    def name(self, kind: str, index: int) -> str:
        """Empty if it has none."""
        return mujoco.mj_id2name(self._model, _KINDS[kind][0], int(index)) or ""

    def label(self, kind: str, index: int) -> str:
        """The name, or something like `geom_7` in place of one."""
        return self.name(kind, index) or f"{kind}_{index}"

    def ids(self, kind: str) -> dict[str, int]:
        """Those that have a name, in the model's order."""
        if kind not in self._ids:
            count = len(getattr(self._model, _KINDS[kind][1]))
            self._ids[kind] = {name: i for i in range(count) if (name := self.name(kind, i))}
        return self._ids[kind]

    def find(self, kind: str, name: str, place: str = "") -> int:
        """`place` says where the name was written, if that is not the name itself."""
        ids = self.ids(kind)
        if name not in ids:
            subject = f"{place}: no such {kind}" if place else f"no such {kind}"
            shown = "" if name and place.endswith(name) else f" '{name[:200]}'"
            raise UnknownNameError(f"{subject}{shown}; the model has {nearest(name, ids)}")
        return ids[name]

    def scalar_joints(self) -> dict[str, int]:
        """The named hinge and slide joints."""
        return dict(self._scalar_joints)

    @functools.cached_property
    def _scalar_joints(self) -> dict[str, int]:
        types = self._model.jnt_type
        return {name: i for name, i in self.ids("joint").items() if JOINT_POSITIONS[types[i]] == 1}

    def find_scalar_joint(self, name: str, place: str = "") -> int:
        """As `find`, for a hinge or slide joint."""
        if (joint := self._scalar_joints.get(name)) is None:
            self.find("joint", name, place)
            where = f"{place}: " if place else ""
            raise UnknownNameError(f"{where}'{name}' is not a hinge or slide joint")
        return joint
