"""The things that `randomize` names, and how drawn values go into each kind of them.

What is not drawn comes from the model as it was compiled, so that episodes do not compound.
"""

import fnmatch
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.options import OPTIONS
from mujoco_ros.config.randomize import CHANNELS, ORIENTATION, POSITION, Range, Term
from mujoco_ros.errors import ConfigError, UnknownNameError, nearest
from mujoco_ros.sim.edits.bodies import is_free
from mujoco_ros.world.bounds import rotation
from mujoco_ros.world.world import Floats, World

Values = Mapping[str, float]
POSE = frozenset((*POSITION, *ORIENTATION))
_VECTOR_OPTIONS = ("gravity", "wind", "magnetic")
_SCALAR_OPTIONS = ("density", "viscosity", "impratio")


@dataclass
class Variation:
    """One thing, and the ranges of its values. `place` is that of the last entry that names it."""

    kind: str
    name: str
    index: int
    place: str = ""
    ranges: dict[str, Range] = field(default_factory=dict)

    @property
    def moves_a_body(self) -> bool:
        return "position" in self.ranges or (
            self.kind == "body" and bool(POSE & self.ranges.keys())
        )


def _candidates(world: World, kind: str) -> Mapping[str, int]:
    if kind == "option":
        return dict.fromkeys((*_VECTOR_OPTIONS, *_SCALAR_OPTIONS), 0)
    if kind == "joint":
        return world.names.scalar_joints()
    if kind == "light":  # Few have a name.
        return {world.names.label(kind, index): index for index in range(world.model.nlight)}
    return {name: index for name, index in world.names.ids(kind).items() if name != "world"}


def _matches(world: World, term: Term) -> dict[str, int]:
    valid = _candidates(world, term.kind)
    if term.pattern in valid:
        return {term.pattern: valid[term.pattern]}
    if found := {name: valid[name] for name in valid if fnmatch.fnmatchcase(name, term.pattern)}:
        return found
    what = "hinge or slide joint" if term.kind == "joint" else term.kind
    holder = "those to draw are" if term.kind == "option" else "the model has"
    raise UnknownNameError(
        f"{term.place}: no such {what} '{term.pattern[:200]}';"
        f" {holder} {nearest(term.pattern, valid)}"
    )


def _problem(model: mujoco.MjModel, variation: Variation) -> str:
    """Why these values cannot be drawn for this thing, if they cannot."""
    index, ranges = variation.index, variation.ranges
    if variation.kind == "body":
        if variation.moves_a_body and model.body_jntnum[index] and not is_free(model, index):
            return "is held by joints; draw their `position` in place of its pose"
        if "mass" in ranges and model.body_mass[index] <= 0:
            return "has no mass of its own; name one of its parts"
    if "position" in ranges and model.jnt_limited[index]:
        low, high = model.jnt_range[index]
        if ranges["position"].low < low - 1e-9 or ranges["position"].high > high + 1e-9:
            return f"moves from {low:g} to {high:g} only; keep its `position` within that"
    if "fovy" in ranges and model.cam_sensorsize[index].any():
        return "has a `sensorsize`, so its `fovy` does not count"
    if variation.name in _VECTOR_OPTIONS and variation.kind == "option" and "value" in ranges:
        return "is a vector; give any of x, y and z"
    if variation.name in _SCALAR_OPTIONS and variation.kind == "option":
        if ranges.keys() != {"value"}:
            return "is one number; give its `value`"
        if not OPTIONS[variation.name].accepts(ranges["value"].low):
            return f"must be {OPTIONS[variation.name].valid}"
    return ""


