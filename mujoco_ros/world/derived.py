"""Brings what MuJoCo's compiler derives from a model's properties up to date after an edit."""

import contextlib
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.errors import RequestError
from mujoco_ros.world import bounds
from mujoco_ros.world.world import World

_SLEEP = int(mujoco.mjtEnableBit.mjENBL_SLEEP)
# Each of these lists holds the starts of the names of model arrays.
_LOOKS: tuple[str, ...] = ("mat_", "tex_", "vis", "stat", "light_", "cam_", "numeric_", "key_")
_LOOKS += tuple(
    f"{kind}_{field}" for kind in ("geom", "site", "tendon") for field in ("rgba", "matid", "group")
)
_BEHIND_CONSTANTS = (
    *("qpos", "body_pos", "body_quat", "body_ipos", "body_iquat", "body_mass", "body_inertia"),
    *("body_gravcomp", "jnt_pos", "jnt_axis", "dof_armature", "eq_data", "eq_obj", "wrap_"),
    *("geom_pos", "geom_quat", "geom_size", "geom_adhesion", "geom_surfacevel", "pair_adhesion"),
    *("site_pos", "site_quat", "tendon_armature", "tendon_stiffness", "tendon_damping"),
    *("actuator_gear", "actuator_trnid", "actuator_armature", "actuator_damping"),
    *("actuator_cranklength", "flex_vert", "flex_node", "flex_stiffness", "flex_bending"),
)
_BEHIND_BOUNDS = (
    *("geom_type", "geom_size", "geom_dataid", "geom_aabb", "geom_pos", "geom_quat", "geom_con"),
    *("geom_margin", "geom_gap", "hfield_size", "body_ipos", "body_iquat", "body_bvhadr"),
)
# Whole names: the arrays that are derived from these start alike.
_MOUNTS = {"cam_pos", "cam_quat", "cam_mode", "cam_targetbodyid"}
_MOUNTS |= {"light_pos", "light_dir", "light_mode", "light_targetbodyid"}


class SimpleBodyError(RequestError):
    """MuJoCo has no room for the mass matrix that the edit would give a body."""

    FIELDS = ("body_ipos", "body_iquat", "jnt_pos", "jnt_axis")

    def __init__(self, world: World, bodies: NDArray[np.intp]) -> None:
        name = world.names.label("body", bodies[0])
        super().__init__(
            f"body '{name}' was compiled with its centre of mass and its joints at its origin,"
            ' so they cannot move; give the body simple="false"'
        )
        self.bodies = bodies


def changes_motion(edited: set[str]) -> bool:
    """Whether an edit of these model arrays can do more than change how things look."""
    return not all(name.startswith(_LOOKS) for name in edited)


def _check_simple_bodies(world: World) -> None:
    model, edits = world.model, world.model_edits
    turned = edits.edited_rows("jnt_axis")
    oblique = turned[np.count_nonzero(model.jnt_axis[turned], axis=1) > 1]
    joints = np.union1d(edits.edited_rows("jnt_pos"), oblique)
    moved = edits.edited_rows("body_ipos", "body_iquat")
    moved = moved[model.body_ipos[moved].any(axis=1) | model.body_iquat[moved, 1:].any(axis=1)]
    bodies = np.union1d(moved, model.jnt_bodyid[joints])
    bodies = bodies[model.body_simple[bodies] != 0]
    if model.body_dofnum[bodies].any():
        raise SimpleBodyError(world, bodies[model.body_dofnum[bodies] != 0])
    model.body_simple[bodies] = 0


def undo_for_simple_bodies(world: World, bodies: NDArray[np.intp]) -> None:
    """Takes back just those parts of an edit that a SimpleBodyError was about."""
    edits = world.model_edits
    joints = np.isin(world.model.jnt_bodyid, bodies)
    for field in SimpleBodyError.FIELDS:
        rows = bodies if field.startswith("body") else joints
        edits.live[field][rows] = edits.before[field][rows]


