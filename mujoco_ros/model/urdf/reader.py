"""MuJoCo's own parser reads the tree of links and joints. What stock URDFs trip it on, their
meshes and inertias, is left out of its input and added afterwards."""

from collections.abc import Callable
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mujoco

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model import trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.urdf import inertia
from mujoco_ros.model.urdf.document import about, read_document
from mujoco_ros.model.urdf.files import Files
from mujoco_ros.model.urdf.geometry import Geometry
from mujoco_ros.model.urdf.jaws import slice_jaws
from mujoco_ros.model.urdf.left_out import left_out
from mujoco_ros.model.urdf.link_properties import LinkProperties
from mujoco_ros.model.urdf.motors import add_motors
from mujoco_ros.model.urdf.mujoco_block import read_block, read_block_for_servos
from mujoco_ros.model.urdf.mujoco_elements import add_elements
from mujoco_ros.model.urdf.orientations import quaternions_to_angles
from mujoco_ros.model.urdf.self_contacts import exclude_lasting_contacts
from mujoco_ros.model.urdf.servos import add_servos
from mujoco_ros.model.urdf.skeleton import read_skeleton, with_token_masses


def open_urdf(
    source: ModelSource, content: bytes, settings: ModelSettings, containment: Containment
) -> Document:
    robot = read_document(source, content, settings, containment)
    return Document(source, partial(read_urdf, source, robot), robot)


def read_urdf(
    source: ModelSource,
    robot: Element,
    settings: ModelSettings,
    containment: Containment,
    complete: Callable[[Description, Geometry], None] | None = None,
) -> Description:
    """`complete` may add what URDF cannot say, once the links have their shapes and masses."""
    with_servos = settings.drives == "servo"
    if not with_servos:
        quaternions_to_angles(source, robot)
    block = read_block_for_servos(robot) if with_servos else read_block(robot)
    skeleton, warnings = read_skeleton(source, robot, block.settings)
    trial.try_text(source, ElementTree.tostring(with_token_masses(skeleton), "utf-8"), containment)
    with source.blamed():
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(skeleton, encoding="unicode"))
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    if robot.find("mujoco/option[@integrator]") is None:
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    description = Description(
        spec,
        warnings,
        is_urdf=True,
        anchored=robot.find("link[@name='world']") is not None,
        with_servos=with_servos,
    )
    geometry = Geometry(description, robot, Files(source, settings), str(source))
    geometry.read_files(robot, containment)
    mended = []
    for link in robot.findall("link"):
        containment.check()
        with about(source, link):
            geometry.add(link)
            if (name := link.get("name")) != "world":
                mended.append((name, inertia.set_inertia(spec.body(name), link.find("inertial"))))
    if complete is not None:
        complete(description, geometry)
    mended += [(body.name, inertia.ensure_mass(body)) for body in spec.bodies if body.joints]
    description.warnings += [f"link '{name}': {mend}" for name, mend in mended if mend]
    properties = LinkProperties(robot, description)
    properties.apply()
    description.warnings += [*block.warnings, *left_out(robot, properties.read)]
    description.warnings += add_elements(source, robot, block, spec, containment)
    with source.blamed():
        add_drives = add_servos if description.with_servos else add_motors
        model, data = add_drives(description, robot, settings.joints)
        apart = properties.pairs_apart(model)
        exclude_lasting_contacts(description, model, data, geometry.surfaces, apart)
        if not with_servos:
            slice_jaws(spec, model, data, geometry.surfaces)
    return description