def find_variations(world: World, terms: Sequence[Term]) -> list[Variation]:
    """Where several entries give one value of one thing, the last counts."""
    found: dict[tuple[str, str], Variation] = {}
    count = 0
    for term in terms:
        for name, index in _matches(world, term).items():
            variation = found.setdefault((term.kind, name), Variation(term.kind, name, index))
            variation.place = term.place
            variation.ranges |= term.ranges
            count += len(term.ranges)
        if count > limits.RANDOMIZED_VALUES:
            raise ConfigError(f"{term.place}: more than {limits.RANDOMIZED_VALUES} values to draw")
    for variation in found.values():
        if problem := _problem(world.model, variation):
            raise ConfigError(f"{variation.place}: {variation.kind} '{variation.name}' {problem}")
    return list(found.values())


def _replaced(own: Sequence[float] | Floats, keys: Sequence[str], values: Values) -> list[float]:
    return [values.get(key, number) for key, number in zip(keys, own, strict=True)]


def _turned(quaternion: Floats, values: Values) -> Floats:
    """With some of its angles about the fixed axes x, y and z replaced."""
    if values.keys().isdisjoint(ORIENTATION):
        return quaternion
    axes = rotation(quaternion)
    level = math.hypot(axes[0, 0], axes[1, 0])
    pitch = math.atan2(-axes[2, 0], level)
    if level > 1e-9:
        roll, yaw = math.atan2(axes[2, 1], axes[2, 2]), math.atan2(axes[1, 0], axes[0, 0])
    else:  # Roll and yaw are then about one axis.
        roll, yaw = 0.0, math.atan2(-axes[0, 1], axes[1, 1])
    turned = np.empty(4)
    mujoco.mju_euler2Quat(turned, _replaced((roll, pitch, yaw), ORIENTATION, values), "XYZ")
    return turned


def _mount(world: World, prefix: str, index: int, values: Values) -> None:
    """The pose of something that is fixed to a body."""
    if POSE & values.keys():
        own_position = world.pristine[f"{prefix}_pos"][index]
        world.arrays[f"{prefix}_pos"][index] = _replaced(own_position, POSITION, values)
    if not values.keys().isdisjoint(ORIENTATION):
        own_turn = world.pristine[f"{prefix}_quat"][index]
        world.arrays[f"{prefix}_quat"][index] = _turned(own_turn, values)


def place_body(world: World, data: mujoco.MjData, body: int, values: Values) -> None:
    """`data` must hold the start as it would be without `randomize`."""
    model = world.model
    if (mocap := model.body_mocapid[body]) >= 0:
        position, quaternion = data.mocap_pos[mocap], data.mocap_quat[mocap]
    elif is_free(model, body):
        pose = data.qpos[model.jnt_qposadr[model.body_jntadr[body]] :]
        position, quaternion = pose[:3], pose[3:7]
    else:
        _mount(world, "body", body, values)
        return
    position[:] = _replaced(position, POSITION, values)
    quaternion[:] = _turned(quaternion, values)


def write_properties(world: World, variation: Variation, values: Values) -> None:
    """All but the poses of bodies and the positions of joints."""
    model, index, own = world.model, variation.index, world.pristine
    if "mass" in values:
        model.body_mass[index] = values["mass"]
        scale = values["mass"] / own["body_mass"][index]
        model.body_inertia[index] = own["body_inertia"][index] * scale
    if "friction" in values:
        model.geom_friction[index, 0] = values["friction"]
    if "red" in values:
        model.geom_rgba[index] = _replaced(own["geom_rgba"][index], CHANNELS, values)
    if "damping" in values:
        model.dof_damping[model.jnt_dofadr[index]] = values["damping"]
    if "diffuse" in values:
        model.light_diffuse[index] = values["diffuse"]
    if "ambient" in values:
        model.light_ambient[index] = values["ambient"]
    if "fovy" in values:
        model.cam_fovy[index] = values["fovy"]
    if variation.kind in ("light", "camera"):
        _mount(world, "light" if variation.kind == "light" else "cam", index, values)
    if variation.kind == "option":
        now = getattr(model.opt, variation.name)
        drawn = values["value"] if "value" in values else _replaced(now, POSITION, values)
        setattr(model.opt, variation.name, drawn)
