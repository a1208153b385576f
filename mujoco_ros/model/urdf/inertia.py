"""A link's mass and inertia, mended where no body could have them."""

from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from mujoco_ros.model.urdf.document import numbers
from mujoco_ros.model.urdf.geometry import origin

_TENSOR = (("ixx", "ixy", "ixz"), ("ixy", "iyy", "iyz"), ("ixz", "iyz", "izz"))
_TOKEN_MASS = 1e-3
_TOKEN_RADIUS = 0.01  # Of gyration, m.
_WATER = 1000.0


def set_inertia(body: mujoco.MjsBody, inertial: Element | None) -> str:
    """Returns what had to be mended, if anything."""
    mass = 0.0 if inertial is None else numbers(inertial.find("mass"), "value", 0)[0]
    if inertial is None or mass <= 0:
        return "its negative mass is taken as 0" if mass < 0 else ""
    given = inertial.find("inertia")
    moments, axes = np.linalg.eigh([[numbers(given, key, 0)[0] for key in row] for row in _TENSOR])
    mended = moments.copy()
    if moments[2] < 1e-14:
        mended[:] = max(mass * _TOKEN_RADIUS**2, 1e-12)
    mended = np.maximum(mended, max(mended[2] * 1e-6, 1e-14))
    # No moment can exceed the sum of the other two. Raising those errs on the stable side.
    mended[:2] += max(0.0, mended[2] * (1 + 1e-9) - mended[:2].sum()) / 2
    axes[:, 0] *= np.linalg.det(axes)
    body.ipos, turn = origin(inertial)
    principal, total = np.empty(4), np.empty(4)
    mujoco.mju_mat2Quat(principal, axes.ravel())
    mujoco.mju_mulQuat(total, turn, principal)
    body.mass, body.inertia, body.iquat, body.explicitinertial = mass, mended, total, True
    if np.abs(mended - moments).max() <= 1e-5 * mended[2]:
        return ""
    shown = [", ".join(f"{moment:.3g}" for moment in each) for each in (moments, mended)]
    return f"no body has the principal moments of inertia {shown[0]}; using {shown[1]}"


def welded_to(body: mujoco.MjsBody) -> list[mujoco.MjsBody]:
    """The body, and those below it that have no joint in between."""
    group = [body]
    for member in group:  # It grows on the way.
        group += [child for child in member.bodies if not child.joints]
    return group


def ensure_mass(body: mujoco.MjsBody) -> str:
    """For a body that moves. Returns what had to be mended, if anything."""
    group = welded_to(body)
    solids = [geom for part in group for geom in part.geoms if geom.contype]
    if any(part.mass > 0 for part in group) or any(geom.density > 0 for geom in solids):
        return ""
    for geom in solids:
        geom.density = _WATER
    if solids:
        return "it moves but has no mass; its collision shapes get the density of water"
    body.mass = _TOKEN_MASS
    body.inertia = [_TOKEN_MASS * _TOKEN_RADIUS**2] * 3
    body.ipos = [0, 0, 0]
    body.explicitinertial = True
    return f"it moves but has no mass; using {_TOKEN_MASS} kg"
