"""Opens an SDF file, which holds a world or a model."""

from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from mujoco_ros.config.settings import IDENTITY, ModelSettings
from mujoco_ros.errors import ModelError, MujocoRosError
from mujoco_ros.model import placement
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.document import Document, Member
from mujoco_ros.model.failures import FormatError
from mujoco_ros.model.sdf import models, poses
from mujoco_ros.model.sdf.files import File, Files
from mujoco_ros.model.sdf.parts import Model
from mujoco_ros.model.sdf.robots import Robot
from mujoco_ros.model.sdf.trees import trees_of
from mujoco_ros.model.sdf.world_spec import WorldBuilder
from mujoco_ros.model.sdf.worlds import World, read_world
from mujoco_ros.model.source import ModelSource


def _flat(pose: poses.Pose) -> tuple[float, ...]:
    return tuple(map(float, [*poses.position_of(pose), *poses.quaternion_of(pose)]))


def _describe_model(
    source: ModelSource,
    robot: Robot,
    pose: tuple[float, ...],
    warnings: list[str],
    settings: ModelSettings,
    containment: Containment,
) -> Description:
    description = robot.describe(settings, containment)
    description.warnings += warnings
    description.own_pose = None if pose == IDENTITY else pose
    if not description.anchored and settings.base != "fixed":
        with source.blamed():
            placement.free_body(description, description.spec.body(robot.base))
    return description


def _describe_world(
    source: ModelSource,
    world: World,
    warnings: list[str],
    settings: ModelSettings,
    containment: Containment,
) -> Description:
    description = WorldBuilder(source, settings, containment).build(world)
    description.warnings += warnings
    return description


def _model_document(
    source: ModelSource, model: Model, pose: tuple[float, ...], warnings: list[str]
) -> Document:
    robot = Robot(source, model, trees_of(model))
    return Document(source, partial(_describe_model, source, robot, pose, warnings), robot.urdf)


def _warnings(files: Files, found: list[Model]) -> list[str]:
    for joint in (joint for model in found for joint in model.joints):
        if joint.kind == "gearbox":
            files.left_out.note("gearbox joints", joint.name)
        elif joint.kind == "screw":
            files.left_out.note("the turning of screw joints, which only slide", joint.name)
    return [*files.warnings, *files.left_out.warnings()]


def _open_world(element: Element, file: File, files: Files) -> Document:
    source, world = file.source, read_world(element, file, files)
    files.check_complete()
    members = tuple(
        Member(name, _flat(pose), _model_document(source, model, IDENTITY, []), model.is_static)
        for name, model, pose in world.occupants
        if model.has_tags
    )
    warnings = _warnings(files, [occupant.model for occupant in world.occupants])
    scenery = [occupant for occupant in world.occupants if not occupant.model.has_tags]
    for occupant in scenery:
        occupant.model.frames.link("__model__")  # Raises now, if its canonical link is missing.
    describe = partial(_describe_world, source, replace(world, occupants=scenery), warnings)
    return Document(source, describe, members=members)


def _open(source: ModelSource, files: Files) -> Document:
    file = files.open(source)
    wholes = [*file.root.findall("world"), *file.root.findall("model")]
    if not wholes:
        raise FormatError(f"{source}: it has neither a <world> nor a <model>")
    for other in (*wholes[1:], *file.root.findall("light")):
        files.left_out.note(f"all but the file's first <{wholes[0].tag}>", other.get("name", ""))
    if wholes[0].tag == "world":
        return _open_world(wholes[0], file, files)
    model = models.ModelReader(files).read(wholes[0], file)
    files.check_complete()
    if not model.links:
        raise ValueError(f"model '{model.name}' has no <link>")
    pose = _flat(models.placement(model).pose)
    return _model_document(source, model, pose, _warnings(files, [model]))


def open_sdf(source: ModelSource, settings: ModelSettings, containment: Containment) -> Document:
    files = Files(source, settings, containment)
    try:
        return _open(source, files)
    except MujocoRosError:
        raise
    except ValueError as error:
        files.check_complete()  # A model that is missing may be the cause.
        raise ModelError(f"{source}: {error}") from None
