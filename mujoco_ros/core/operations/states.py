"""Saving and restoring a whole episode."""

from mujoco_ros.access import Access
from mujoco_ros.config.options import read_options
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import StateError
from mujoco_ros.sim.saved import saved_state


@operation(Access.GROUND_TRUTH)
def save_state(server: Server) -> bytes:
    scene = server.current()
    state = saved_state.save(scene.sim, scene.host.save())
    if scene.sim.fault is not None:
        raise scene.sim.fault
    return state


@operation(Access.CHANGE)
def restore_state(server: Server, state: bytes) -> None:
    scene = server.editable()
    sim = scene.sim
    saved = saved_state.read(sim, state)
    server.loop.fail_requests(StateError("stepping ended: a state was restored"))
    options = read_options(sim.world.model.opt)
    if saved.restore(sim):
        scene.follow_model()
    scene.host.restore(saved.plugins)
    server.loop.pacer.restart()
    if read_options(sim.world.model.opt) != options:
        server.options_epoch += 1
        server.settings_changed.emit()
    sim.state_changed()
