"""Lifts entities that were put at the height 0 out of the ground."""

import dataclasses
from collections.abc import Collection

import mujoco
import numpy as np

from mujoco_ros.model import start_pose
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.ground import GroundSearch

_FLUSH = 1e-6  # One that reaches no further into the ground, in m, stands on it.


def _has_no_height(entity: Entity) -> bool:
    """A model that is spawned alone goes exactly where it is put, unless it is a robot with tags,
    or one with motors at the origin: a request cannot leave its pose out."""
    top = entity.description.spec.worldbody.bodies[0]
    if entity.position[2] or not any(
        joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in top.joints
    ):
        return False
    description = entity.description
    is_at_origin = bool(description.drives) and not np.any(entity.position)
    return not entity.is_plain or is_at_origin or bool(description.tags.plugins)


def lifted(assembly: Assembly, added: Collection[Entity]) -> Assembly:
    """With those of `added` that float and have no height resting on the ground."""
    low = [entity for entity in added if _has_no_height(entity)]
    if not low:
        return assembly
    initial = {
        entity.prefix + joint: values
        for entity in low
        for joint, values in entity.config.settings.initial_joint_positions.joint_map.items()
    }
    model, data = start_pose.at_start(assembly.compose()[0], initial)
    moved = {}
    for entity in low:
        lift = GroundSearch(model, data, model.body(entity.name).id).resting_lift()
        if lift is not None and lift > _FLUSH:
            position = entity.position + np.array([0.0, 0.0, lift])
            moved[entity.name] = dataclasses.replace(entity, position=position)
    spawned = tuple(moved.get(entity.name, entity) for entity in assembly.spawned)
    return dataclasses.replace(assembly, spawned=spawned)
