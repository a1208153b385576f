"""The run states, resets and worlds of the ROS standard simulator API."""

import enum
import itertools
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config import paths
from mujoco_ros.core.operations import models, running
from mujoco_ros.core.operations.spawning import NoResourceError
from mujoco_ros.core.rebuild import rebuild
from mujoco_ros.core.server import READY, Server, operation
from mujoco_ros.errors import ConfigError, RequestError, StateError
from mujoco_ros.futures import new_future, settle
from mujoco_ros.model.assembly import Assembly
from mujoco_ros.model.reader import XML_SUFFIXES
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits import entities
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.world import derived


class RunState(enum.IntEnum):
    """With the numbers of simulation_interfaces."""

    STOPPED, PLAYING, PAUSED, QUITTING, NO_WORLD, LOADING_WORLD = range(6)


class Scope(enum.IntFlag):
    TIME, STATE, SPAWNED = 1, 2, 4
    ALL = 7


class AlreadyThereError(StateError):
    pass


class TransitionError(StateError):
    pass


class NoWorldError(StateError):
    pass


@dataclass(frozen=True)
class Listing:
    files: list[Path]
    problems: list[str]
    default_failed: bool
    tolerant: bool  # Some sources may fail.


@operation(Access.OPEN)
def get_run_state(server: Server) -> RunState:
    if server.loading_state != READY and server.loading_world:
        return RunState.LOADING_WORLD
    if server.scene is None:
        return RunState.NO_WORLD
    if server.loop.running:
        return RunState.PLAYING
    return RunState.STOPPED if server.stopped_at == server.loop.clock.steps else RunState.PAUSED


def _stop(server: Server) -> None:
    server.loop.set_running(False)
    server.stopped_at = server.loop.clock.steps


def _put_fixed_entities_back(server: Server) -> None:
    """Moving one is an edit of the model, which our own reset would keep."""
    world = server.current().sim.world
    tops, fields = list(entities.entities(world).values()), ("body_pos", "body_quat")
    if any((world.arrays[field][tops] != world.pristine[field][tops]).any() for field in fields):
        with derived.editing(world):
            for field in fields:
                world.arrays[field][tops] = world.pristine[field][tops]


def _reset(server: Server, scope: Scope, stop: bool) -> Future[None] | None:
    scene = server.editable()

    def finish() -> None:
        if stop:
            _stop(server)
        if scope & Scope.STATE:
            _put_fixed_entities_back(server)
            seed = scene.config.settings.seed if scope == Scope.ALL else None
            running.restart_episode(server, "", seed, bool(scope & Scope.TIME))
        else:
            scene.sim.state_changed(rewind=bool(scope & Scope.TIME))

    if scene.assembly is not None and scope & Scope.SPAWNED:
        assembly = Assembly(
            scene.assembly.base, frozenset() if scope == Scope.ALL else scene.assembly.deleted
        )
        if scene.assembly.spawned or scene.assembly.deleted != assembly.deleted:
            return rebuild(server, lambda: (assembly, None), finish)
    finish()
    return None


@operation(Access.CHANGE)
def reset_simulation(server: Server, scope: Scope) -> Future[None] | None:
    return _reset(server, scope, stop=False)


@operation(Access.CHANGE)
def set_run_state(server: Server, target: int) -> Future[None] | None:
    now = get_run_state.function(server)
    if target == RunState.QUITTING:
        server.close_soon()
        return None
    if target == now:
        raise AlreadyThereError(f"the simulation is {now.name} already")
    server.editable()
    if target > RunState.PAUSED or (now, target) == (RunState.STOPPED, RunState.PAUSED):
        raise TransitionError(f"there is no transition from {now.name} to state {target}")
    if target == RunState.STOPPED:
        return _reset(server, Scope.ALL, stop=True)
    server.loop.set_running(target == RunState.PLAYING)
    return None


@operation(Access.CHANGE)
def step_simulation(server: Server, request: StepRequest) -> Future[None]:
    """Unlike our own ways to step, eval_allow_step does not open this one."""
    if server.loop.running:
        raise RequestError("stepping needs a paused simulation; pause it first")
    future: Future[None] = running.step.function(server, request)
    return future


@operation(Access.CHANGE)
def load_world(server: Server, source: ModelSource | None) -> Future[ModelSource]:
    if source is None:
        raise NoResourceError("neither a URI nor the text of a model is given")
    outcome: Future[ModelSource] = new_future()

    def loaded(done: Future[list[str]]) -> ModelSource:
        done.result()
        return source

    loading = models.begin_load(server, source, lambda: _stop(server)).future
    loading.add_done_callback(lambda done: settle(outcome, lambda: loaded(done)))
    return outcome


@operation(Access.GROUND_TRUTH)
def get_current_world(server: Server) -> ModelSource:
    if server.scene is None:
        raise NoWorldError("no world is loaded")
    return server.scene.source


@operation(Access.CHANGE)
def unload_world(server: Server) -> None:
    get_current_world.function(server)
    scene = server.editable()
    server.loop.fail_requests(StateError("stepping ended: the world was unloaded"))
    server.loop.set_running(False)
    scene.close()
    server.scene = None
    server.loop.attach(None)
    server.model_replaced.emit()
    server.settings_changed.emit()


@operation(Access.GROUND_TRUTH)
def list_models(server: Server, default: str, more: Sequence[str], tolerant: bool) -> Listing:
    """The model files that lie directly in those folders."""
    limits.check_size("number of sources", len(more), limits.SPAWNED_AT_ONCE)
    files, problems, default_failed = [], [], False
    for source in (default, *more):
        try:
            found = itertools.islice(
                paths.resolve(source, Path.cwd()).iterdir(), limits.REQUEST_ITEMS
            )
            files += sorted(path for path in found if path.suffix.lower() in XML_SUFFIXES)
        except (OSError, ConfigError) as error:
            problems.append(f"{source[:200]}: {getattr(error, 'strerror', error)}")
            default_failed = default_failed or source is default
    return Listing(files, problems, default_failed, tolerant)