def _anchors_to_keep(world: World) -> NDArray[np.bool_]:
    """MuJoCo derives a constraint's second anchor from its first, in the reference pose. That is
    wanted only where the first was edited alone; the others move with their bodies."""
    model, edits = world.model, world.model_edits
    keep = np.ones(model.neq, bool)
    if model.neq:
        second_is_given = (model.eq_data != edits.before["eq_data"])[:, 3:6].any(axis=1)
        first_is_new = (model.eq_data != edits.before["eq_data"])[:, :3].any(axis=1)
        first_is_new[edits.edited_rows("eq_obj1id", "eq_obj2id")] = True
        is_weld = model.eq_type == int(mujoco.mjtEq.mjEQ_WELD)
        lacks_pose = is_weld & ~model.eq_data[:, 6:10].any(axis=1)
        keep = (second_is_given | ~first_is_new) & ~lacks_pose
    return keep


@contextlib.contextmanager
def without_sleep(model: mujoco.MjModel) -> Iterator[None]:
    flags = model.opt.enableflags
    model.opt.enableflags = flags & ~_SLEEP
    try:
        yield
    finally:
        model.opt.enableflags = flags


def _update_constants(world: World) -> None:
    """mj_setConst. But the model keeps its extent, on which clipping and shadows depend."""
    model, stat = world.model, world.model.stat
    keep = _anchors_to_keep(world)
    anchors = model.eq_data[keep]
    extent, center, meansize = stat.extent, stat.center.copy(), stat.meansize
    try:
        with without_sleep(model):
            mujoco.mj_setConst(model, mujoco.MjData(model))
    except mujoco.FatalError as error:
        raise RequestError(f"MuJoCo refuses the change: {error}") from None
    finally:
        stat.extent, stat.center, stat.meansize = extent, center, meansize
        model.eq_data[keep] = anchors


def _follow_free_bodies(world: World) -> None:
    """The compiler makes a free body's pose that of its joint at a reset."""
    model, edits = world.model, world.model_edits
    for body in edits.edited_rows("body_pos", "body_quat"):
        joint = model.body_jntadr[body]
        if joint >= 0 and model.jnt_type[joint] == int(mujoco.mjtJoint.mjJNT_FREE):
            rows = slice(model.jnt_qposadr[joint], model.jnt_qposadr[joint] + 7)
            if np.array_equal(model.qpos0[rows], edits.before["qpos0"][rows]):
                model.qpos0[rows] = np.concatenate([model.body_pos[body], model.body_quat[body]])
                model.qpos_spring[rows] = model.qpos0[rows]


def _update_constants_if_needed(world: World, edited: set[str]) -> None:
    if edited & _MOUNTS or any(name.startswith(_BEHIND_CONSTANTS) for name in edited):
        _check_simple_bodies(world)
        _follow_free_bodies(world)
        _update_constants(world)


def update(world: World, edited: set[str]) -> None:
    """For the edits that `world.model_edits` shows, of which `edited` has the names.
    If it raises, the caller undoes them."""
    _update_constants_if_needed(world, edited)
    if any(name.startswith(_BEHIND_BOUNDS) for name in edited):
        bounds.update(world.model, world.model_edits)


def update_around(world: World, edited: set[str]) -> None:
    """As `update`, but only for what lies outside the editable arrays: the trees of bounds, and
    the flags that say which features the model uses."""
    arrays = world.model_edits.live
    given = {name: array.copy() for name, array in arrays.items()}
    with contextlib.suppress(RequestError):  # It ran with these values when they were saved.
        _update_constants_if_needed(world, edited)
    bounds.update(world.model, world.model_edits)
    for name, array in given.items():
        arrays[name][...] = array


def wake(world: World) -> None:
    """With sleep enabled, MuJoCo computes the poses of fixed bodies once, and a sleeping body does
    not notice that its weight or its support has changed."""
    model, data = world.model, world.data
    if model.opt.enableflags & _SLEEP:
        with without_sleep(model):
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_camlight(model, data)
            mujoco.mj_tendon(model, data)
        data.tree_asleep[data.tree_asleep < 0] = -1 - mujoco.mjMINAWAKE  # None dozes off at once.
