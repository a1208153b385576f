"""Reads any supported model file, and compiles it."""

import re
from collections.abc import Callable, Collection
from functools import partial

import mujoco

from mujoco_ros.config.settings import JointSettings, ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model import assets, model_folder, trial
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description, Role, check_names
from mujoco_ros.model.document import Document
from mujoco_ros.model.failures import FormatError, SyntaxFaultError
from mujoco_ros.model.grip import warn_of_slipping
from mujoco_ros.model.joint_overrides import settings_of
from mujoco_ros.model.load_options import apply_load_options
from mujoco_ros.model.mjcf import ARCHIVE_SUFFIXES, read_mjcf
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.start_pose import JointPositions
from mujoco_ros.model.usd.loader import USD_SUFFIXES, read_usd

XML_SUFFIXES = (".xml", ".mjcf", ".urdf", ".xacro", ".sdf", ".world")
_PROLOGUE = re.compile(rb"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<![^>]*(?:>|\Z)", re.DOTALL)
_FORMATS = "the formats are MJCF, MJB, URDF, SDF, xacro and USD"


def _root_tag(content: bytes) -> str:
    found = re.search(rb"<([\w:.-]+)", _PROLOGUE.sub(b"", content[: 1 << 20].replace(b"\0", b"")))
    return found[1].decode() if found else ""


def _describe_mjcf(source: ModelSource, _: ModelSettings, containment: Containment) -> Description:
    return Description(read_mjcf(source, containment))


def _describe_usd(source: ModelSource, _: ModelSettings, containment: Containment) -> Description:
    return read_usd(source, containment)


def open_model(source: ModelSource, settings: ModelSettings, containment: Containment) -> Document:
    """XML is told apart by its root, not by its suffix."""
    containment.check()
    source = model_folder.chosen(source)
    source.require_file()
    if source.suffix == ".mjb":
        return Document(source, None)
    if source.suffix in USD_SUFFIXES:
        return Document(source, partial(_describe_usd, source))
    if source.suffix in ARCHIVE_SUFFIXES:
        return Document(source, partial(_describe_mjcf, source))
    content = source.content()
    root = _root_tag(content)
    if root == "robot":
        from mujoco_ros.model.urdf.reader import open_urdf  # Other models start sooner without.

        return open_urdf(source, content, settings, containment)
    if root == "sdf":
        from mujoco_ros.model.sdf.reader import open_sdf  # Likewise.

        return open_sdf(source, settings, containment)
    if root != "mujoco":
        if root or source.suffix not in ("", *XML_SUFFIXES):
            found = f"its root element is <{root}>" if root else "unknown kind of file"
            raise FormatError(f"{source}: {found}; {_FORMATS}")
        emptiness = "" if content else "empty, so it is "
        raise SyntaxFaultError(f"{source}: it is {emptiness}not XML; {_FORMATS}")
    return Document(source, partial(_describe_mjcf, source))


def _read_binary(source: ModelSource, containment: Containment) -> mujoco.MjModel:
    trial.try_file(source, "binary", containment)
    with source.blamed():
        model = mujoco.MjModel.from_binary_path(source.mujoco_path())
        check_names(model)
    return model


def _with_driven(wheels: Collection[str], settings: ModelSettings) -> ModelSettings:
    """They get motors even if <ros2_control> leaves them out, unless the settings say otherwise."""
    joints = dict(settings.joints)
    for wheel in wheels:
        if settings_of(wheel, settings.joints).passive is None:
            joints[wheel] = joints.get(wheel, JointSettings()).model_copy(update={"passive": False})
    return settings.model_copy(update={"joints": joints})


def describe(
    document: Document,
    settings: ModelSettings,
    containment: Containment,
    wheels: Collection[str],
    moves_base: bool = False,
) -> tuple[Description, bool]:
    """As the file has it, and whether it is a URDF that moves over the ground: by those wheels, or
    because a plugin `moves_base` itself."""
    if document.describe is None:
        raise FormatError(f"{document.source}: a compiled MJB file cannot be part of another model")
    if settings.drives == "servo":
        wheels = ()
        moves_base = False
    description = document.describe(_with_driven(wheels, settings), containment)
    for wheel in description.roles.keys() & wheels:
        is_driven = description.roles[wheel].kind == "driven"
        if is_driven and settings_of(wheel, settings.joints).passive is None:
            description.roles[wheel] = Role("driven", "the plugin of a mobile base names it")
    has_wheels = description.is_urdf and any(wheel in description.roles for wheel in wheels)
    if has_wheels and not moves_base:
        warn_of_slipping(description, wheels)
    is_moved = has_wheels or (moves_base and description.is_urdf)
    return description, is_moved and not description.anchored


def _as_scenery(settings: ModelSettings) -> ModelSettings:
    return ModelSettings(
        base="fixed", package_paths=settings.package_paths, xacro_args=settings.xacro_args
    )


def open_world(settings: ModelSettings, containment: Containment) -> Document | None:
    """That of `model.world`. An SDF model will do, as scenery."""
    if settings.world is None:
        return None
    source = model_folder.chosen(ModelSource(settings.world))
    source.require_file()
    if source.suffix in ARCHIVE_SUFFIXES or _root_tag(source.content()) != "sdf":
        return Document(source, partial(_describe_mjcf, source))
    return open_model(source, _as_scenery(settings), containment)


def compile_model(
    document: Document,
    settings: ModelSettings,
    edit: Callable[[mujoco.MjSpec], None] | None = None,
    lenient: bool = False,
    containment: Containment | None = None,
    wheels: Collection[str] = (),
    initial: JointPositions | None = None,
    moves_base: bool = False,
    around: Document | None = None,
) -> tuple[mujoco.MjModel, Description | None]:
    """An MJB file has no description. `lenient` skips settings that name what the model lacks.
    `wheels` are the joints by which plugins drive the robot over the ground. `initial` has the
    positions in which joints start, so that a floating robot is set down in that pose. `around` is
    `model.world`, if that has been opened already."""
    containment = containment or Containment()
    source = document.source
    if document.describe is None:
        if edit is not None or settings != ModelSettings():
            raise ModelError(f"{source}: model.* and edit_spec cannot change a compiled MJB file")
        return _read_binary(source, containment), None
    description, is_mobile = describe(document, settings, containment, wheels, moves_base)
    if is_mobile and settings.base == "model":
        settings = settings.model_copy(update={"base": "floating"})
    around = around or open_world(settings, containment)
    world = describe(around, _as_scenery(settings), containment, ())[0] if around else None
    with source.blamed():
        apply_load_options(description, settings, lenient, containment, world, initial)
    containment.check()
    if edit is not None:
        edit(description.spec)
    with source.blamed():
        if edit is not None:
            assets.hold_files(description.spec)
        model = description.compile()
    containment.check()
    return model, description
