"""Warns of driven wheels that cannot move their robot."""

from collections.abc import Collection, Iterator

import mujoco

from mujoco_ros.model.description import Description

_LEAST_GRIP = 0.05  # As a coefficient of friction.


def _solids(body: mujoco.MjsBody) -> Iterator[mujoco.MjsGeom]:
    """Its own, and those of what is fixed to it."""
    yield from (geom for geom in body.geoms if geom.contype)
    for child in body.bodies:
        if not child.joints:
            yield from _solids(child)


def warn_of_slipping(description: Description, wheels: Collection[str]) -> None:
    slipping = []
    for wheel in wheels:
        if wheel in description.roles:
            solids = list(_solids(description.spec.joint(wheel).parent))
            if solids and all(
                geom.condim == 1 or geom.friction[0] < _LEAST_GRIP for geom in solids
            ):
                slipping.append(wheel)
    if slipping:
        description.warnings.append(
            f"the driven wheels {', '.join(slipping)} have a friction below {_LEAST_GRIP}, so they"
            " will spin in place; raise their <mu1> and <mu2>, or drive the base with `planar_move`"
        )
