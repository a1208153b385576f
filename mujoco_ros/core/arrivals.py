"""Entities on their way into a world, whether its config, its file or a spawn brings them."""

import dataclasses
import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.config import Config
from mujoco_ros.config.entities import (
    EntityConfig,
    configured_entities,
    entity_names,
    for_a_model,
    placed,
)
from mujoco_ros.config.layers import ENTITIES, flatten
from mujoco_ros.config.settings import IDENTITY
from mujoco_ros.core.live_config import keys_naming_nothing
from mujoco_ros.core.member_namespaces import namespaces
from mujoco_ros.errors import RequestError
from mujoco_ros.model.assembly import Entity
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document, Member
from mujoco_ros.model.entity import read_entity
from mujoco_ros.model.reader import describe, open_model
from mujoco_ros.model.robot_description import UrdfReader
from mujoco_ros.model.scope import Scope
from mujoco_ros.model.shapes import open_shape
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.tagged import read_tags, with_tags
from mujoco_ros.plugin.host import PluginHost
from mujoco_ros.plugin.registry import check_plugin
from mujoco_ros.world.initial_state import InitialState
from mujoco_ros.world.world import World

_DEFAULT_MODEL_NAME = "MuJoCo Model"


class NameTakenError(RequestError):
    """The world has an entity or a body of that name."""


class BadNameError(RequestError):
    """No entity can have that name."""


@dataclass(frozen=True)
class Arrival:
    """An entity that is yet to be read.

    Its `model` is given apart from its settings for a spawn of a model alone, which `is_plain`, and
    for a member of an SDF world. `pose` is a position and a quaternion in the world, and wins over
    that of the settings. `place` says where it was asked for.
    """

    name: str  # Empty: the name that the model gives itself.
    settings: EntityConfig
    model: ModelSource | Document | None = None
    pose: tuple[Any, Any] | None = None
    place: str = ""
    is_plain: bool = False
    allow_renaming: bool = False


def _of_member(member: Member, settings: EntityConfig, place: str) -> Arrival:
    """Where its settings are silent, the world gives its base and its pose."""
    given = settings.config.settings.model.model_fields_set
    if member.is_static and "base" not in given:
        fixed = settings.config.changed(flatten({"model.base": "fixed"}))
        settings = dataclasses.replace(settings, config=fixed)
    pose = None if "pose" in given else (member.pose[:3], member.pose[3:])
    return Arrival(member.name, settings, member.document, pose, place)


def of_config(config: Config, members: Sequence[Member], is_foreign: bool) -> tuple[Arrival, ...]:
    """The entities with which a load starts. A section without a model is for the member of its
    name. If the config was written for another world, that member may be missing."""
    spaces = namespaces(members, for_a_model(config, "").config)
    may_be_missing = dict.fromkeys(entity_names(config), "") if is_foreign else {}
    sections = configured_entities(config, may_be_missing | spaces)
    places = {name: config.place(f"{ENTITIES}.{name}") for name in sections}
    arrivals = []
    for member in members:
        name = member.name
        if name in sections and not sections[name].models:
            arrivals.append(_of_member(member, sections[name], places[name]))
        else:
            settings = for_a_model(config, spaces[name])
            arrivals.append(_of_member(member, settings, f"model '{name}'"))
    for name, settings in sections.items():
        if settings.models:
            arrivals.append(Arrival(name, settings, place=places[name]))
    return tuple(arrivals)


def _free_name(wanted: str, taken: set[str], allow_renaming: bool) -> str:
    if not wanted and allow_renaming:
        wanted = "entity"
    if not wanted.strip() or len(wanted) > limits.ENTITY_NAME_LENGTH or not wanted.isprintable():
        raise BadNameError(
            f"an entity needs a name of 1 to {limits.ENTITY_NAME_LENGTH} printable characters"
        )
    if wanted in taken and not allow_renaming:
        raise NameTakenError(f"the name '{wanted}' is taken; choose another, or allow renaming")
    candidates = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(1)))
    return next(name for name in candidates if name not in taken)


