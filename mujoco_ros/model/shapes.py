"""An entity that is one box, sphere, cylinder or mesh."""

from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mujoco

from mujoco_ros.config.entities import EntitySettings
from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document
from mujoco_ros.model.reader import open_model
from mujoco_ros.model.source import ModelSource

_GEOM = mujoco.mjtGeom
_BODY = "body"
_WATER = 1000.0
_GREY = (0.7, 0.7, 0.7, 1.0)


def _weigh(geom: mujoco.MjsGeom, shape: EntitySettings) -> None:
    geom.density = _WATER
    if shape.mass is not None:
        geom.mass = shape.mass


def _describe_primitive(shape: EntitySettings, _: ModelSettings, __: Containment) -> Description:
    kind, sizes = _GEOM.mjGEOM_SPHERE, (shape.sphere or 0.0, 0.0, 0.0)
    if shape.box is not None:
        kind, sizes = _GEOM.mjGEOM_BOX, shape.box
    elif shape.cylinder is not None:
        kind, sizes = _GEOM.mjGEOM_CYLINDER, (*shape.cylinder, 0.0)
    spec = mujoco.MjSpec()
    spec.modelname = shape.shapes[0]
    body = spec.worldbody.add_body(name=_BODY)
    body.add_freejoint()
    halves = [size / 2 for size in sizes]
    _weigh(body.add_geom(name="geom", type=kind, size=halves, rgba=shape.rgba or _GREY), shape)
    return Description(spec)


def _describe_mesh(
    shape: EntitySettings, settings: ModelSettings, containment: Containment
) -> Description:
    """As a URDF, whose reader knows more formats than MuJoCo."""
    assert shape.mesh is not None
    robot = Element("robot", name=shape.mesh.stem)
    link = SubElement(robot, "link", name=_BODY)
    for role in ("collision", "visual"):
        part = SubElement(link, role)
        SubElement(SubElement(part, "geometry"), "mesh", filename=str(shape.mesh))
    source = ModelSource.of_text(ElementTree.tostring(robot, encoding="unicode"))
    describe = open_model(source, settings, containment).describe
    assert describe is not None
    description = describe(settings, containment)
    for geom in description.spec.geoms:
        if geom.contype:
            _weigh(geom, shape)
        elif shape.rgba is not None:
            geom.rgba = shape.rgba
    return description


def open_shape(shape: EntitySettings) -> Document:
    if shape.mesh is not None:
        return Document(ModelSource(shape.mesh), partial(_describe_mesh, shape))
    return Document(ModelSource(), partial(_describe_primitive, shape))
