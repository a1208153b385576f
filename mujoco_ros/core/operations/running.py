"""Running, stepping and resetting."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from mujoco_ros.access import Access
from mujoco_ros.config import values
from mujoco_ros.config.layers import flatten
from mujoco_ros.config.settings import check_realtime
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.loop import StepRequest


@dataclass(frozen=True)
class SimInfo:
    """Which model is loaded, and whether and how fast it runs."""

    model_path: str
    model_valid: bool
    load_count: int
    loading_state: int
    paused: bool
    pending_steps: int
    rt_measured: float
    rt_setting: float


def whole_number(what: str, value: object) -> int:
    try:
        number = values.as_int(value)
    except ValueError as error:
        raise RequestError(f"{what}: {error}") from None
    if not 0 <= number < 2**63:
        raise RequestError(f"{what}: must be 0 or more, and below 2^63; it is {number}")
    return number


@operation(Access.OPEN)
def get_sim_info(server: Server) -> SimInfo:
    loop, scene = server.loop, server.loader.scene
    moving = loop.running and scene is not None and not server.loader.state
    return SimInfo(
        model_path=str(scene.origin.source.path or "") if scene else "",
        model_valid=scene is not None,
        load_count=server.loader.count,
        loading_state=int(server.loader.state),
        paused=not loop.running,
        pending_steps=sum(request.remaining for request in loop.requests),
        rt_measured=loop.pacer.measured() if moving else 0.0,
        rt_setting=loop.pacer.factor,
    )


@operation(Access.CHANGE)
def set_pause(server: Server, paused: bool) -> None:
    server.loop.set_running(not paused)
    server.loop.fail_requests(StateError("stepping ended: the simulation was paused"))


@operation(Access.CHANGE)
def set_rt_factor(server: Server, factor: float) -> None:
    try:
        checked = check_realtime(values.as_float(factor))
    except ValueError as error:
        raise RequestError(f"realtime: {error}") from None
    server.config.set(flatten({"realtime": checked}))


class Progress(NamedTuple):
    """The caller of a step request that wants to hear how many steps are left."""

    report: Callable[[int], None]
    every_step: bool


@operation(Access.STEP)
def step(server: Server, steps: int) -> Future[None]:
    server.loader.editable()
    if server.loop.running:
        raise StateError("stepping needs a paused simulation; pause it first")
    ticket = server.door.current
    if isinstance(progress := ticket.caller, Progress):
        batch = 1 if progress.every_step else steps
        return server.start_steps(StepRequest(steps, ticket, progress.report, batch))
    return server.start_steps(StepRequest(steps, ticket))


def restart_episode(server: Server, keyframe: str, seed: int | None, rewind_clock: bool) -> None:
    scene = server.loader.editable()
    sim = scene.sim
    key = sim.world.names.find("keyframe", keyframe) if keyframe else -1
    if seed is None:
        episode = Episode(sim.episode.seed, sim.episode.number + 1)
    else:
        episode = Episode(whole_number("seed", seed))
    server.loop.fail_requests(StateError("stepping ended: the simulation was reset"))
    server.loop.about_to_move.emit()
    with scene.editor.changing() as change:
        scene.parts.reset(episode, key)
        sim.wrenches.track([])
        sim.start_episode(episode)
        change.restamp(rewind_clock)
        scene.host.reset()
    server.loop.pacer.restart()


@operation(Access.CHANGE)
def reset(
    server: Server, keyframe: str = "", seed: int | None = None, rewind_clock: bool = False
) -> None:
    restart_episode(server, keyframe, seed, rewind_clock)


@operation(Access.CHANGE)
def load_initial_joint_states(server: Server) -> None:
    scene = server.loader.editable()
    with scene.editor.changing() as change:
        scene.parts.initial.apply_joints(scene.sim.world)
        change.stamp_anyway()


@operation(Access.CHANGE)
def shutdown(server: Server) -> None:
    server.close_soon()
