"""Reads any supported model file, and compiles it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import mujoco

from mujoco_ros.config.settings import ModelSettings
from mujoco_ros.errors import ModelError
from mujoco_ros.model.source import ModelSource


@dataclass
class Description:
    """A model before it is compiled."""

    spec: mujoco.MjSpec
    warnings: list[str] = field(default_factory=list)
    # Where joints start unless the settings say otherwise, if that is not the model's zero.
    rest_positions: dict[str, float] = field(default_factory=dict)


def read_description(source: ModelSource, settings: ModelSettings) -> Description:
    if source.path is not None and not source.path.is_file():
        raise ModelError(f"{source}: no such model file")
    with source.blamed():
        if source.path is None:
            return Description(mujoco.MjSpec.from_string(source.text))
        return Description(mujoco.MjSpec.from_file(str(source.path)))


def compile_model(
    source: ModelSource, settings: ModelSettings, edit: Callable[[mujoco.MjSpec], None] | None
) -> tuple[mujoco.MjModel, Description | None]:
    """An MJB file is compiled already, and so has no description."""
    if source.path is not None and source.path.suffix.lower() == ".mjb":
        if edit is not None or settings != ModelSettings():
            raise ModelError(f"{source}: model.* and edit_spec cannot change a compiled MJB file")
        with source.blamed():
            return mujoco.MjModel.from_binary_path(str(source.path)), None
    description = read_description(source, settings)
    if edit is not None:
        edit(description.spec)
    with source.blamed():
        return description.spec.compile(), description
