"""Reading and editing bodies, geoms and equality constraints."""

from collections.abc import Sequence

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import RequestError
from mujoco_ros.sim.edits import bodies, equalities, geoms
from mujoco_ros.sim.edits.poses import finite
from mujoco_ros.sim.wrenches import Wrench

_DRAG_NS = 200_000_000


@operation(Access.GROUND_TRUTH)
def get_body_state(server: Server, name: str) -> bodies.BodyState:
    sim = server.current().sim
    return bodies.read(sim, sim.world.names.find("body", name))


@operation(Access.CHANGE)
def set_body_state(server: Server, name: str, change: bodies.BodyChange) -> None:
    scene = server.editable()
    scene.change_body(scene.sim.world.names.find("body", name), change)


@operation(Access.GROUND_TRUTH)
def get_geom_properties(server: Server, name: str) -> geoms.GeomProperties:
    return geoms.read(server.current().sim.world, name)


@operation(Access.CHANGE)
def set_geom_properties(server: Server, name: str, change: geoms.GeomChange) -> None:
    scene = server.editable()
    geoms.write(scene.sim.world, scene.description and scene.description.spec, name, change)
    scene.model_edited()


@operation(Access.GROUND_TRUTH)
def get_equality_constraints(
    server: Server, names: Sequence[str]
) -> list[equalities.EqualityConstraint]:
    limits.check_size("number of constraints", len(names))
    return [equalities.read(server.current().sim.world, name) for name in names]


@operation(Access.CHANGE)
def set_equality_constraints(
    server: Server, constraints: Sequence[equalities.EqualityConstraint]
) -> None:
    limits.check_size("number of constraints", len(constraints))
    scene = server.editable()
    equalities.write(scene.sim.world, constraints)
    scene.model_edited()


@operation(Access.CHANGE)
def apply_wrench(
    server: Server, body: str, force: Sequence[float], torque: Sequence[float], duration: float
) -> None:
    """It acts on every step that begins within `duration`."""
    sim = server.editable().sim
    model = sim.world.model
    if not model.body_dofnum[model.body_weldid[sim.world.names.find("body", body)]]:
        raise RequestError(f"body '{body}' has no joint to the world, so no force can move it")
    values = (*finite("force", force, 3).tolist(), *finite("torque", torque, 3).tolist())
    if not finite("duration", [duration], 1)[0] > 0:
        raise RequestError(f"duration must be above 0, not {duration}")
    sim.wrenches.add(Wrench(body, values, sim.schedule.now_ns + max(1, round(duration * 1e9))))


@operation(Access.CHANGE)
def drag_body(server: Server, body: str, wrench: Sequence[float]) -> None:
    """A viewer's pull on a body, in place of its last one. Left alone, it ends by itself."""
    sim = server.editable().sim
    sim.wrenches.drag(
        Wrench(body, tuple(finite("wrench", wrench, 6).tolist()), sim.schedule.now_ns + _DRAG_NS)
    )
