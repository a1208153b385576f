"""Saving and restoring a whole episode."""

from mujoco_ros.access import Access
from mujoco_ros.core.editing import Maker
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import StateError
from mujoco_ros.sim.saved import saved_state


@operation(Access.GROUND_TRUTH)
def save_state(server: Server) -> bytes:
    scene = server.loader.current()
    with scene.editor.changing(Maker.PLUGIN):
        of_plugins = scene.host.save()
    state = saved_state.save(scene.sim, of_plugins)
    if scene.sim.fault is not None:
        raise scene.sim.fault
    return state


@operation(Access.CHANGE)
def restore_state(server: Server, state: bytes) -> None:
    scene = server.loader.editable()
    saved = saved_state.read(scene.sim, state)
    server.loop.fail_requests(StateError("stepping ended: a state was restored"))
    with scene.editor.changing() as change:
        saved.restore(scene.sim)
        change.restamp()
        scene.editor.take_up_as_given()  # Plugins get their own state back after the model's.
        scene.host.restore(saved.plugins)
    server.loop.pacer.restart()
