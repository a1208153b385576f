"""TF frames for the parts of a model that are fixed to a body."""

from typing import NamedTuple

import mujoco

from mujoco_ros import Names, Transform

_OBJ = mujoco.mjtObj
# The kind, the prefix of its arrays in the model, and what keeps its name apart from a body's.
_PARTS = {
    int(_OBJ.mjOBJ_SITE): ("site", "site", ""),
    int(_OBJ.mjOBJ_GEOM): ("geom", "geom", "_geom"),
    int(_OBJ.mjOBJ_CAMERA): ("camera", "cam", "_camera"),
}


class TfFrame(NamedTuple):
    """A TF frame that readings are given in."""

    name: str
    transform: Transform | None = None  # From its body, unless it is a body.

    def renamed(self, name: str) -> "TfFrame":
        """The same place under that name, if one is given."""
        if name in ("", self.name):
            return self
        transform = self.transform or Transform(self.name, "", (0, 0, 0), (1, 0, 0, 0))
        if name == transform.parent:
            return TfFrame(name)
        return TfFrame(name, transform._replace(child=name))


WORLD = TfFrame("world")


def frame_of(model: mujoco.MjModel, names: Names, kind: int, index: int) -> TfFrame:
    """`kind` is an mjtObj. MuJoCo's `body` is the inertial frame, and `xbody` the body's own."""
    kind = int(kind)
    if index < 0:
        return WORLD
    if kind in _PARTS:
        part, prefix, suffix = _PARTS[kind]
        name = names.label(part, index) + suffix
        if name in names.ids("body"):
            name += "_site"
        fields = ("bodyid", "pos", "quat")
        body, *pose = (getattr(model, f"{prefix}_{field}")[index] for field in fields)
        return TfFrame(name, Transform(names.label("body", body), name, *pose))
    body_name = names.label("body", index)
    if kind == int(_OBJ.mjOBJ_BODY) and index > 0:
        name = f"{body_name}_inertial"
        return TfFrame(
            name, Transform(body_name, name, model.body_ipos[index], model.body_iquat[index])
        )
    return TfFrame(body_name)
