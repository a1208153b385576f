"""The `model.*` settings, for all formats alike."""

import itertools
import math

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.settings import IDENTITY, ModelSettings
from mujoco_ros.model import placement, scaling, scenery, setting_down
from mujoco_ros.model.added_cameras import add_cameras
from mujoco_ros.model.added_sensors import add_sensors
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.joint_overrides import override_joints
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.start_pose import JointPositions

_SET_FOR_MOTORS = ("integrator", "cone", "impratio")
_PLANE = mujoco.mjtGeom.mjGEOM_PLANE


def _exclude_self_contacts(spec: mujoco.MjSpec) -> None:
    """Within each top-level body's subtree, so that a scene's other things still collide."""
    known = {frozenset((pair.bodyname1, pair.bodyname2)) for pair in spec.excludes}
    numbers = itertools.count()
    pairs = 0
    for top in spec.worldbody.bodies:
        tree = [top, *top.find_all(mujoco.mjtObj.mjOBJ_BODY)]
        solid = [
            body for body in tree if any(geom.contype or geom.conaffinity for geom in body.geoms)
        ]
        pairs += math.comb(len(solid), 2)
        if pairs > limits.EXCLUDED_PAIRS:
            raise ValueError(
                f"model.self_collision: more than {limits.EXCLUDED_PAIRS} pairs of bodies;"
                " use `contype` and `conaffinity` in the model"
            )
        for one, other in itertools.combinations(solid, 2):
            for body in (one, other):
                body.name = body.name or f"unnamed_body_{next(numbers)}"
            if frozenset((one.name, other.name)) not in known:
                spec.add_exclude(bodyname1=one.name, bodyname2=other.name)
        geoms = {geom.name for body in tree for geom in body.geoms}
        for pair in list(spec.pairs):
            if {pair.geomname1, pair.geomname2} <= geoms:
                spec.delete(pair)


def merge_options(
    description: Description, of_world: mujoco.MjOption, source: ModelSource | str
) -> None:
    """What the world leaves at MuJoCo's default is the URDF's to say."""
    default, own = mujoco.MjOption(), description.spec.option
    names = [name for name in dir(default) if not name.startswith("_")]
    for name in ["integrator"] if description.with_servos else names:
        if np.array_equal(getattr(of_world, name), getattr(default, name)):
            setattr(of_world, name, getattr(own, name))
        elif name not in _SET_FOR_MOTORS and not any(
            np.array_equal(getattr(own, name), getattr(other, name))
            for other in (default, of_world)
        ):
            description.warnings.append(f"its option `{name}` gives way to that of {source}")


def _make_way(around: Description, robot: mujoco.MjSpec) -> None:
    """A model in an SDF world may have the name of one of the robot's links."""
    taken = {body.name for body in robot.bodies}
    for body in around.spec.worldbody.bodies if around.is_sdf_world else ():
        if body.name in taken:
            around.warnings.append(
                f"the robot has a '{body.name}' too, so this one is called 'world/{body.name}'"
            )
            body.name = f"world/{body.name}"


def _put_in_world(description: Description, source: ModelSource, around: Description) -> None:
    world = around.spec
    _make_way(around, description.spec)
    description.warnings += [f"in {source}: {warning}" for warning in around.warnings]
    description.rest_positions |= around.rest_positions
    description.drives |= around.drives
    description.surfaces |= around.surfaces
    for geom in description.spec.geoms:
        if geom.type == _PLANE and geom.name and world.geom(geom.name):
            raise ValueError(f"{source} has a '{geom.name}' too; set model.skip_planes")
    if description.is_urdf:
        world.compiler.fusestatic = False
        merge_options(description, world.option, source)
    placement.attach(description, world, world.worldbody)


def _surround(
    description: Description,
    settings: ModelSettings,
    world: Description | None,
    initial: JointPositions | None,
) -> None:
    base = setting_down.base_without_a_pose(description, settings)
    if world is not None:
        _put_in_world(description, ModelSource(settings.world), world)
        if base is not None:
            setting_down.put_on_ground(description, base, initial or {})
    elif description.with_servos:
        may_lift = settings.base == "floating" and settings.pose == IDENTITY
        scenery.add_plain_scenery(description, may_lift)
    elif description.is_urdf:
        setting_down.put_on_floor(description, base, initial or {})


def apply_load_options(
    description: Description,
    settings: ModelSettings,
    lenient: bool,
    containment: Containment,
    world: Description | None = None,
    initial: JointPositions | None = None,
    is_entity: bool = False,
) -> None:
    """`world` is that of `model.world`. `initial` has the positions in which the settings start
    joints, by their names. An entity gets no surroundings."""
    if description.own_pose and not is_entity and "pose" not in settings.model_fields_set:
        settings = settings.model_copy(update={"pose": description.own_pose})
    spec = description.spec
    if settings.skip_planes:
        for geom in [geom for geom in spec.geoms if geom.type == _PLANE]:
            spec.delete(geom)
    if settings.base != "model":
        placement.set_base(description, settings.base == "floating")
    if settings.pose != IDENTITY or settings.scale != 1:
        placement.move_keyframes(spec, settings.pose, settings.scale)
        scaling.scale_size(spec, settings.scale)
        placement.move(spec, settings.pose)
        for name in description.rest_positions:
            if spec.joint(name).type == mujoco.mjtJoint.mjJNT_SLIDE:
                description.rest_positions[name] *= settings.scale
    if settings.decompose:
        from mujoco_ros.model.concave.selection import decompose_matching  # Few models need it.

        decompose_matching(description, settings.decompose, lenient, containment)
    if settings.gain_scale != 1:
        scaling.scale_gains(spec, settings.gain_scale)
    override_joints(description, settings.joints, lenient)
    if not settings.self_collision:
        _exclude_self_contacts(spec)
    if not is_entity:
        _surround(description, settings, world, initial)
    add_cameras(description, settings.cameras, lenient)
    add_sensors(description, settings.sensors, lenient)