def _open(arrival: Arrival, containment: Containment) -> Document:
    if isinstance(arrival.model, Document):
        return arrival.model
    if arrival.settings.own.shapes:
        return open_shape(arrival.settings.own)
    settings = arrival.settings.config.settings
    source = arrival.model or ModelSource(settings.modelfile)
    return open_model(source, settings.model, containment)


def _own_name(document: Document, config: Config, containment: Containment) -> str:
    if document.robot is not None:
        return document.robot.get("name") or "robot"
    spec = describe(document, config.settings.model, containment, ())[0].spec
    bodies = spec.worldbody.bodies
    with document.source.blamed():
        top = bodies[0].name if len(bodies) == 1 else ""
        return str(spec.modelname.replace(_DEFAULT_MODEL_NAME, "") or top)


def _checked(config: Config, model: mujoco.MjModel, description: Description) -> Config:
    """Against the entity alone, so that an error has its own names. Settings for what was left out
    of its file go too."""
    world = World(model, description.drives)
    if description.is_partial:
        config = config.without(keys_naming_nothing(config, world.names))
    config = config.without(["keyframe"])
    InitialState.resolve(world, config, {})
    for camera in config.settings.cam_config:
        world.names.find("camera", camera, config.place(f"cam_config.{camera}"))
    return config


class Arrivals:
    """Reads entities for one load. `host` has their plugins, until the scene's host takes them."""

    def __init__(self, host: PluginHost, log: logging.Logger) -> None:
        self.host = host.sibling()
        self._log = log

    def read(self, arrival: Arrival, taken: set[str], containment: Containment) -> Entity:
        """Its name joins those that are `taken`."""
        plugins = self.host.sibling()
        try:
            with placed(arrival.place):
                entity = self._read(arrival, taken, plugins, containment)
            self.host.take_in(plugins)
        finally:
            plugins.close()
        taken.add(entity.name)
        for warning in entity.description.warnings:
            self._log.warning("%s: %s", entity.name, warning)
        return entity

    def read_all(
        self, arrivals: Sequence[Arrival], taken: set[str], containment: Containment
    ) -> tuple[Entity, ...]:
        """For those of the config."""
        entities = (self.read(arrival, taken, containment) for arrival in arrivals)
        return tuple(dataclasses.replace(entity, is_configured=True) for entity in entities)

    def _read(
        self, arrival: Arrival, taken: set[str], plugins: PluginHost, containment: Containment
    ) -> Entity:
        config, namespace = arrival.settings.config, arrival.settings.own.namespace
        document = _open(arrival, containment)
        wanted = arrival.name or _own_name(document, config, containment)
        name = _free_name(wanted, taken, arrival.allow_renaming)
        tags = read_tags(document, config, check_plugin)
        config = with_tags(config, tags, document)
        urdfs = UrdfReader(document, config.settings.model, containment)
        plugins.create(config.plugins, Scope(name, namespace), urdfs)
        settings = config.settings
        model, description = read_entity(
            document,
            settings.model,
            containment,
            is_plain=arrival.is_plain,
            keyframe=settings.keyframe,
            wheels=plugins.wheels(),
            moves_base=plugins.moves_base(),
            edit=plugins.spec_editor(),
        )
        description.note_tags(tags)
        description.note_plugins(entry.type for entry in config.plugins)
        if left_out := arrival.settings.left_out:
            description.warnings.append(
                f"left out: settings for a whole scene ({', '.join(left_out)});"
                " give them at the top of the scene's config"
            )
        plugins.tolerate(missing_names=description.is_partial, any_error=arrival.is_plain)
        has_pose = "pose" in settings.model.model_fields_set
        pose = settings.model.pose if has_pose else description.own_pose or IDENTITY
        position, quaternion = arrival.pose or (pose[:3], pose[3:])
        return Entity(
            name=name,
            prefix=f"{namespace}/{name}/" if namespace and arrival.is_plain else f"{name}/",
            source=document.source,
            description=description,
            position=np.array(position, float),
            quaternion=quaternion,
            namespace=namespace,
            config=_checked(config, model, description),
            is_plain=arrival.is_plain,
        )
