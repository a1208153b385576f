"""Reading and patching Runtime Options."""

from collections.abc import Mapping, Sequence

from mujoco_ros.access import Access
from mujoco_ros.config.options import (
    Patch,
    RuntimeOptions,
    parse_patch,
    read_options,
    write_options,
)
from mujoco_ros.core.scene import Scene
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import StateError
from mujoco_ros.world.runtime_options import check_patch


def available(server: Server) -> Scene:
    """The scene whose options can be used. They do not wait for the first model."""
    if server.loader.scene is None or server.loader.state:
        raise StateError("Runtime Options unavailable during Loading Window")
    return server.loader.scene


def commit(scene: Scene, patch: Patch) -> None:
    """For a patch that `check_patch` has passed."""
    with scene.editor.changing() as change:
        write_options(scene.sim.world.model.opt, patch)
        change.count_as_patch()


@operation(Access.OPEN)
def get_runtime_options(server: Server) -> tuple[int, RuntimeOptions]:
    """The epoch, and the effective options that belong to it."""
    return server.config.options_epoch, read_options(available(server).sim.world.model.opt)


@operation(Access.CHANGE)
def apply_runtime_options(
    server: Server, patch: Mapping[str, object], expected_epoch: int = 0
) -> int:
    """Returns the new epoch."""
    scene, epoch = available(server), server.config.options_epoch
    if expected_epoch not in (0, epoch):
        raise StateError(f"expected_epoch: the epoch is {epoch}, not {expected_epoch}")
    parsed = parse_patch(patch)
    check_patch(scene.sim.world, parsed)
    commit(scene, parsed)
    return server.config.options_epoch


@operation(Access.CHANGE)
def set_gravity(server: Server, gravity: Sequence[float]) -> None:
    apply_runtime_options.function(server, {"gravity": gravity})


@operation(Access.CHANGE)
def set_pending_runtime_options(server: Server, patch: Mapping[str, object]) -> None:
    server.config.add_startup_options(parse_patch(patch))
