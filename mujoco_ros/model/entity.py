"""Reads a model as something to spawn: one top-level body that no longer needs its files."""

import mujoco

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model import placement
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.reader import describe, open_model
from mujoco_ros.model.source import ModelSource

_PLANE = mujoco.mjtGeom.mjGEOM_PLANE


def _gather(description: Description) -> None:
    """Puts the world body's contents, but for planes and lights, into one top-level body."""
    spec, whole = description.spec, mujoco.MjSpec()
    free = any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in spec.joints)
    if free or any(body.mocap for body in spec.bodies):
        raise ValueError("an entity is one top-level body; spawn free and mocap bodies one by one")
    planes = [geom for geom in spec.worldbody.geoms if geom.type == _PLANE]
    for element in (*spec.worldbody.lights, *planes):
        spec.delete(element)
    whole.modelname = spec.modelname
    placement.share_options(spec.option, whole.option)
    placement.attach(description, whole, whole.worldbody.add_body())


def read_entity(
    source: ModelSource, settings: ModelSettings, containment: Containment | None = None
) -> Description:
    """A URDF floats, unless its root link is `world`. MJCF stays as it is written."""
    containment = containment or Containment()
    description, _ = describe(open_model(source, settings, containment), settings, containment, ())
    spec = description.spec
    if not spec.worldbody.bodies and all(geom.type == _PLANE for geom in spec.worldbody.geoms):
        raise ModelError(f"{source}: it has no body or geom to spawn")
    with source.blamed():
        for key in spec.keys:
            spec.delete(key)
        spec.nkey = 0
        description.settle_masses()
        if len(spec.worldbody.bodies) != 1:
            _gather(description)
        if description.is_urdf and not description.anchored:
            placement.set_base(description, floating=True)
        model, top = description.compile(), description.spec.worldbody.bodies[0]
        model.names.decode()  # The entity may get the name of the model, so that must be UTF-8.
        if top.frame is not None:  # Attaching the body would leave its frame behind.
            top.pos, top.quat = model.body_pos[top.id], model.body_quat[top.id]
            top.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
            top.set_frame(description.spec.worldbody.add_frame())
    containment.check()
    return description
