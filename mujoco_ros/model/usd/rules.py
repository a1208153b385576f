"""Rule MUJOCO.DJ.002: a stage's MjcActuator prims, and the joints that they drive."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mujoco_ros import limits
from mujoco_ros.errors import ModelError
from mujoco_ros.model.containment import Containment, Job
from mujoco_ros.model.failures import SyntaxFaultError
from mujoco_ros.model.findings import Finding

RULE = "MUJOCO.DJ.002"
RANGES = ("mjc:ctrlRange", "mjc:forceRange")
RANGE_ENDS = tuple(f"{name}:{end}" for name in RANGES for end in ("min", "max"))
ARRAYS = ("mjc:gainPrm", "mjc:biasPrm")


def open_stage(path: Path, containment: Containment | None = None, decode: bool = False) -> Any:
    """After a trial in a child process. With `decode`, that covers MuJoCo's reading of it too."""
    job = Job("usd_trial", (str(path), decode), "reading it", limits.LOAD_MEMORY_BYTES)
    (containment or Containment()).run(path, job)
    return open_tried_stage(path)


def open_tried_stage(path: Path) -> Any:
    try:
        from pxr import Tf, Usd
    except ImportError:
        raise ModelError(
            f"{path}: reading USD needs the `usd` extra: pip install usd-core"
        ) from None
    try:
        return Usd.Stage.Open(str(path))
    except Tf.ErrorException as error:
        raise SyntaxFaultError(
            f"{path}: cannot open the stage: {' '.join(str(error).split())}"
        ) from None


def prims_of(stage: Any) -> list[Any]:
    """The active ones, those inside instances too."""
    from pxr import Usd

    return list(stage.Traverse(Usd.TraverseInstanceProxies()))


def actuators_of(stage: Any) -> list[Any]:
    return [prim for prim in prims_of(stage) if prim.GetTypeName() == "MjcActuator"]


def authored(prim: Any, name: str) -> Any:
    attribute = prim.GetAttribute(name)
    return attribute.Get() if attribute and attribute.HasAuthoredValue() else None


def targets_of(actuator: Any) -> list[Any]:
    relationship = actuator.GetRelationship("mjc:target")
    return list(relationship.GetTargets()) if relationship else []


def _applies(prim: Any, schema: str) -> bool:
    """By the metadata, since MuJoCo's schemas need not be registered."""
    schemas = prim.GetMetadata("apiSchemas")
    return bool(schemas) and schema in schemas.GetAddedOrExplicitItems()


def _error(prim: Any, message: str, mend: str) -> Finding:
    return Finding("error", RULE, str(prim.GetPath()), message, mend)


def _is_moving_joint(prim: Any) -> bool:
    from pxr import UsdPhysics

    return bool(prim.IsA(UsdPhysics.Joint) and not prim.IsA(UsdPhysics.FixedJoint))


def _articulated_joints(stage: Any) -> set[Any]:
    """The joints below an articulation root, and those linked to one through bodies and joints."""
    from pxr import UsdPhysics

    prims = prims_of(stage)
    joints = {
        prim.GetPath(): {*joint.GetBody0Rel().GetTargets(), *joint.GetBody1Rel().GetTargets()}
        for prim in prims
        if (joint := UsdPhysics.Joint(prim))
        and not authored(prim, "physics:excludeFromArticulation")
    }
    roots = [prim.GetPath() for prim in prims if _applies(prim, "PhysicsArticulationRootAPI")]
    found = {
        path
        for path, bodies in joints.items()
        if any(prim.HasPrefix(root) for prim in (path, *bodies) for root in roots)
    }
    while True:
        bodies = set().union(*(joints[path] for path in found))
        if not (more := {path for path in joints.keys() - found if joints[path] & bodies}):
            return found
        found |= more


def _check_target(stage: Any, actuator: Any, articulated: set[Any]) -> Iterator[Finding]:
    targets = targets_of(actuator)
    if len(targets) != 1:
        yield _error(
            actuator, f"mjc:target has {len(targets)} targets", "give it exactly one joint"
        )
    elif not (target := stage.GetPrimAtPath(targets[0])) or not target.IsActive():
        yield _error(actuator, f"mjc:target {targets[0]} does not exist", "point it at a joint")
    elif not _is_moving_joint(target):
        yield _error(
            actuator,
            f"mjc:target {targets[0]} is a {target.GetTypeName()}",
            "point it at a joint that is not fixed",
        )
    elif not _applies(target, "MjcJointAPI"):
        yield _error(
            actuator, f"mjc:target {targets[0]} lacks MjcJointAPI", "apply that schema to the joint"
        )
    elif targets[0] not in articulated:
        yield _error(
            actuator,
            f"mjc:target {targets[0]} is in no articulation",
            "link it to a body with PhysicsArticulationRootAPI",
        )


def is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def check_values(actuator: Any) -> Iterator[Finding]:
    for name in RANGES:
        low, high = (authored(actuator, f"{name}:{end}") for end in ("min", "max"))
        if (low is None) != (high is None):
            yield _error(actuator, f"{name} has only one of min and max", "author both, or neither")
        elif low is not None and not (is_finite(low) and is_finite(high)):
            yield _error(actuator, f"{name} is {low} to {high}", "make both finite numbers")
        elif low is not None and low > high:
            yield _error(actuator, f"{name} has min {low:g} above max {high:g}", "swap them")
    for name in ARRAYS:
        values = authored(actuator, name)
        if values is not None and not (
            hasattr(values, "__len__") and len(values) and all(map(is_finite, values))
        ):
            yield _error(
                actuator, f"{name} is {values}", "make it a non-empty array of finite numbers"
            )
    if authored(actuator, "mjc:biasType") == "":
        yield _error(
            actuator, "mjc:biasType is empty", 'set it, to "none" or "affine" say, or remove it'
        )


def _authored_type(prim: Any, name: str) -> str:
    """Where MuJoCo's schemas are registered, the attribute itself reports the schema's type."""
    from pxr import Usd

    specs = prim.GetAttribute(name).GetPropertyStack(Usd.TimeCode.Default())
    return next((str(spec.typeName) for spec in specs if spec.HasDefaultValue()), "")


def single_precision(actuator: Any) -> list[str]:
    """The attributes that MuJoCo's loader drops without a word, since it asks for doubles."""
    present = (name for name in (*RANGE_ENDS, *ARRAYS) if authored(actuator, name) is not None)
    return [name for name in present if _authored_type(actuator, name).startswith("float")]


def check_stage(stage: Any) -> list[Finding]:
    findings: list[Finding] = []
    actuators, articulated = actuators_of(stage), _articulated_joints(stage)
    for actuator in actuators:
        findings += [*_check_target(stage, actuator, articulated), *check_values(actuator)]
        if dropped := single_precision(actuator):
            message = f"MuJoCo's own loader drops `float` values: {', '.join(dropped)}"
            findings.append(
                Finding(
                    "warning",
                    "usd-float",
                    str(actuator.GetPath()),
                    message,
                    "author them as `double`",
                )
            )
    driven = {target for actuator in actuators for target in targets_of(actuator)}
    for prim in prims_of(stage):
        if (
            _is_moving_joint(prim)
            and _applies(prim, "MjcJointAPI")
            and prim.GetPath() not in driven
        ):
            findings.append(_error(prim, "no active MjcActuator targets this joint", "add one"))
    return findings
