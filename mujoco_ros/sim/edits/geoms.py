"""The type, size and friction of a geom, with the inertia that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from mujoco_ros.errors import RequestError
from mujoco_ros.sim.edits.bodies import set_mass
from mujoco_ros.sim.edits.poses import finite
from mujoco_ros.world.bounds import rotation
from mujoco_ros.world.world import Floats, World

_GEOM = mujoco.mjtGeom
_PLANE = int(_GEOM.mjGEOM_PLANE)
# The primitives, and how many sizes each has.
_SIZES = {
    int(_GEOM.mjGEOM_SPHERE): 1,
    int(_GEOM.mjGEOM_CAPSULE): 2,
    int(_GEOM.mjGEOM_CYLINDER): 2,
    int(_GEOM.mjGEOM_ELLIPSOID): 3,
    int(_GEOM.mjGEOM_BOX): 3,
}


@dataclass(frozen=True)
class GeomProperties:
    """A geom's shape and friction, and the mass of its body."""

    name: str
    type: int  # mjtGeom
    body_mass: float
    size: tuple[float, ...]
    friction: tuple[float, ...]  # Sliding, torsional, rolling.


@dataclass(frozen=True)
class GeomChange:
    """What to set of a geom; None keeps it."""

    type: int | None = None
    body_mass: float | None = None
    size: Sequence[float] | None = None
    friction: Sequence[float] | None = None

    @property
    def is_empty(self) -> bool:
        return all(part is None for part in (self.type, self.body_mass, self.size, self.friction))


def read(world: World, name: str) -> GeomProperties:
    model, geom = world.model, world.names.find("geom", name)
    mass = float(model.body_mass[model.geom_bodyid[geom]])
    size, friction = model.geom_size[geom].tolist(), model.geom_friction[geom].tolist()
    return GeomProperties(name, int(model.geom_type[geom]), mass, tuple(size), tuple(friction))


def _alone(
    model: mujoco.MjModel, geoms: Sequence[int], authored: list[mujoco.MjsGeom]
) -> mujoco.MjModel:
    """These geoms as the one body of a model, so that MuJoCo's compiler does the arithmetic."""
    spec = mujoco.MjSpec()
    body = spec.worldbody.add_body()
    for index, geom in enumerate(geoms):
        copy = body.add_geom(pos=model.geom_pos[geom], quat=model.geom_quat[geom])
        copy.type, copy.size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
        if authored:
            source = authored[index]
            copy.mass = source.mass
            copy.density = source.density
            copy.typeinertia = source.typeinertia
    return spec.compile()


def _shape(model: mujoco.MjModel, body: int) -> tuple[Floats, Floats]:
    """The centre of mass, and the inertia tensor for a unit mass, in the body's frame."""
    axes, mass = rotation(model.body_iquat[body]), max(model.body_mass[body], 1e-300)
    return model.body_ipos[body].copy(), axes * (model.body_inertia[body] / mass) @ axes.T


def _alike(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> bool:
    close = np.abs(first[1] - second[1]).max() <= 1e-5 * np.abs(second[1]).max()
    return bool(close and np.allclose(first[0], second[0], atol=1e-8))


def _take_inertia(model: mujoco.MjModel, body: int, source: mujoco.MjModel) -> None:
    centre, tensor = _shape(source, 1)
    axes = rotation(model.body_iquat[body])
    moments = np.diag(axes.T @ tensor @ axes)
    if not _alike((model.body_ipos[body], axes * moments @ axes.T), (centre, tensor)):
        model.body_ipos[body], model.body_iquat[body] = centre, source.body_iquat[1]
        moments = source.body_inertia[1] / source.body_mass[1]
    model.body_inertia[body] = moments * model.body_mass[body]


def _reshape(world: World, spec: mujoco.MjSpec | None, geom: int, kind: int, size: Floats) -> None:
    """The body keeps its mass. Its inertia follows, if it had followed from its geoms before."""
    model, body = world.model, int(world.model.geom_bodyid[geom])
    siblings = (model.geom_bodyid == body).nonzero()[0].tolist()
    authored = list(spec.geom(world.names.name("geom", geom)).parent.geoms) if spec else []
    authored = authored if len(authored) == len(siblings) else []
    follows = body != 0 and model.body_mass[body] > 0
    follows = follows and all(model.geom_type[other] in _SIZES for other in siblings)
    follows = follows and _alike(_shape(_alone(model, siblings, authored), 1), _shape(model, body))
    model.geom_type[geom], model.geom_size[geom] = kind, size
    if follows:
        _take_inertia(model, body, _alone(model, siblings, authored))


def _new_shape(
    model: mujoco.MjModel, geom: int, what: str, change: GeomChange
) -> tuple[int, Floats]:
    old = int(model.geom_type[geom])
    kind = old if change.type is None else int(change.type)
    size = model.geom_size[geom].copy()
    if change.size is not None:
        size = finite(f"{what}: size", [*change.size, 0.0, 0.0][: max(3, len(change.size))], 3)
    if kind != old and not (kind in _SIZES and old in _SIZES):
        raise RequestError(
            f"{what}: type changes among sphere, capsule, ellipsoid, cylinder and box only"
        )
    if change.size is not None and kind != _PLANE and kind not in _SIZES:
        raise RequestError(f"{what}: the size of a mesh or a height field comes from its asset")
    used = _SIZES.get(kind, 0)
    if (size < 0).any() or (size[:used] < 1e-6).any() or (kind == _PLANE and size[2] <= 0):
        raise RequestError(
            f"{what}: size must be positive where the type uses it, not {size.tolist()}"
        )
    size[used or 3 :] = 0
    return kind, size


def write(world: World, spec: mujoco.MjSpec | None, name: str, change: GeomChange) -> None:
    """Within a change of the world, which undoes it if it raises."""
    model, geom, what = world.model, world.names.find("geom", name), f"geom '{name}'"
    if change.friction is not None:
        if (friction := finite(f"{what}: friction", change.friction, 3)).min() < 0:
            raise RequestError(f"{what}: friction must not be negative")
        model.geom_friction[geom] = friction
    if change.type is not None or change.size is not None:
        kind, size = _new_shape(model, geom, what, change)
        if kind in _SIZES:
            _reshape(world, spec, geom, kind, size)
        model.geom_size[geom] = size
    if change.body_mass is not None:
        set_mass(model, int(model.geom_bodyid[geom]), change.body_mass)


def overridden_friction(world: World, geom: int) -> str:
    """Says which other geom's friction counts in place of this one's, if any does."""
    model, names = world.model, world.names
    touches = (model.geom_contype & model.geom_conaffinity[geom]) | (
        model.geom_conaffinity & model.geom_contype[geom]
    )
    welds = model.body_weldid[model.geom_bodyid]
    rivals = (touches != 0) & (welds != welds[geom])
    rivals &= model.geom_priority >= model.geom_priority[geom]
    rivals &= model.geom_friction[:, 0] > model.geom_friction[geom, 0]
    if not rivals.any():
        return ""
    rival = int(rivals.argmax())
    return (
        f"geom '{names.label('geom', geom)}' now has a friction of"
        f" {model.geom_friction[geom, 0]:g}, but against geom '{names.label('geom', rival)}' that"
        f" one's {model.geom_friction[rival, 0]:g} overrides it: a contact takes the larger of the"
        f' two. Lower that too, or give this geom priority="{model.geom_priority[rival] + 1}"'
        " in the model"
    )
