"""Adding entities to the running world, and taking them out."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.core.rebuild import Reassembly, assembly_of, ids_of
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import MujocoRosError, RequestError
from mujoco_ros.futures import fulfil, new_future, settle
from mujoco_ros.model import start_pose
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.entity import read_entity
from mujoco_ros.model.ground import GroundSearch
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits import entities
from mujoco_ros.sim.edits.poses import Pose, in_world
from mujoco_ros.sim.simulation import Simulation

_NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_DEFAULT_MODEL_NAME = "MuJoCo Model"


class NameTakenError(RequestError):
    """The world has an entity or a body of that name."""


class BadNameError(RequestError):
    """No entity can have that name."""


class BadNamespaceError(RequestError):
    """It is not a ROS namespace."""


class BadPoseError(RequestError):
    """The pose is not finite, or is in a frame that the world lacks."""


class NoResourceError(RequestError):
    """The request names no model."""


@dataclass(frozen=True)
class SpawnRequest:
    """One entity to add."""

    source: ModelSource | None
    name: str = ""  # Empty: the name that the model gives itself.
    pose: Pose = Pose()  # noqa: RUF009
    allow_renaming: bool = False
    namespace: str = ""


Outcomes = list[str | MujocoRosError]


def checked_pose(sim: Simulation, what: str, pose: Pose) -> Any:
    try:
        return in_world(sim, what, pose)
    except RequestError as error:
        raise BadPoseError(str(error)) from None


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


def _lifted_out_of_the_ground(assembly: Assembly, added: tuple[Entity, ...]) -> Assembly:
    """A request cannot leave its pose out, so a robot that floats at the origin has none."""
    for entity in added:
        if np.any(entity.position) or not entity.description.drives or entity.description.anchored:
            continue
        model, data = start_pose.at_start(assembly.build()[1], {})
        lift = GroundSearch(model, data, model.body(entity.name).id).resting_lift()
        if lift is not None and lift > 0:
            lifted = dataclasses.replace(entity, position=np.array([0.0, 0.0, lift]))
            spawned = tuple(lifted if one is entity else one for one in assembly.spawned)
            assembly = dataclasses.replace(assembly, spawned=spawned)
    return assembly


class _Spawning:
    """The plan for adding some entities. With `each_alone`, a bad one does not stop the others."""

    def __init__(self, server: Server, requests: Sequence[SpawnRequest], each_alone: bool) -> None:
        limits.check_size("number of entities", len(requests), limits.SPAWNED_AT_ONCE)
        scene = server.loader.editable()
        self._requests = requests
        self._each_alone = each_alone
        self._log = server.log
        self._assembly = assembly_of(scene)
        of_world = server.config.settings.model
        self._settings = ModelSettings(package_paths=of_world.package_paths, drives=of_world.drives)
        self._taken = {*scene.sim.world.names.ids("body"), *entities.entities(scene.sim.world)}
        self._poses = [
            self._attempt(checked_pose, scene.sim, "the pose", request.pose) for request in requests
        ]

    def _attempt(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except MujocoRosError as error:
            if self._each_alone:
                return error.with_traceback(None)
            raise

    def _read(self, request: SpawnRequest, pose: Any, containment: Containment) -> Entity:
        if isinstance(pose, MujocoRosError):
            raise pose
        if request.source is None:
            raise NoResourceError("neither a URI nor the text of a model is given")
        if not _NAMESPACE.fullmatch(request.namespace):
            raise BadNamespaceError(f"'{request.namespace[:200]}' is not a valid ROS namespace")
        description = read_entity(request.source, self._settings, containment)
        spec = description.spec
        own_name = spec.modelname.replace(_DEFAULT_MODEL_NAME, "") or spec.worldbody.bodies[0].name
        name = _free_name(request.name or own_name, self._taken, request.allow_renaming)
        self._taken.add(name)
        for warning in description.warnings:
            self._log.warning("%s: %s", name, warning)
        prefix = f"{request.namespace.strip('/')}/{name}/".removeprefix("/")
        return Entity(name, prefix, request.source, description, *pose)

    def plan(self, containment: Containment) -> tuple[Assembly, Outcomes]:
        outcomes = []
        for request, pose in zip(self._requests, self._poses, strict=True):
            containment.check()
            outcomes.append(self._attempt(self._read, request, pose, containment))
        assembly = self._assembly
        if added := tuple(outcome for outcome in outcomes if isinstance(outcome, Entity)):
            assembly = dataclasses.replace(assembly, spawned=assembly.spawned + added)
            assembly = _lifted_out_of_the_ground(assembly, added)
        names = [outcome.name if isinstance(outcome, Entity) else outcome for outcome in outcomes]
        return assembly, names


@operation(Access.CHANGE)
def spawn(server: Server, request: SpawnRequest) -> Future[Outcomes]:
    """The list holds the entity's name."""
    return server.start_load(Reassembly(server, _Spawning(server, [request], False).plan))


def _conclude(results: Future[Outcomes], count: int, load: Future[Outcomes]) -> None:
    if isinstance(error := load.exception(), MujocoRosError):  # The world has refused them all.
        fulfil(results, [error] * count)
    else:
        settle(results, load.result)


@operation(Access.CHANGE)
def spawn_several(server: Server, requests: Sequence[SpawnRequest]) -> Future[Outcomes]:
    """In one model replacement. For each request, the entity's name or why it was refused."""
    results: Future[Outcomes] = new_future()
    load = server.start_load(Reassembly(server, _Spawning(server, requests, True).plan))
    load.add_done_callback(partial(_conclude, results, len(requests)))
    return results


@operation(Access.CHANGE)
def delete(server: Server, name: str) -> Future[None]:
    scene = server.loader.editable()
    assembly, body = assembly_of(scene), entities.find(scene.sim.world, name)
    key = next(key for key, index in ids_of(scene)["bodies"].items() if index == body)
    return server.start_load(Reassembly(server, lambda _: (assembly.without(key), None)))
