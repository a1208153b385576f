"""A loaded model, less the entities that were deleted, plus those that were spawned.

The model is put together from its parts each time, so a deleted entity leaves nothing behind.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import mujoco

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model import placement
from mujoco_ros.model.description import Description
from mujoco_ros.model.load_options import share_options
from mujoco_ros.model.reader import read_description
from mujoco_ros.model.source import ModelSource

# For each kind of element: its id in a compiled model, by a key that is the same in every assembly.
Ids = dict[str, dict[str, int]]

KINDS = (
    *("bodies", "joints", "geoms", "sites", "cameras", "lights", "actuators", "equalities"),
    *("tendons", "sensors", "pairs", "materials", "textures", "hfields"),
)
_TAG = "\x01"  # Stands in the temporary name of an element that has none.
_PLANE = mujoco.mjtGeom.mjGEOM_PLANE


@dataclass(frozen=True)
class Entity:
    """`description` has one top-level body. It gets `name`, and all else in it gets `prefix`."""

    name: str
    prefix: str
    description: Description
    position: Any
    quaternion: Any


def _gather(description: Description) -> None:
    """Puts the world body's contents, but for planes and lights, into one top-level body."""
    whole = mujoco.MjSpec()
    spec, whole.modelname, whole.copy_during_attach = (
        description.spec,
        description.spec.modelname,
        True,
    )
    for element in [
        *spec.worldbody.lights,
        *(at for at in spec.worldbody.geoms if at.type == _PLANE),
    ]:
        spec.delete(element)
    share_options(whole.option, spec.option)
    whole.attach(spec, prefix="", frame=whole.worldbody.add_body().add_frame())
    description.spec = whole


def read_entity(source: ModelSource, settings: ModelSettings) -> Description:
    """A URDF floats, unless its root link is `world`. MJCF stays as it is written."""
    description = read_description(source, settings)
    world = description.spec.worldbody
    if not world.bodies and all(geom.type == _PLANE for geom in world.geoms):
        raise ModelError(f"{source}: it has no body or geom to spawn")
    with source.blamed():
        for key in description.spec.keys:
            description.spec.delete(key)
        if len(world.bodies) != 1:
            if any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in description.spec.joints):
                raise ModelError(
                    f"{source}: an entity is one top-level body; spawn free bodies one by one"
                )
            _gather(description)
        if description.is_urdf and not description.anchored:
            placement.set_base(description, floating=True)
        description.compile()
    return description


def _tagged(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    copy = spec.copy()
    for kind in KINDS:
        for number, element in enumerate(getattr(copy, kind)):
            element.name = element.name or f"{_TAG}{number}"
    return copy


@dataclass(frozen=True)
class Assembly:
    base: Description
    deleted: frozenset[str] = frozenset()  # Keys of top-level bodies.
    spawned: tuple[Entity, ...] = ()

    def base_ids(self) -> Ids:
        """Those of the model that the base alone was compiled into."""
        spec = self.base.spec
        return {
            kind: {at.name or f"{_TAG}{n}": at.id for n, at in enumerate(getattr(spec, kind))}
            for kind in KINDS
        }

    def without(self, key: str) -> "Assembly":
        kept = tuple(entity for entity in self.spawned if entity.name != key)
        deleted = self.deleted | {key} if len(kept) == len(self.spawned) else self.deleted
        return dataclasses.replace(self, deleted=deleted, spawned=kept)

    def build(self) -> tuple[mujoco.MjModel, Description, Ids]:
        spec, rest = _tagged(self.base.spec), dict(self.base.rest_positions)
        spec.compiler.fusestatic = False
        for key in sorted(self.deleted):
            spec.delete(spec.body(key))
        spec.copy_during_attach = True
        for entity in self.spawned:
            part = _tagged(entity.description.spec)
            share_options(spec.option, part.option)
            top = part.worldbody.bodies[0]
            frame = spec.worldbody.add_frame(pos=entity.position, quat=entity.quaternion)
            _rename(spec, frame.attach_body(top, entity.prefix, ""), entity.name)
            rest |= {
                entity.prefix + name: at for name, at in entity.description.rest_positions.items()
            }
        keyed = {kind: {element.name: element for element in getattr(spec, kind)} for kind in KINDS}
        for elements in keyed.values():
            for key, element in elements.items():
                if _TAG in key:
                    element.name = ""
        description = Description(spec, rest_positions=rest)
        model = description.compile()
        ids = {
            kind: {key: element.id for key, element in elements.items()}
            for kind, elements in keyed.items()
        }
        return model, description, ids


def _rename(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> None:
    """With all that refers to it."""
    old, body.name = body.name, name
    is_body = (mujoco.mjtObj.mjOBJ_BODY, mujoco.mjtObj.mjOBJ_XBODY)
    on_bodies = (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD)
    references = [(at, field) for at in spec.excludes for field in ("bodyname1", "bodyname2")]
    references += [(at, "targetbody") for at in (*spec.cameras, *spec.lights)]
    references += [
        (at, "target") for at in spec.actuators if at.trntype == mujoco.mjtTrn.mjTRN_BODY
    ]
    references += [
        (at, f"{end}name")
        for at in spec.sensors
        for end in ("obj", "ref")
        if getattr(at, f"{end}type") in is_body
    ]
    joined = (
        at
        for at in spec.equalities
        if at.type in on_bodies and at.objtype != mujoco.mjtObj.mjOBJ_SITE
    )
    references += [(at, field) for at in joined for field in ("name1", "name2")]
    for element, field in references:
        if getattr(element, field) == old:
            setattr(element, field, name)
    for flex in spec.flexes:
        flex.vertbody = [name if at == old else at for at in flex.vertbody]
        flex.nodebody = [name if at == old else at for at in flex.nodebody]
