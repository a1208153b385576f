"""Reads a model as an entity: one top-level body that no longer needs its files."""

from collections.abc import Callable, Collection

import mujoco

from mujoco_ros.config.settings import IDENTITY, ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model import assets, library, placement
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document
from mujoco_ros.model.load_options import apply_load_options
from mujoco_ros.model.names import JOINT_POSITIONS, Names
from mujoco_ros.model.reader import describe

_PLANE = mujoco.mjtGeom.mjGEOM_PLANE
_FREE = mujoco.mjtJoint.mjJNT_FREE


def _has_loose_bodies(spec: mujoco.MjSpec) -> bool:
    is_free = any(joint.type == _FREE for joint in spec.joints)
    return is_free or any(body.mocap for body in spec.bodies)


def _gather(description: Description) -> None:
    """Puts the world body's contents, but for planes and lights, into one top-level body."""
    spec, whole = description.spec, mujoco.MjSpec()
    if _has_loose_bodies(spec):
        raise ValueError("an entity is one top-level body; spawn free and mocap bodies one by one")
    planes = [geom for geom in spec.worldbody.geoms if geom.type == _PLANE]
    for element in (*spec.worldbody.lights, *planes):
        spec.delete(element)
    whole.modelname = spec.modelname
    placement.share_options(spec.option, whole.option)
    placement.attach(description, whole, whole.worldbody.add_body())


def _keep_the_robot_alone(description: Description) -> None:
    """A robot's own config may name a whole scene."""
    spec = description.spec
    world, base = spec.worldbody, placement.base_of(spec)
    if base is None:
        return
    others = [body for body in world.bodies if body is not base]
    scenery = [geom for geom in world.geoms if geom.type != _PLANE]
    if around := [part.name or "(unnamed)" for part in (*others, *scenery, *world.cameras)]:
        description.is_partial = True
        description.warnings.append(
            f"left out: what surrounds the robot in its file ({', '.join(around[:8])})"
        )
    for element in (*others, *world.cameras):
        spec.delete(element)


def _start_as_in(description: Description, keyframe: str) -> None:
    """An entity has no keyframes, so this one's joint positions become its rest pose."""
    model = library.quietly(description.spec.compile)
    names = Names(model)
    qpos = model.key_qpos[names.find("keyframe", keyframe, "keyframe")]
    for name, joint in names.scalar_joints().items():
        description.rest_positions[name] = float(qpos[model.jnt_qposadr[joint]])


def _floats(description: Description, is_mobile: bool, is_plain: bool) -> bool:
    """For a URDF. With settings it is fixed as it would be alone, unless it is a rigid thing."""
    is_rigid = all(JOINT_POSITIONS[int(joint.type)] != 1 for joint in description.spec.joints)
    return description.is_urdf and not description.anchored and (is_plain or is_mobile or is_rigid)


def _make_one_body(description: Description, is_plain: bool) -> None:
    spec = description.spec
    for key in spec.keys:
        spec.delete(key)
    spec.nkey = 0
    description.settle_masses()
    if not is_plain and _has_loose_bodies(spec):
        _keep_the_robot_alone(description)
    has_own_scenery = bool(spec.worldbody.cameras) or any(
        geom.type != _PLANE for geom in spec.worldbody.geoms
    )
    keeps_scenery = has_own_scenery and not is_plain and not _has_loose_bodies(spec)
    if len(spec.worldbody.bodies) != 1 or (keeps_scenery and not description.is_partial):
        _gather(description)


def read_entity(
    document: Document,
    settings: ModelSettings,
    containment: Containment,
    *,
    is_plain: bool = True,
    keyframe: str = "",
    wheels: Collection[str] = (),
    moves_base: bool = False,
    edit: Callable[[mujoco.MjSpec], None] | None = None,
) -> tuple[mujoco.MjModel, Description]:
    """The entity alone, and not yet in its pose. One that `is_plain` was given as a model without
    settings: as a URDF it floats, unless its root link is `world`."""
    source = document.source
    description, is_mobile = describe(document, settings, containment, wheels, moves_base)
    world = description.spec.worldbody
    if not world.bodies and all(geom.type == _PLANE for geom in world.geoms):
        raise ModelError(f"{source}: it has no body or geom to spawn")
    with source.blamed():
        if keyframe:
            _start_as_in(description, keyframe)
        if is_plain:
            _make_one_body(description, is_plain)
        if settings.base == "model" and _floats(description, is_mobile, is_plain):
            placement.set_base(description, floating=True)
        in_place = settings.model_copy(update={"pose": IDENTITY})
        apply_load_options(description, in_place, False, containment, is_entity=True)
    if edit is not None:
        edit(description.spec)
    with source.blamed():
        if edit is not None:
            assets.hold_files(description.spec)
        _make_one_body(description, is_plain)
        model, top = description.compile(), description.spec.worldbody.bodies[0]
        model.names.decode()  # The entity may get the name of the model, so that must be UTF-8.
        if top.frame is not None:  # Attaching the body would leave its frame behind.
            top.pos, top.quat = model.body_pos[top.id], model.body_quat[top.id]
            top.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
            top.set_frame(description.spec.worldbody.add_frame())
    containment.check()
    return model, description
