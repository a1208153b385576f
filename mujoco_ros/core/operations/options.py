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
from mujoco_ros.core.server import READY, Server, operation
from mujoco_ros.errors import StateError
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.runtime_options import check_patch


def available(server: Server) -> Simulation:
    if server.scene is None or server.loading_state != READY:
        raise StateError("Runtime Options unavailable during Loading Window")
    return server.scene.sim


def commit(server: Server, patch: Patch) -> None:
    """For a patch that `check_patch` has passed."""
    sim = available(server)
    write_options(sim.world.model.opt, patch)
    sim.model_edited()
    server.options_epoch += 1
    server.settings_changed.emit()


@operation(Access.OPEN)
def get_runtime_options(server: Server) -> tuple[int, RuntimeOptions]:
    """With their epoch."""
    return server.options_epoch, read_options(available(server).world.model.opt)


@operation(Access.CHANGE)
def apply_runtime_options(
    server: Server, patch: Mapping[str, object], expected_epoch: int = 0
) -> int:
    """Returns the new epoch."""
    sim = available(server)
    if expected_epoch not in (0, server.options_epoch):
        raise StateError(
            f"expected_epoch: the epoch is {server.options_epoch}, not {expected_epoch}"
        )
    parsed = parse_patch(patch)
    check_patch(sim.world, parsed)
    commit(server, parsed)
    return server.options_epoch


@operation(Access.CHANGE)
def set_gravity(server: Server, gravity: Sequence[float]) -> None:
    apply_runtime_options.function(server, {"gravity": gravity})


@operation(Access.CHANGE)
def set_pending_runtime_options(server: Server, patch: Mapping[str, object]) -> None:
    if server.pending_options is None:
        raise StateError("Runtime Options startup options are unavailable after loading begins")
    server.pending_options |= parse_patch(patch)
