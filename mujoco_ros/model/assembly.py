"""A loaded model, less the entities that were deleted, plus those that were spawned.

The model is put together from its parts each time, so a deleted entity leaves nothing behind.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import mujoco

from mujoco_ros.model.description import Description
from mujoco_ros.model.placement import share_options
from mujoco_ros.model.source import ModelSource

# For each kind of element: its id in a compiled model, by a key that is the same in every assembly.
Ids = dict[str, dict[str, int]]

KINDS = (
    *("bodies", "joints", "geoms", "sites", "cameras", "lights", "actuators", "equalities"),
    *("tendons", "sensors", "pairs", "materials", "textures", "hfields"),
    *("meshes", "numerics", "flexes"),
)
_TAG = "\x01"  # Stands in the temporary name of an element that has none.


@dataclass(frozen=True)
class Entity:
    """A spawned model. Its one top-level body gets `name`, and all else in it gets `prefix`."""

    name: str
    prefix: str
    source: ModelSource
    description: Description
    position: Any
    quaternion: Any


def _tagged(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    copy = spec.copy()
    for kind in KINDS:
        for number, element in enumerate(getattr(copy, kind)):
            element.name = element.name or f"{_TAG}{number}"
    return copy


@dataclass(frozen=True)
class Assembly:
    """The parts of a running world, from which its model can be built again."""

    base: Description
    deleted: frozenset[str] = frozenset()  # Keys of top-level bodies.
    spawned: tuple[Entity, ...] = ()

    def base_ids(self) -> Ids:
        """Those of the model that the base alone was compiled into."""
        spec = self.base.spec
        return {
            kind: {
                element.name or f"{_TAG}{number}": element.id
                for number, element in enumerate(getattr(spec, kind))
            }
            for kind in KINDS
        }

    def without(self, key: str) -> "Assembly":
        kept = tuple(entity for entity in self.spawned if entity.name != key)
        deleted = self.deleted | {key} if len(kept) == len(self.spawned) else self.deleted
        return dataclasses.replace(self, deleted=deleted, spawned=kept)

    def build(self) -> tuple[mujoco.MjModel, Description, Ids]:
        spec, rest = _tagged(self.base.spec), dict(self.base.rest_positions)
        spec.compiler.fusestatic = False
        description = Description(spec, rest_positions=rest, drives=dict(self.base.drives))
        description.settle_masses()
        _delete(spec, self.deleted)
        spec.copy_during_attach = True
        for entity in self.spawned:
            part = _tagged(entity.description.spec)
            share_options(spec.option, part.option)
            top = part.worldbody.bodies[0]
            frame = spec.worldbody.add_frame(pos=entity.position, quat=entity.quaternion)
            _rename(spec, frame.attach_body(top, entity.prefix, ""), entity.name)
            spec.assets.update(entity.description.spec.assets)
            for name, position in entity.description.rest_positions.items():
                rest[entity.prefix + name] = position
            for name, drive in entity.description.drives.items():
                description.drives[entity.prefix + name] = drive
        keyed = {kind: {element.name: element for element in getattr(spec, kind)} for kind in KINDS}
        for elements in keyed.values():
            for key, element in elements.items():
                if _TAG in key:
                    element.name = ""
        bodies = keyed["bodies"]
        for top_key, top in bodies.items() if self.deleted else ():
            label = top_key.replace(_TAG, "body_")  # What it was called before the ids shifted.
            if top_key.startswith(_TAG) and top.parent.name == "world" and label not in bodies:
                top.name = label
        model = description.compile()
        ids = {
            kind: {key: element.id for key, element in elements.items()}
            for kind, elements in keyed.items()
        }
        return model, description, ids


def _delete(spec: mujoco.MjSpec, bodies: frozenset[str]) -> None:
    """In MuJoCo 3, `spec.body` does not find a name that was given after parsing."""
    for body in [body for body in spec.bodies if body.name in bodies]:
        spec.delete(body)
    left = {body.name for body in spec.bodies}
    for follower in (*spec.cameras, *spec.lights):
        if follower.targetbody and follower.targetbody not in left:
            follower.mode = mujoco.mjtCamLight.mjCAMLIGHT_FIXED
            follower.targetbody = "world"  # With none, MuJoCo 3 would keep the old target's id.


def _rename(spec: mujoco.MjSpec, body: mujoco.MjsBody, name: str) -> None:
    """With all that refers to it."""
    old, body.name = body.name, name
    is_body = (mujoco.mjtObj.mjOBJ_BODY, mujoco.mjtObj.mjOBJ_XBODY)
    on_bodies = (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD)
    references = [(pair, field) for pair in spec.excludes for field in ("bodyname1", "bodyname2")]
    references += [(follower, "targetbody") for follower in (*spec.cameras, *spec.lights)]
    for actuator in spec.actuators:
        if actuator.trntype == mujoco.mjtTrn.mjTRN_BODY:
            references.append((actuator, "target"))
    for sensor in spec.sensors:
        if sensor.objtype in is_body:
            references.append((sensor, "objname"))
        if sensor.reftype in is_body:
            references.append((sensor, "refname"))
    for equality in spec.equalities:
        if equality.type in on_bodies and equality.objtype != mujoco.mjtObj.mjOBJ_SITE:
            references += [(equality, "name1"), (equality, "name2")]
    for element, field in references:
        if getattr(element, field) == old:
            setattr(element, field, name)
    for group in spec.tuples:
        members = zip(group.objtype, group.objname, strict=True)
        group.objname = [
            name if member == old and kind in is_body else member for kind, member in members
        ]
    for flex in spec.flexes:
        flex.vertbody = [name if holder == old else holder for holder in flex.vertbody]
        flex.nodebody = [name if holder == old else holder for holder in flex.nodebody]
