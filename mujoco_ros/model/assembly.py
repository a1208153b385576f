"""A loaded model, less the entities that were deleted, plus those that were spawned.

The model is put together from its parts each time, so a deleted entity leaves nothing behind.
"""

import dataclasses
import functools
from dataclasses import dataclass
from functools import partial
from typing import Any

import mujoco

from mujoco_ros.config import layers
from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import Layer
from mujoco_ros.model.description import Description
from mujoco_ros.model.placement import share_options
from mujoco_ros.model.scope import Belongings, Scope
from mujoco_ros.model.source import ModelSource

# For each kind of element: its id in a compiled model, by a key that is the same in every assembly.
Ids = dict[str, dict[str, int]]

KINDS = (
    *("bodies", "joints", "geoms", "sites", "cameras", "lights", "actuators", "equalities"),
    *("tendons", "sensors", "pairs", "materials", "textures", "hfields"),
    *("meshes", "numerics", "flexes"),
)
_TAG = "\x01"  # Stands in the temporary name of an element that has none.
# The kinds of element that have names for plugins, and their lists in a spec.
_NAMED = {
    "body": "bodies",
    "joint": "joints",
    "geom": "geoms",
    "site": "sites",
    "camera": "cameras",
    "actuator": "actuators",
    "sensor": "sensors",
    "equality": "equalities",
    "tendon": "tendons",
}
_BY_NAME = ("initial_joint_positions.joint_map", "initial_joint_velocities.joint_map", "cam_config")


@dataclass(frozen=True, eq=False)
class Entity:
    """A model within another. Its one top-level body gets `name`, and all else in it `prefix`.

    `config` has its settings under its own names. One that `is_plain` was spawned as a model alone.
    """

    name: str
    prefix: str
    source: ModelSource
    description: Description
    position: Any
    quaternion: Any
    namespace: str = ""
    config: Config = dataclasses.field(default_factory=partial(Config.of, {}))
    is_plain: bool = True
    is_configured: bool = False  # It came with the load, and a reset keeps it.

    def settings_by_whole_names(self) -> Layer:
        """Those that are the scene's to carry out: its initial state, and its cameras'."""
        return {
            f"{section}.{self.prefix}{key}": entry
            for section in _BY_NAME
            for key, entry in layers.below(self.config.layer, section).items()
        }

    @functools.cached_property
    def belongings(self) -> Belongings:
        spec, names = self.description.spec, {}
        for kind, elements in _NAMED.items():
            own = (element.name for element in getattr(spec, elements))
            names[kind] = {name: self.prefix + name for name in own if name}
        names["body"] |= {"world": "world", spec.worldbody.bodies[0].name or self.name: self.name}
        # A model that is spawned alone leaves its own cameras and sensors under their whole names.
        cameras = self.config.settings.cam_config if self.is_plain else names["camera"]
        served = {("camera", self.prefix + name) for name in cameras}
        has_sensors_plugin = any(plugin.type == "sensors" for plugin in self.config.plugins)
        if has_sensors_plugin and self.prefix == f"{self.name}/":
            served |= {("sensor", name) for name in names["sensor"].values()}
        return Belongings(Scope(self.name, self.namespace), names, frozenset(served))

    def add_notes_to(self, whole: Description) -> None:
        """What was learned while reading it, under the names of the whole."""
        own = self.description
        whole.entities[self.name] = self.belongings
        whole.rest_positions |= {self.prefix + name: q for name, q in own.rest_positions.items()}
        whole.drives |= {self.prefix + name: drive for name, drive in own.drives.items()}
        whole.roles |= {self.prefix + name: role for name, role in own.roles.items()}
        whole.warnings += [f"{self.name}: {warning}" for warning in own.warnings]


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

    def settings_of_entities(self) -> Layer:
        """Under the names of the whole."""
        own = (entity.settings_by_whole_names() for entity in self.spawned)
        return {key: entry for layer in own for key, entry in layer.items()}

    def compose(self) -> tuple[Description, dict[str, dict[str, Any]]]:
        """The whole before it is compiled, and its elements by kind and key."""
        base, spec = self.base, _tagged(self.base.spec)
        spec.compiler.fusestatic = False
        description = Description(
            spec,
            list(base.warnings),
            dict(base.rest_positions),
            drives=dict(base.drives),
            roles=dict(base.roles),
            tags=base.tags,
        )
        description.settle_masses()
        if self.deleted:
            _delete(spec, self.deleted)
        spec.copy_during_attach = True
        for entity in self.spawned:
            part = _tagged(entity.description.spec)
            share_options(spec.option, part.option)
            top = part.worldbody.bodies[0]
            frame = spec.worldbody.add_frame(pos=entity.position, quat=entity.quaternion)
            _rename(spec, frame.attach_body(top, entity.prefix, ""), entity.name)
            spec.assets.update(entity.description.spec.assets)
            entity.add_notes_to(description)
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
        return description, keyed

    def build(self) -> tuple[mujoco.MjModel, Description, Ids]:
        description, keyed = self.compose()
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
