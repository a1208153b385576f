"""MuJoCo's own parser reads the tree of links and joints. What stock URDFs trip it on, their
meshes and inertias, is left out of its input and added afterwards."""

import itertools
from xml.etree import ElementTree

import mujoco

from mujoco_ros import limits
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model import trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf import drives, inertia
from mujoco_ros.model.urdf.document import Files, about, read_document
from mujoco_ros.model.urdf.geometry import Geometry
from mujoco_ros.model.urdf.skeleton import read_skeleton, with_token_masses


def _exclude_lasting_contacts(
    spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData
) -> None:
    """Between links that overlap at rest, as convex hulls often do, and between a fixed base and
    the first moving links, which MuJoCo's filter of parent and child lets through."""
    pairs = {tuple(sorted(model.geom_bodyid[geoms].tolist())) for geoms in data.contact.geom}
    solid = sorted({int(body) for body in model.geom_bodyid[model.geom_contype != 0]})
    weld = model.body_weldid
    base = [body for body in solid if weld[body] == 0]
    first = [body for body in solid if weld[body] and weld[model.body_parentid[weld[body]]] == 0]
    if len(pairs) + len(base) * len(first) > limits.EXCLUDED_PAIRS:
        raise ValueError(f"more than {limits.EXCLUDED_PAIRS} pairs of its links touch at rest")
    pairs |= {tuple(sorted(pair)) for pair in itertools.product(base, first)}
    for one, other in sorted(pairs):
        spec.add_exclude(bodyname1=model.body(one).name, bodyname2=model.body(other).name)


def read_urdf(
    source: ModelSource, content: bytes, settings: ModelSettings, containment: Containment
) -> Description:
    robot = read_document(source, content, settings, containment)
    skeleton, warnings = read_skeleton(source, robot)
    trial.try_text(source, ElementTree.tostring(with_token_masses(skeleton), "utf-8"), containment)
    with source.blamed():
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(skeleton, encoding="unicode"))
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    if robot.find("mujoco/option[@integrator]") is None:
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    description = Description(
        spec, warnings, is_urdf=True, anchored=robot.find("link[@name='world']") is not None
    )
    geometry = Geometry(description, robot, Files(source, settings), str(source))
    geometry.convert_meshes(robot, containment)
    mended = []
    for link in robot.findall("link"):
        containment.check()
        with about(source, link):
            geometry.add(link)
            if (name := link.get("name")) != "world":
                mended.append((name, inertia.set_inertia(spec.body(name), link.find("inertial"))))
    mended += [(body.name, inertia.ensure_mass(body)) for body in spec.bodies if body.joints]
    description.warnings += [f"link '{name}': {mend}" for name, mend in mended if mend]
    with source.blamed():
        _exclude_lasting_contacts(spec, *drives.add_drives(description, robot))
    return description
