"""Spawning, deleting, finding and moving entities; named poses."""

import logging
from functools import partial
from typing import Any

from geometry_msgs.msg import Vector3
from simulation_interfaces import msg, srv

from mujoco_ros import messages
from mujoco_ros.core.operations import entities, spawning
from mujoco_ros.errors import MujocoRosError, RequestError
from mujoco_ros.model.failures import MissingFileError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.services.service import Service
from mujoco_ros.ros.services.standard import results
from mujoco_ros.sim.edits.entities import EntityState
from mujoco_ros.sim.edits.poses import Pose
from mujoco_ros.world.world import Floats

standard = partial(Service, respond=results.respond)


def to_source(holder: Any, field: str) -> ModelSource | None:
    """Release 2 has the URI and the text in a Resource named `field`; release 1 has them bare."""
    resource = getattr(holder, field, holder)
    try:
        if resource.uri:
            return ModelSource.of_path(resource.uri)
    except MujocoRosError as error:
        raise MissingFileError(str(error)) from None
    return ModelSource.of_text(resource.resource_string) if resource.resource_string else None


def to_spawn_request(request: Any) -> spawning.SpawnRequest:
    pose = Pose.from_message(request.initial_pose.pose, request.initial_pose.header.frame_id)
    source = to_source(request, "entity_resource")
    return spawning.SpawnRequest(
        source, request.name, pose, request.allow_renaming, request.entity_namespace
    )


def _spawn_results(outcomes: list[str | MujocoRosError], response: Any) -> None:
    for outcome in outcomes:
        response.results.append(own := msg.SpawnResult())
        if isinstance(outcome, str):
            own.entity_name, own.result.result = outcome, msg.Result.RESULT_OK
        else:
            results.set_failure(own, outcome, logging.getLogger("mujoco_ros"))
    if failed := sum(not isinstance(outcome, str) for outcome in outcomes):
        raise results.SomeSpawnsError(f"{failed} of {len(outcomes)} entities were not spawned")


def without_tags(tags: Any) -> tuple[()]:
    if tags.tags:
        raise entities.UnsupportedError("tags are not supported")
    return ()


def _filter(request: Any) -> tuple[entities.Filter]:
    filters = request.filters
    without_tags(filters.tags)
    kind, points = filters.bounds.type, [messages.xyz(point) for point in filters.bounds.points]
    categories = [category.category for category in filters.categories]
    wanted = partial(entities.Filter, filters.filter, categories)
    if kind == msg.Bounds.TYPE_EMPTY:
        return (wanted(),)
    if kind not in (msg.Bounds.TYPE_BOX, msg.Bounds.TYPE_SPHERE):
        raise entities.UnsupportedError("bounds must be a box or a sphere")
    if len(points) != 2:
        raise RequestError(f"bounds need 2 points, not {len(points)}")
    return (wanted(points) if kind == msg.Bounds.TYPE_BOX else wanted(points[:1], points[1][0]),)


def _state(entity: EntityState) -> Any:
    state, body = msg.EntityState(), entity.body
    messages.set_header(state.header, body.time_ns, "world")
    messages.set_pose(state.pose, *body.pose[:2])
    messages.set_xyz(state.twist.linear, body.linear_velocity)
    messages.set_xyz(state.twist.angular, body.angular_velocity)
    messages.set_xyz(state.acceleration.linear, entity.acceleration[:3])
    messages.set_xyz(state.acceleration.angular, entity.acceleration[3:])
    return state


def _states(states: dict[str, EntityState], response: Any) -> None:
    response.entities, response.states = list(states), list(map(_state, states.values()))


def to_state_change(request: Any) -> tuple[str, Pose | None, tuple[float, ...] | None, bool]:
    """Release 2 says which parts to set."""
    state, frame = request.state, request.state.header.frame_id
    pose = Pose.from_message(state.pose, frame) if getattr(request, "set_pose", True) else None
    twist = convert.to_twist(state.twist, frame) if getattr(request, "set_twist", True) else None
    linear, angular = state.acceleration.linear, state.acceleration.angular
    accelerates = any((*messages.xyz(linear), *messages.xyz(angular)))
    return request.entity, pose, twist, accelerates and getattr(request, "set_acceleration", True)


def _box(corners: tuple[Floats, Floats], response: Any) -> None:
    response.bounds = msg.Bounds(type=msg.Bounds.TYPE_BOX, points=[Vector3(), Vector3()])
    upper_first = reversed(corners)
    for point, corner in zip(response.bounds.points, upper_first, strict=True):
        messages.set_xyz(point, corner)


def _named_poses(poses: dict[str, Pose], response: Any) -> None:
    for name, pose in poses.items():
        response.poses.append(msg.NamedPose(name=name))
        messages.set_pose(response.poses[-1].pose, *pose[:2])


def _entity(request: Any) -> tuple[str]:
    return (request.entity,)


def services() -> list[Service]:
    offered = [
        standard(
            "spawn_entity",
            srv.SpawnEntity,
            spawning.spawn,
            lambda request: (to_spawn_request(request),),
            lambda names, response: setattr(response, "entity_name", names[0]),
        ),
        standard("delete_entity", srv.DeleteEntity, spawning.delete, _entity),
        standard(
            "get_entities",
            srv.GetEntities,
            entities.get_entities,
            _filter,
            lambda names, response: setattr(response, "entities", names),
        ),
        standard(
            "get_entities_states",
            srv.GetEntitiesStates,
            entities.get_entities_states,
            _filter,
            _states,
        ),
        standard(
            "get_entity_state",
            srv.GetEntityState,
            entities.get_entity_state,
            _entity,
            lambda state, response: setattr(response, "state", _state(state)),
        ),
        standard(
            "set_entity_state", srv.SetEntityState, entities.set_entity_state, to_state_change
        ),
        standard(
            "get_entity_bounds", srv.GetEntityBounds, entities.get_entity_bounds, _entity, _box
        ),
        standard(
            "get_entity_info",
            srv.GetEntityInfo,
            entities.get_entity_category,
            _entity,
            lambda category, response: setattr(response.info.category, "category", int(category)),
        ),
        standard("set_entity_info", srv.SetEntityInfo, entities.set_entity_info),
        standard(
            "get_named_poses",
            srv.GetNamedPoses,
            entities.get_named_poses,
            lambda request: without_tags(request.tags),
            _named_poses,
        ),
        standard(
            "get_named_pose_bounds",
            srv.GetNamedPoseBounds,
            entities.get_named_pose_bounds,
            lambda request: (request.name,),
            _box,
        ),
    ]
    if hasattr(srv, "SpawnEntities"):
        offered.append(
            standard(
                "spawn_entities",
                srv.SpawnEntities,
                spawning.spawn_several,
                lambda request: (list(map(to_spawn_request, request.spawn_requests)),),
                _spawn_results,
            )
        )
    return offered
