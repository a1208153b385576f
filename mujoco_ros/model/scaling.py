"""Scales a model's size or its actuators, before it is compiled."""

from typing import Any

import mujoco
import numpy as np

# The fields of each kind of element that hold lengths, masses and inertias, with the power of
# the scale by which they grow at constant density.
_POWERS: dict[str, dict[str, int]] = {
    "bodies": {"pos": 1, "ipos": 1, "mass": 3, "inertia": 5, "fullinertia": 5},
    "frames": {"pos": 1},
    "geoms": {"pos": 1, "size": 1, "fromto": 1, "mass": 3},
    "sites": {"pos": 1, "size": 1, "fromto": 1},
    "joints": {"pos": 1},
    "cameras": {"pos": 1},
    "lights": {"pos": 1},
    "meshes": {"scale": 1},
    "hfields": {"size": 1},
    "flexes": {"radius": 1, "vert": 1},
}


def _multiply(element: Any, field: str, factor: float) -> None:
    value = getattr(element, field)
    setattr(
        element, field, value * factor if isinstance(value, float) else np.array(value) * factor
    )


def _scale_couplings(spec: mujoco.MjSpec, slides: set[str], scale: float) -> None:
    for equality in spec.equalities:
        if equality.type in (mujoco.mjtEq.mjEQ_CONNECT, mujoco.mjtEq.mjEQ_WELD):
            equality.data[:6] *= scale
        elif equality.type == mujoco.mjtEq.mjEQ_JOINT:
            own, other = (
                scale if name in slides else 1.0 for name in (equality.name1, equality.name2)
            )
            equality.data[:5] *= own / other ** np.arange(5)
    for tendon in spec.tendons:
        if len(tendon.path) and tendon.path[0].type != mujoco.mjtWrap.mjWRAP_JOINT:
            _multiply(tendon, "range", scale)
            tendon.springlength = np.where(tendon.springlength < 0, -1, tendon.springlength * scale)


def scale_size(spec: mujoco.MjSpec, scale: float) -> None:
    """Forces stay as they are: see `scale_gains`."""
    for kind, powers in _POWERS.items():
        for element in getattr(spec, kind):
            for field, power in powers.items():
                _multiply(element, field, scale**power)
    slides = [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_SLIDE]
    for joint in slides:
        for field in ("range", "ref", "springref"):
            _multiply(joint, field, scale)
    names = {joint.name for joint in slides}
    for actuator in spec.actuators:
        if actuator.target in names and actuator.biasprm[1] < 0:  # A position servo.
            _multiply(actuator, "ctrlrange", scale)
    _scale_couplings(spec, names, scale)


def scale_gains(spec: mujoco.MjSpec, factor: float) -> None:
    for actuator in spec.actuators:
        if actuator.gaintype == mujoco.mjtGain.mjGAIN_MUSCLE:
            for parameters in (actuator.gainprm, actuator.biasprm):
                parameters[2 if parameters[2] > 0 else 3] *= factor  # Its force, or what sets it.
        else:
            actuator.gainprm[:3] *= factor
            actuator.biasprm[: 2 if actuator.biasprm[2] > 0 else 3] *= factor  # Or a damping ratio.
        _multiply(actuator, "forcerange", factor)
    for joint in spec.joints:
        _multiply(joint, "actfrcrange", factor)
