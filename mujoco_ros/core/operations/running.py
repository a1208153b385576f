"""Running, stepping and resetting."""

from concurrent.futures import Future
from dataclasses import dataclass

from mujoco_ros.access import Access
from mujoco_ros.config import values
from mujoco_ros.config.layers import flatten
from mujoco_ros.config.settings import check_realtime
from mujoco_ros.core.server import READY, Server, operation
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.sim.loop import StepRequest
from mujoco_ros.sim.sensors import Episode


@dataclass(frozen=True)
class SimInfo:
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
    loop, scene = server.loop, server.scene
    moving = loop.running and scene is not None and server.loading_state == READY
    return SimInfo(
        model_path=str(scene.source.path or "") if scene else "",
        model_valid=scene is not None,
        load_count=server.load_count,
        loading_state=server.loading_state,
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
        server.loop.pacer.factor = check_realtime(values.as_float(factor))
    except ValueError as error:
        raise RequestError(f"realtime: {error}") from None
    server.loop.pacer.restart()
    server.sources = server.sources.with_live(flatten({"realtime": factor}))
    server.settings_changed.emit()


@operation(Access.STEP)
def step(server: Server, request: StepRequest) -> Future[None]:
    server.editable()
    if server.loop.running:
        raise StateError("stepping needs a paused simulation; pause it first")
    return server.loop.request_steps(request)


@operation(Access.OPEN)
def cancel_steps(server: Server, request: StepRequest) -> None:
    """Open, because only the one who made a request has it."""
    server.loop.cancel(request, StateError("stepping ended: it was canceled"))


def restart_episode(server: Server, keyframe: str, seed: int | None, rewind_clock: bool) -> None:
    scene = server.editable()
    sim = scene.sim
    key = sim.world.names.find("keyframe", keyframe) if keyframe else -1
    if seed is None:
        episode = Episode(sim.episode.seed, sim.episode.number + 1)
    else:
        episode = Episode(whole_number("seed", seed))
    server.loop.fail_requests(StateError("stepping ended: the simulation was reset"))
    scene.initial.reset(sim.world, key)
    sim.wrenches.track([])
    sim.start_episode(episode)
    if scene.host.reset(sim):
        scene.follow_model()
    server.loop.pacer.restart()
    server.loop.about_to_move.emit()
    sim.state_changed(rewind_clock)


@operation(Access.CHANGE)
def reset(
    server: Server, keyframe: str = "", seed: int | None = None, rewind_clock: bool = False
) -> None:
    restart_episode(server, keyframe, seed, rewind_clock)


@operation(Access.CHANGE)
def load_initial_joint_states(server: Server) -> None:
    scene = server.editable()
    scene.initial.apply_joints(scene.sim.world)
    scene.sim.state_changed()


@operation(Access.CHANGE)
def shutdown(server: Server) -> None:
    server.close_soon()
