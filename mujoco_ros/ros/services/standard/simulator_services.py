"""Features, run state, reset, stepping and worlds."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from simulation_interfaces import action, msg, srv

from mujoco_ros.core.inputs import Input
from mujoco_ros.core.operations import entities, worlds
from mujoco_ros.core.server import Server
from mujoco_ros.errors import RequestError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.ros.endpoints.server_endpoints import ServerEndpoints
from mujoco_ros.ros.services import service, stepping
from mujoco_ros.ros.services.standard import entity_services, results
from mujoco_ros.ros.services.standard.entity_services import standard, to_source, without_tags

_WORLDS = "package://mujoco_ros/assets/worlds"
_OBJECTS = "package://mujoco_ros/assets/objects"
FEATURES = (
    *("SPAWNING", "SPAWNING_RESOURCE_STRING", "SPAWNING_ENTITIES", "SPAWNABLES", "DELETING"),
    *("NAMED_POSES", "POSE_BOUNDS", "ENTITY_BOUNDS", "ENTITY_BOUNDS_BOX", "ENTITY_CATEGORIES"),
    *("ENTITY_STATE_GETTING", "ENTITY_STATE_SETTING", "ENTITY_INFO_GETTING", "SIMULATION_RESET"),
    *("SIMULATION_RESET_TIME", "SIMULATION_RESET_STATE", "SIMULATION_RESET_SPAWNED"),
    *("SIMULATION_STATE_GETTING", "SIMULATION_STATE_SETTING", "SIMULATION_STATE_PAUSE"),
    *("STEP_SIMULATION_SINGLE", "STEP_SIMULATION_MULTIPLE", "STEP_SIMULATION_ACTION"),
    *("WORLD_LOADING", "WORLD_RESOURCE_STRING", "WORLD_UNLOADING", "WORLD_INFO_GETTING"),
    "AVAILABLE_WORLDS",
)


def _features(_: object, response: Any) -> None:
    features = response.features
    features.features = sorted(
        getattr(features, name) for name in FEATURES if hasattr(features, name)
    )
    features.spawn_formats, features.custom_info = ["mjcf", "urdf", "sdf"], "mujoco_ros"


def _scope(request: Any) -> tuple[worlds.Scope]:
    if request.scope in (request.SCOPE_DEFAULT, request.SCOPE_ALL):
        return (worlds.Scope.ALL,)
    if request.scope > worlds.Scope.ALL:
        raise entities.UnsupportedError(
            f"scope {request.scope} has bits beyond TIME, STATE and SPAWNED"
        )
    return (worlds.Scope(request.scope),)


def _world(source: ModelSource) -> Any:
    world = msg.WorldResource(name=source.path.stem if source.path else "inline")
    world.world_resource.uri = source.path.as_uri() if source.path else ""
    world.world_resource.resource_string = source.text
    return world


def _set_world(source: ModelSource, response: Any) -> None:
    response.world = _world(source)


def _world_sources(request: Any) -> tuple[Any, ...]:
    without_tags(request.filter)
    return _WORLDS, request.additional_sources, request.continue_on_error


def _worlds(listing: worlds.Listing, response: Any) -> None:
    response.result.error_message = "; ".join(listing.problems)
    if listing.problems and not (listing.tolerant and listing.files):
        raise (results.DefaultSourcesError if listing.default_failed else RequestError)(
            response.result.error_message
        )
    response.worlds = [_world(ModelSource(file)) for file in listing.files]


def to_spawnable(kind: Any, file: Path) -> Any:
    spawnable = kind(description=file.stem)
    getattr(spawnable, "entity_resource", spawnable).uri = file.as_uri()
    return spawnable


def _spawnables(listing: worlds.Listing, response: Any) -> None:
    response.result.error_message = "; ".join(listing.problems)
    response.spawnables = [to_spawnable(msg.Spawnable, file) for file in listing.files]


class _SimulateStepsGoal(stepping.SteppingGoal):
    """A goal of the action `simulate_steps`, for which the standard asks feedback at each step."""

    reports_every_step = True

    def input(self) -> Input:
        return worlds.step_simulation.input(self.goal.request.steps)

    def fill_feedback(self, steps_left: int) -> None:
        self.goal.feedback.completed_steps = self.goal.request.steps - steps_left
        self.goal.feedback.remaining_steps = steps_left

    def fill_result(self, outcome: Future[None]) -> None:
        results.respond("simulate_steps", self.goal.result, outcome.result, self.server.log)


def offer(server: Server, endpoints: ServerEndpoints) -> None:
    offered = [
        *entity_services.services(),
        standard(
            "get_simulator_features", srv.GetSimulatorFeatures, worlds.get_run_state, fill=_features
        ),
        standard(
            "get_simulation_state",
            srv.GetSimulationState,
            worlds.get_run_state,
            fill=lambda state, response: setattr(response.state, "state", int(state)),
        ),
        standard(
            "set_simulation_state",
            srv.SetSimulationState,
            worlds.set_run_state,
            lambda request: (request.state.state,),
        ),
        standard("reset_simulation", srv.ResetSimulation, worlds.reset_simulation, _scope),
        standard(
            "step_simulation",
            srv.StepSimulation,
            worlds.step_simulation,
            lambda request: (request.steps,),
        ),
        standard(
            "get_spawnables",
            srv.GetSpawnables,
            worlds.list_models,
            lambda request: (_OBJECTS, request.sources, True),
            _spawnables,
        ),
    ]
    if hasattr(srv, "LoadWorld"):
        offered += [
            standard(
                "load_world",
                srv.LoadWorld,
                worlds.load_world,
                lambda request: (to_source(request, "world_resource"),),
                _set_world,
            ),
            standard("unload_world", srv.UnloadWorld, worlds.unload_world),
            standard(
                "get_current_world", srv.GetCurrentWorld, worlds.get_current_world, fill=_set_world
            ),
            standard(
                "get_available_worlds",
                srv.GetAvailableWorlds,
                worlds.list_models,
                _world_sources,
                _worlds,
            ),
        ]
    service.offer(server, endpoints, offered)
    endpoints.action(
        action.SimulateSteps,
        "~/simulate_steps",
        worlds.step_simulation.access,
        partial(_SimulateStepsGoal, server),
    )
