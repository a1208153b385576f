"""Mends the inertias of a wheeled robot that has far more than fits into it.

Files have such values by default, or to calm Gazebo's solver. On stiff contacts, the base would
rock from wheel to wheel without end, and barely turn.
"""

import numpy as np

from mujoco_ros.errors import some_of
from mujoco_ros.model.description import Description
from mujoco_ros.model.sdf.trees import Tree

_MARGIN = 2.0  # By which a link's radius of gyration must exceed the whole robot's diagonal.
_SMALLEST = 0.1  # The least diagonal, in m. The size of a mesh is not known here.


def _diagonal(tree: Tree) -> float:
    """Of a box around its joints and its shapes, roughly."""
    points = [branch.joint.pose[:3, 3] for branch in tree.branches if branch.joint]
    for link in tree.links:
        for shape in link.shapes:
            centre = (link.pose @ shape.pose)[:3, 3]
            reach = 0 if shape.kind == "mesh" else np.abs(shape.size).max() / 2
            points += [centre - reach, centre + reach]
    return max(float(np.linalg.norm(np.ptp(points, axis=0))), _SMALLEST)


def mend_inertias(description: Description, tree: Tree, endless_joints: int) -> None:
    if tree.root is None or endless_joints < 2 or not tree.branches:
        return
    diagonal, mended = _diagonal(tree), []
    for link in tree.links:
        body = description.spec.body(link.name)
        if max(body.inertia) > body.mass * (_MARGIN * diagonal) ** 2 > 0:
            body.inertia = body.inertia * body.mass * diagonal**2 / 12 / max(body.inertia)
            mended.append(f"'{link.name}'")
    if mended:
        description.warnings.append(
            f"the links {some_of(mended)} have more inertia than fits into a robot of"
            f" {diagonal:.2g} m, which would rock on its wheels; they get that of its size"
        )
