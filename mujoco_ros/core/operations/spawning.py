"""Adding entities to the running world, and taking them out."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config.entities import (
    NAMESPACE,
    EntityConfig,
    for_a_model,
    read_section,
    section_of,
)
from mujoco_ros.config.layers import YAML_SUFFIXES, flatten
from mujoco_ros.config.settings import IDENTITY
from mujoco_ros.core.arrivals import Arrival, Arrivals
from mujoco_ros.core.rebuild import Reassembly, assembly_of, ids_of
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import MujocoRosError, RequestError
from mujoco_ros.futures import fulfil, new_future, settle
from mujoco_ros.model.assembly import Assembly, Entity
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.lifting import lifted
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits import entities
from mujoco_ros.sim.edits.poses import Pose, in_world
from mujoco_ros.sim.simulation import Simulation


class BadNamespaceError(RequestError):
    """It is not a ROS namespace."""


class BadPoseError(RequestError):
    """The pose is not finite, or is in a frame that the world lacks."""


class NoResourceError(RequestError):
    """The request names no model."""


@dataclass(frozen=True)
class SpawnRequest:
    """One entity to add. Its source is a model, or a section as in `entities`: a YAML file or a
    mapping. A section keeps its own pose unless `pose` is another than the origin."""

    source: ModelSource | Mapping[str, Any] | None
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


def _is_served(entity: Entity) -> bool:
    is_scenery = entity.is_configured and not entity.namespace
    return not is_scenery and bool(entity.config.plugins or entity.config.settings.cam_config)


class _Spawning:
    """The plan for adding some entities. With `each_alone`, a bad one does not stop the others."""

    def __init__(self, server: Server, requests: Sequence[SpawnRequest], each_alone: bool) -> None:
        limits.check_size("number of entities", len(requests), limits.SPAWNED_AT_ONCE)
        scene = server.loader.editable()
        self._requests = requests
        self._each_alone = each_alone
        self._log = server.log
        self._assembly = assembly_of(scene)
        self._config = scene.config.effective
        # The namespaces in which a robot has its plugins already.
        self._served = {one.namespace for one in self._assembly.spawned if _is_served(one)}
        self._served |= {""} if self._assembly.base.tags.became else set()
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

    def _for_a_model(self, namespace: str) -> EntityConfig:
        """Models may share a namespace, but then only the first gets plugins unasked."""
        settings = for_a_model(self._config, namespace)
        if settings.own.namespace not in self._served:
            return settings
        bare = settings.config.changed(flatten({"MujocoPlugins": [], "model.gazebo": False}))
        return dataclasses.replace(settings, config=bare)

    def _arrival(self, request: SpawnRequest, pose: Any) -> Arrival:
        source, namespace = request.source, request.namespace
        if isinstance(pose, MujocoRosError):
            raise pose
        if source is None:
            raise NoResourceError("neither a URI nor the text of a model is given")
        if not NAMESPACE.fullmatch(namespace):
            raise BadNamespaceError(f"'{namespace[:200]}' is not a valid ROS namespace")
        arrival = partial(Arrival, request.name, allow_renaming=request.allow_renaming)
        if isinstance(source, ModelSource) and source.suffix not in YAML_SUFFIXES:
            return arrival(self._for_a_model(namespace), source, pose, is_plain=True)
        given = source.path if isinstance(source, ModelSource) else source
        assert given is not None
        settings = read_section(section_of(given), self._config, namespace)
        is_origin = (*pose[0], *pose[1]) == IDENTITY
        return arrival(settings, pose=None if is_origin else pose)

    def _read(
        self, request: SpawnRequest, pose: Any, arrivals: Arrivals, containment: Containment
    ) -> Entity:
        entity = arrivals.read(self._arrival(request, pose), self._taken, containment)
        is_crowded = entity.is_plain and entity.namespace in self._served
        if is_crowded and (entity.namespace or entity.description.tags.left_out):
            self._log.warning(
                "%s: it gets no plugins, as another robot has its namespace; give it another",
                entity.name,
            )
        if _is_served(entity):
            self._served.add(entity.namespace)
        return entity

    def plan(self, arrivals: Arrivals, containment: Containment) -> tuple[Assembly, Outcomes]:
        outcomes = []
        for request, pose in zip(self._requests, self._poses, strict=True):
            containment.check()
            outcomes.append(self._attempt(self._read, request, pose, arrivals, containment))
        assembly = self._assembly
        if added := tuple(outcome for outcome in outcomes if isinstance(outcome, Entity)):
            assembly = dataclasses.replace(assembly, spawned=assembly.spawned + added)
            with ModelSource().blamed("the world cannot take that change"):
                assembly = lifted(assembly, added)
        names = [outcome.name if isinstance(outcome, Entity) else outcome for outcome in outcomes]
        return assembly, names


@operation(Access.CHANGE)
def spawn(server: Server, request: SpawnRequest) -> Future[Outcomes]:
    """The list holds the entity's name."""
    return server.start_load(Reassembly(server, _Spawning(server, [request], False).plan))


@operation(Access.CHANGE)
def spawn_together(server: Server, requests: Sequence[SpawnRequest]) -> Future[Outcomes]:
    """All or none, in one model replacement. The list holds their names."""
    return server.start_load(Reassembly(server, _Spawning(server, requests, False).plan))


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
    return server.start_load(Reassembly(server, lambda *_: (assembly.without(key), None)))
