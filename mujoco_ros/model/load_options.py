"""The `model.*` settings, for MJCF and URDF alike."""

import itertools
import math

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.settings import IDENTITY, ModelSettings
from mujoco_ros.errors import UnknownNameError, nearest
from mujoco_ros.model import placement, scaling
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.joint_overrides import override_joints
from mujoco_ros.model.mjcf import read_mjcf
from mujoco_ros.model.source import ModelSource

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


def _lowest_point(model: mujoco.MjModel, data: mujoco.MjData) -> float:
    """Of the bounding boxes of the geoms that collide."""
    up = data.geom_xmat[:, 6:]
    bottoms = data.geom_xpos[:, 2] + (
        up * model.geom_aabb[:, :3] - np.abs(up) * model.geom_aabb[:, 3:]
    ).sum(axis=1)
    moving = (model.geom_contype != 0) & (model.body_weldid[model.geom_bodyid] != 0)
    return float(bottoms[moving].min(initial=0.0))


def _add_floor_and_light(description: Description, may_lift: bool) -> None:
    """Nothing may start inside the floor: a free robot is lifted, or else the floor is lowered."""
    spec, lowest = description.spec, _lowest_point(*description.probe())
    if may_lift and lowest < 0:
        placement.move(spec, (0, 0, -lowest, 1, 0, 0, 0))
    height = 0.0 if may_lift or lowest == 0 else lowest - 0.01
    spec.worldbody.add_geom(
        name="floor", type=_PLANE, size=[0, 0, 1], pos=[0, 0, height], rgba=[0.55, 0.58, 0.62, 1]
    )
    light = spec.worldbody.add_light(pos=[0, 0, 4], dir=[-0.3, 0.3, -1], diffuse=[0.5] * 3)
    light.castshadow = False  # Shadows take most of a software renderer's time.
    light.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    spec.visual.headlight.ambient = [0.3] * 3


def _put_in_world(description: Description, source: ModelSource, containment: Containment) -> None:
    world = read_mjcf(source, containment)
    for geom in description.spec.geoms:
        if geom.type == _PLANE and geom.name and world.geom(geom.name):
            raise ValueError(f"{source} has a '{geom.name}' too; set model.skip_planes")
    if description.is_urdf:
        world.compiler.fusestatic = False
        if world.option.integrator == mujoco.mjtIntegrator.mjINT_EULER:
            world.option.integrator = description.spec.option.integrator
        if world.option.cone == mujoco.mjtCone.mjCONE_PYRAMIDAL and not description.with_servos:
            world.option.cone = description.spec.option.cone
    placement.attach(description, world, world.worldbody)


def _add_cameras(description: Description, settings: ModelSettings, lenient: bool) -> None:
    bodies = {body.name: body for body in description.spec.bodies if body.name}
    for name, camera in settings.cameras.items():
        if camera.body in bodies:
            bodies[camera.body].add_camera(
                name=name, pos=camera.pose[:3], quat=camera.pose[3:], fovy=camera.fovy
            )
            continue
        problem = f"model.cameras.{name}.body: no such body '{camera.body}'"
        if not lenient:
            raise UnknownNameError(f"{problem}; the model has {nearest(camera.body, bodies)}")
        description.skipped.append(problem)


def apply_load_options(
    description: Description, settings: ModelSettings, lenient: bool, containment: Containment
) -> None:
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
    if settings.gain_scale != 1:
        scaling.scale_gains(spec, settings.gain_scale)
    override_joints(description, settings.joints, lenient)
    if not settings.self_collision:
        _exclude_self_contacts(spec)
    if settings.world is not None:
        _put_in_world(description, ModelSource(settings.world), containment)
    elif description.is_urdf:
        _add_floor_and_light(description, settings.base == "floating" and settings.pose == IDENTITY)
    _add_cameras(description, settings, lenient)
