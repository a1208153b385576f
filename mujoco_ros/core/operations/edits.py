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


def _nothing_set(server: Server, what: str, choices: str) -> str:
    notice = f"{what}: nothing was set; say which of {choices} to set"
    server.log.warning("%s", notice)
    return notice


@operation(Access.GROUND_TRUTH)
def get_body_state(server: Server, name: str) -> bodies.BodyState:
    sim = server.loader.current().sim
    return bodies.read(sim, sim.world.names.find("body", name))


@operation(Access.CHANGE)
def set_body_state(server: Server, name: str, wanted: bodies.BodyChange) -> str:
    """Returns what its caller should know, if anything."""
    scene = server.loader.editable()
    body = scene.sim.world.names.find("body", name)
    if wanted.is_empty:
        choices = "pose (set_pose), twist (set_twist), mass (set_mass) and reset_qpos"
        return _nothing_set(server, f"body '{name}'", choices)
    with scene.editor.changing() as change:
        bodies.write(scene.sim, body, wanted)
        change.stamp_anyway()
    return ""


@operation(Access.GROUND_TRUTH)
def get_geom_properties(server: Server, name: str) -> geoms.GeomProperties:
    return geoms.read(server.loader.current().sim.world, name)


@operation(Access.CHANGE)
def set_geom_properties(server: Server, name: str, wanted: geoms.GeomChange) -> str:
    """Returns what its caller should know, if anything."""
    scene = server.loader.editable()
    world, description = scene.sim.world, scene.parts.description
    world.names.find("geom", name)
    if wanted.is_empty:
        choices = "type (set_type), mass (set_mass), size (set_size) and friction (set_friction)"
        return _nothing_set(server, f"geom '{name}'", choices)
    with scene.editor.changing() as change:
        geoms.write(world, description.spec if description else None, name, wanted)
        change.stamp_anyway()
    return "; ".join(change.notices)


@operation(Access.GROUND_TRUTH)
def get_equality_constraints(
    server: Server, names: Sequence[str]
) -> list[equalities.EqualityConstraint]:
    limits.check_size("number of constraints", len(names))
    world = server.loader.current().sim.world
    return [equalities.read(world, name) for name in names]


@operation(Access.CHANGE)
def set_equality_constraints(
    server: Server, constraints: Sequence[equalities.EqualityConstraint]
) -> None:
    limits.check_size("number of constraints", len(constraints))
    scene = server.loader.editable()
    with scene.editor.changing() as change:
        equalities.write(scene.sim.world, constraints)
        change.stamp_anyway()


@operation(Access.CHANGE)
def apply_wrench(
    server: Server, body: str, force: Sequence[float], torque: Sequence[float], duration: float
) -> None:
    """It acts on every step that begins within `duration`."""
    sim = server.loader.editable().sim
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
    sim = server.loader.editable().sim
    sim.wrenches.drag(
        Wrench(body, tuple(finite("wrench", wrench, 6).tolist()), sim.schedule.now_ns + _DRAG_NS)
    )
