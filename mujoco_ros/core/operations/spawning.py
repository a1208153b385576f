"""Adding entities to the running world, and taking them out."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.core.rebuild import assembly_of, ids_of, rebuild
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import MujocoRosError, RequestError
from mujoco_ros.futures import new_future, settle
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.entity import read_entity
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits import entities
from mujoco_ros.sim.edits.poses import Pose, in_world
from mujoco_ros.sim.simulation import Simulation

_MAX_NAME = 255
_NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_DEFAULT_MODEL_NAME = "MuJoCo Model"


class NameTakenError(RequestError):
    pass


class BadNameError(RequestError):
    pass


class BadNamespaceError(RequestError):
    pass


class BadPoseError(RequestError):
    pass


class NoResourceError(RequestError):
    pass


@dataclass(frozen=True)
class SpawnRequest:
    source: ModelSource | None
    name: str = ""  # Empty: the name that the model gives itself.
    pose: Pose = Pose()  # noqa: RUF009
    allow_renaming: bool = False
    namespace: str = ""


def checked_pose(sim: Simulation, what: str, pose: Pose) -> Any:
    try:
        return in_world(sim, what, pose)
    except RequestError as error:
        raise BadPoseError(str(error)) from None


def _free_name(wanted: str, taken: set[str], allow_renaming: bool) -> str:
    if not wanted and allow_renaming:
        wanted = "entity"
    if not wanted.strip() or len(wanted) > _MAX_NAME or not wanted.isprintable():
        raise BadNameError(f"an entity needs a name of 1 to {_MAX_NAME} printable characters")
    if wanted in taken and not allow_renaming:
        raise NameTakenError(f"the name '{wanted}' is taken; choose another, or allow renaming")
    candidates = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(1)))
    return next(name for name in candidates if name not in taken)


def _entity(server: Server, request: SpawnRequest, pose: Any, taken: set[str]) -> Entity:
    if request.source is None:
        raise NoResourceError("neither a URI nor the text of a model is given")
    if not _NAMESPACE.fullmatch(request.namespace):
        raise BadNamespaceError(f"'{request.namespace[:200]}' is not a valid ROS namespace")
    description = read_entity(
        request.source, ModelSettings(package_paths=server.config.settings.model.package_paths)
    )
    own_name = (
        description.spec.modelname.replace(_DEFAULT_MODEL_NAME, "")
        or description.spec.worldbody.bodies[0].name
    )
    name = _free_name(request.name or own_name, taken, request.allow_renaming)
    for warning in description.warnings:
        server.log.warning("%s: %s", name, warning)
    prefix = f"{request.namespace.strip('/')}/{name}/".removeprefix("/")
    return Entity(name, prefix, description, *pose)


def _spawn(
    server: Server, requests: Sequence[SpawnRequest], each_alone: bool
) -> Future[list[str | MujocoRosError]]:
    limits.check_size("number of entities", len(requests), limits.SPAWNED_AT_ONCE)
    scene = server.editable()
    assembly, world = assembly_of(scene), scene.sim.world
    taken = {*world.names.ids("body"), *entities.entities(world)}

    def attempt(function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except MujocoRosError as error:
            if each_alone:
                return error
            raise

    poses = [attempt(checked_pose, scene.sim, "the pose", request.pose) for request in requests]

    def plan() -> tuple[Assembly, list[str | MujocoRosError]]:
        outcomes = []
        for request, pose in zip(requests, poses, strict=True):
            outcomes.append(
                pose
                if isinstance(pose, MujocoRosError)
                else attempt(_entity, server, request, pose, taken)
            )
            taken.add(getattr(outcomes[-1], "name", ""))
        added = tuple(outcome for outcome in outcomes if isinstance(outcome, Entity))
        grown = (
            dataclasses.replace(assembly, spawned=assembly.spawned + added) if added else assembly
        )
        return grown, [at.name if isinstance(at, Entity) else at for at in outcomes]

    return rebuild(server, plan)


@operation(Access.CHANGE)
def spawn(server: Server, request: SpawnRequest) -> Future[list[str | MujocoRosError]]:
    """The list holds the entity's name."""
    return _spawn(server, [request], each_alone=False)


@operation(Access.CHANGE)
def spawn_several(
    server: Server, requests: Sequence[SpawnRequest]
) -> Future[list[str | MujocoRosError]]:
    """In one model replacement. For each request, the entity's name or why it was refused."""
    results: Future[list[str | MujocoRosError]] = new_future()

    def conclude(done: Future[Any]) -> None:
        error = done.exception()  # The world as a whole has refused them.
        refused = isinstance(error, MujocoRosError)
        settle(results, lambda: [error] * len(requests) if refused else done.result())

    _spawn(server, requests, each_alone=True).add_done_callback(conclude)
    return results


@operation(Access.CHANGE)
def delete(server: Server, name: str) -> Future[None]:
    scene = server.editable()
    assembly, body = assembly_of(scene), entities.find(scene.sim.world, name)
    key = next(key for key, index in ids_of(scene)["bodies"].items() if index == body)
    return rebuild(server, lambda: (assembly.without(key), None))
