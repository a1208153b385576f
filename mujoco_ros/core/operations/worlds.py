"""The run states, resets and worlds of the ROS standard simulator API."""

import enum
import itertools
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config import paths
from mujoco_ros.core.arrivals import Arrival, Arrivals
from mujoco_ros.core.operations import models, running
from mujoco_ros.core.operations.spawning import NoResourceError
from mujoco_ros.core.rebuild import Reassembly
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ConfigError, RequestError, StateError
from mujoco_ros.futures import fail, fulfil, new_future
from mujoco_ros.model.assembly import Assembly
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.lifting import lifted
from mujoco_ros.model.reader import XML_SUFFIXES
from mujoco_ros.model.source import ModelSource
from mujoco_ros.sim.edits import entities
from mujoco_ros.world.world import World


class RunState(enum.IntEnum):
    """What the simulator is doing, with the numbers of simulation_interfaces."""

    STOPPED, PLAYING, PAUSED, QUITTING, NO_WORLD, LOADING_WORLD = range(6)


class Scope(enum.IntFlag):
    """What a reset puts back."""

    TIME, STATE, SPAWNED = 1, 2, 4
    ALL = 7


class AlreadyThereError(StateError):
    """The simulator is in the state that was asked for."""


class TransitionError(StateError):
    """The standard has no way from the present state to that one."""


class NoWorldError(StateError):
    """No world is loaded."""


@dataclass(frozen=True)
class Listing:
    """The model files in some folders, and what went wrong in looking for them."""

    files: list[Path]
    problems: list[str]
    default_failed: bool
    tolerant: bool  # Some sources may fail.


@operation(Access.OPEN)
def get_run_state(server: Server) -> RunState:
    if server.loader.is_loading_whole_model:
        return RunState.LOADING_WORLD
    if server.loader.scene is None:
        return RunState.NO_WORLD
    if server.loop.running:
        return RunState.PLAYING
    return RunState.STOPPED if server.loop.is_stopped else RunState.PAUSED


def _put_fixed_entities_back(world: World) -> None:
    """Moving one is an edit of the model, which our own reset would keep."""
    if tops := list(entities.entities(world).values()):
        for field in ("body_pos", "body_quat"):
            world.arrays[field][tops] = world.pristine[field][tops]


def _reset_in_place(server: Server, scope: Scope, stop: bool) -> None:
    scene = server.loader.editable()
    if stop:
        server.loop.mark_stopped()
    with scene.editor.changing() as change:
        if scope & Scope.STATE:
            _put_fixed_entities_back(scene.sim.world)
            seed = server.config.settings.seed if scope == Scope.ALL else None
            running.restart_episode(server, "", seed, bool(scope & Scope.TIME))
        else:
            change.restamp(rewind=bool(scope & Scope.TIME))


def _as_loaded(
    now: Assembly, configured: Sequence[Arrival], arrivals: Arrivals, containment: Containment
) -> tuple[Assembly, None]:
    """Configured entities that were deleted are read again."""
    by_name = {entity.name: entity for entity in now.spawned if entity.is_configured}
    missing = [arrival for arrival in configured if arrival.name not in by_name]
    returning = arrivals.read_all(missing, set(by_name), containment)
    by_name |= {entity.name: entity for entity in returning}
    whole = Assembly(now.base, spawned=tuple(by_name[arrival.name] for arrival in configured))
    return lifted(whole, returning), None


def _reset(server: Server, scope: Scope, stop: bool) -> Future[None] | None:
    scene = server.loader.editable()
    now, configured = scene.parts.assembly, scene.origin.entities
    in_place = partial(_reset_in_place, server, scope, stop)
    if now is not None and scope & Scope.SPAWNED:
        kept = tuple(entity for entity in now.spawned if entity.is_configured)
        if scope == Scope.ALL and (now.deleted or len(kept) < len(configured)):
            return server.start_load(
                Reassembly(server, partial(_as_loaded, now, configured), in_place)
            )
        if kept != now.spawned:
            wanted = Assembly(now.base, now.deleted, kept)
            return server.start_load(Reassembly(server, lambda *_: (wanted, None), in_place))
    in_place()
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
    server.loader.editable()
    if target > RunState.PAUSED or (now, target) == (RunState.STOPPED, RunState.PAUSED):
        raise TransitionError(f"there is no transition from {now.name} to state {target}")
    if target == RunState.STOPPED:
        return _reset(server, Scope.ALL, stop=True)
    server.loop.set_running(target == RunState.PLAYING)
    return None


@operation(Access.CHANGE)
def step_simulation(server: Server, steps: int) -> Future[None]:
    """Unlike our own ways to step, eval_allow_step does not open this one."""
    server.loader.editable()
    if server.loop.running:
        raise RequestError("stepping needs a paused simulation; pause it first")
    future: Future[None] = running.step.function(server, steps)
    return future


def _report_world(outcome: Future[ModelSource], source: ModelSource, load: Future[Any]) -> None:
    if error := load.exception():
        fail(outcome, error)
    else:
        fulfil(outcome, source)


@operation(Access.CHANGE)
def load_world(server: Server, source: ModelSource | None) -> Future[ModelSource]:
    if source is None:
        raise NoResourceError("neither a URI nor the text of a model is given")
    outcome: Future[ModelSource] = new_future()
    loading = models.begin_load(server, source, stopped=True)
    loading.add_done_callback(partial(_report_world, outcome, source))
    return outcome


@operation(Access.GROUND_TRUTH)
def get_current_world(server: Server) -> ModelSource:
    if server.loader.scene is None:
        server.loader.wait_for_first()
        raise NoWorldError("no world is loaded")
    return server.loader.scene.origin.source


@operation(Access.CHANGE)
def unload_world(server: Server) -> None:
    get_current_world.function(server)
    server.loader.forbid_loading()
    server.loop.fail_requests(StateError("stepping ended: the world was unloaded"))
    server.loop.set_running(False)
    server.loader.unload()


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
