"""The parameters of connect, weld, joint and tendon constraints."""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco

from mujoco_ros.config import options
from mujoco_ros.errors import RequestError
from mujoco_ros.sim.edits.poses import Pose, finite, unit_quaternion
from mujoco_ros.world.world import World

CONNECT, WELD, JOINT, TENDON = range(4)
_TYPES = ("connect", "weld", "joint", "tendon")


@dataclass(frozen=True)
class EqualityConstraint:
    """One constraint. The fields are those of MJCF; what its type does not use is ignored."""

    name: str
    type: int  # mjtEq
    active: bool
    solimp: Sequence[float]
    solref: Sequence[float]
    element1: str = ""  # Empty keeps the element.
    element2: str = ""
    anchor: Sequence[float] = (0.0, 0.0, 0.0)
    relpose: Pose = Pose()  # noqa: RUF009
    torquescale: float = 0.0
    polycoef: Sequence[float] = ()


def _find(world: World, name: str) -> tuple[int, int, str]:
    """Its id, its type, and the kind of thing that it joins."""
    index = world.names.find("equality", name)
    kind = int(world.model.eq_type[index])
    if kind > TENDON:
        raise RequestError(f"constraint '{name}' is not one of {', '.join(_TYPES)}")
    on_sites = world.model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE)
    return index, kind, _TYPES[kind] if kind >= JOINT else "site" if on_sites else "body"


def read(world: World, name: str) -> EqualityConstraint:
    model = world.model
    index, kind, element = _find(world, name)
    data = tuple(model.eq_data[index].tolist())
    return EqualityConstraint(
        name=name,
        type=kind,
        active=bool(world.data.eq_active[index]),
        solimp=tuple(model.eq_solimp[index].tolist()),
        solref=tuple(model.eq_solref[index].tolist()),
        element1=world.names.name(element, model.eq_obj1id[index]),
        element2=world.names.name(element, model.eq_obj2id[index]),
        anchor=data[:3] if kind <= WELD else (0.0, 0.0, 0.0),
        relpose=Pose(data[3:6], data[6:10]) if kind == WELD and element == "body" else Pose(),
        torquescale=data[10] if kind == WELD else 0.0,
        polycoef=data[:5] if kind >= JOINT else (),
    )


def _write_elements(world: World, index: int, element: str, wanted: EqualityConstraint) -> None:
    model, what = world.model, f"constraint '{wanted.name}'"
    for ids, name in ((model.eq_obj1id, wanted.element1), (model.eq_obj2id, wanted.element2)):
        if name and element == "joint":
            ids[index] = world.names.find_scalar_joint(name, what)
        elif name:
            ids[index] = world.names.find(element, name, what)
    if model.eq_obj1id[index] == model.eq_obj2id[index]:
        raise RequestError(f"{what}: its two elements must differ")


def _write_one(world: World, wanted: EqualityConstraint) -> None:
    model, what = world.model, f"constraint '{wanted.name}'"
    index, kind, element = _find(world, wanted.name)
    if wanted.type != kind:
        raise RequestError(f"{what}: its type is {_TYPES[kind]} ({kind}), and cannot change")
    model.eq_solimp[index] = solimp = finite(f"{what}: solimp", wanted.solimp, 5)
    model.eq_solref[index] = solref = finite(f"{what}: solref", wanted.solref, 2)
    if not options.valid_solimp(*solimp):
        raise RequestError(f"{what}: solimp{options.SOLIMP_RULE}")
    if not options.valid_solref(*solref):
        raise RequestError(f"{what}: solref (timeconst, dampratio){options.SOLREF_RULE}")
    _write_elements(world, index, element, wanted)
    data = model.eq_data[index]
    if kind >= JOINT:
        data[:5] = finite(f"{what}: polycoef", wanted.polycoef, 5)
    elif element == "body":
        data[:3] = finite(f"{what}: anchor", wanted.anchor, 3)
    if kind == WELD:
        data[10] = finite(f"{what}: torquescale", [wanted.torquescale], 1)[0]
        if data[10] < 0:
            raise RequestError(f"{what}: torquescale must not be negative")
    if kind == WELD and element == "body":
        data[3:6] = finite(f"{what}: relpose", wanted.relpose.position, 3)
        data[6:10] = unit_quaternion(f"{what}: relpose", wanted.relpose.quaternion)
        data[11:] = 0  # Where MuJoCo has this flag, it would derive relpose from qpos0 again.


def write(world: World, constraints: Sequence[EqualityConstraint]) -> None:
    """Within a change of the world, which undoes it if it raises. `active` is state, which a reset
    puts back; the rest belongs to the model."""
    for wanted in constraints:
        _write_one(world, wanted)
        world.data.eq_active[world.names.find("equality", wanted.name)] = wanted.active
