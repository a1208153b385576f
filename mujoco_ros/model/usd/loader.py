"""Loads a USD stage through MuJoCo's decoder, and makes up for what that drops."""

import collections
import importlib.metadata
import math
from pathlib import Path
from typing import Any

import mujoco

from mujoco_ros.errors import ModelError
from mujoco_ros.model import assets
from mujoco_ros.model.containment import Containment
from mujoco_ros.model.description import Description
from mujoco_ros.model.failures import FormatError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.model.usd import rules

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
_REFERENCES = {
    "actuators": ("target", "refsite", "slidersite"),
    "equalities": ("name1", "name2"),
    "sensors": ("objname", "refname"),
}


def has_decoder() -> bool:
    try:
        return importlib.metadata.version("mujoco-usd") == str(mujoco.__version__)
    except importlib.metadata.PackageNotFoundError:
        return False


def _refuse_what_would_crash(source: ModelSource, stage: Any) -> None:
    """The decoder follows targets without checking them, and nothing checks its numbers."""
    for actuator in rules.actuators_of(stage):
        place, targets = f"{source}: {actuator.GetPath()}", rules.targets_of(actuator)
        if (
            len(targets) != 1
            or not (target := stage.GetPrimAtPath(targets[0]))
            or not target.IsActive()
        ):
            raise ModelError(
                f"{place}: mjc:target must name exactly one prim that exists [{rules.RULE}]"
            )
        ends = [rules.authored(actuator, name) for name in rules.RANGE_ENDS]
        arrays = [x for name in rules.ARRAYS for x in rules.authored(actuator, name) or ()]
        if any(x is not None and math.isnan(x) for x in (*ends, *arrays)):
            raise ModelError(f"{place}: a range or a gain is NaN [{rules.RULE}]")


def _keep_single_precision(spec: mujoco.MjSpec, stage: Any) -> None:
    for prim in rules.actuators_of(stage):
        actuator = spec.actuator(str(prim.GetPath()))
        for name in rules.single_precision(prim) if actuator else ():
            _, field, *end = name.lower().split(":")
            values, target = rules.authored(prim, name), getattr(actuator, field)
            if end:
                target[("min", "max").index(end[0])] = values
            else:
                target[: len(values)] = list(values)[: len(target)]


def _shorten_names(spec: mujoco.MjSpec) -> None:
    """The decoder names things by their prim paths. Those that stay unique keep the last part."""
    renamed = {}
    for elements in (spec.joints, spec.actuators, spec.cameras):
        leaves = collections.Counter(element.name.rpartition("/")[2] for element in elements)
        for element in elements:
            if element.name and leaves[leaf := element.name.rpartition("/")[2]] == 1:
                renamed[element.name] = leaf
    # A tendon's path cannot be renamed, so the joints in it keep their names.
    for tendon in spec.tendons:
        for wrap in tendon.path:
            renamed.pop(getattr(wrap.target, "name", ""), None)
    for element in (*spec.joints, *spec.actuators, *spec.cameras):
        element.name = renamed.get(element.name, element.name)
    for kind, fields in _REFERENCES.items():
        for element in getattr(spec, kind):
            for field in fields:
                setattr(
                    element, field, renamed.get(getattr(element, field), getattr(element, field))
                )


def read_usd(source: ModelSource, containment: Containment) -> Description:
    if not has_decoder():
        raise FormatError(
            f"{source}: MuJoCo {mujoco.__version__} is installed without its USD decoder. Install a"
            ' release that has one, as in pip install "mujoco[usd]==4.1.0", and rebuild mujoco_ros'
        )
    stage = rules.open_stage(Path(source.mujoco_path()), containment, decode=True)
    return decode_stage(source, stage)


def decode_stage(source: ModelSource, stage: Any) -> Description:
    _refuse_what_would_crash(source, stage)
    with source.blamed():
        spec = mujoco.MjSpec.from_file(source.mujoco_path())
        assets.hold_files(spec)
    _keep_single_precision(spec, stage)
    _shorten_names(spec)
    broken = [finding for finding in rules.check_stage(stage) if finding.rule == rules.RULE]
    return Description(spec, [f"{found.place}: {found.message} [{found.rule}]" for found in broken])
