"""Which links of one robot do not collide with each other."""

import itertools

import mujoco

from mujoco_ros import limits
from mujoco_ros.model.description import Description


def exclude_lasting_contacts(
    description: Description, model: mujoco.MjModel, data: mujoco.MjData
) -> None:
    """Between links that overlap at rest, as convex hulls often do, and between a fixed base and
    the first moving links, which MuJoCo's filter of parent and child lets through."""
    pairs = {tuple(sorted(model.geom_bodyid[geoms].tolist())) for geoms in data.contact.geom}
    solid = sorted({int(body) for body in model.geom_bodyid[model.geom_contype != 0]})
    weld = model.body_weldid
    base = [body for body in solid if weld[body] == 0]
    first = [body for body in solid if weld[body] and weld[model.body_parentid[weld[body]]] == 0]
    if len(pairs) + len(base) * len(first) > limits.EXCLUDED_PAIRS:
        raise ValueError(f"more than {limits.EXCLUDED_PAIRS} pairs of its links touch at rest")
    pairs |= {tuple(sorted(pair)) for pair in itertools.product(base, first)}
    for one, other in sorted(pairs):
        description.spec.add_exclude(
            bodyname1=model.body(one).name, bodyname2=model.body(other).name
        )
