"""Lets a gripper with one moving jaw grasp with its true faces.

Its fixed jaw is one mesh with its palm, and the convex hull of that fills the mouth with a wedge,
from which everything slips. So those meshes collide in slices.
"""

import re

import mujoco
import numpy as np

from mujoco_ros.model.urdf.surfaces import Floats, MeshFiles, Surfaces

_JAW_NAMES = re.compile("grip|jaw|claw", re.IGNORECASE)
_SLICES = 8
_THINNEST = 1e-3  # In m. The hull of a flat slice could not be computed.


def _lone_jaws(model: mujoco.MjModel) -> list[int]:
    """The hinges that are named as jaws, and are the only joints beyond their palms."""
    carriers = model.body_weldid[model.body_parentid[model.jnt_bodyid]].tolist()
    return [
        joint
        for joint, (body, carrier) in enumerate(zip(model.jnt_bodyid, carriers, strict=True))
        if model.jnt_type[joint] == int(mujoco.mjtJoint.mjJNT_HINGE)
        and carriers.count(carrier) == 1
        and body not in carriers
        and _JAW_NAMES.search(f"{model.joint(joint).name} {model.body(body).name}")
    ]


def _slices(triangles: Floats, along: Floats) -> list[Floats]:
    """The corners of the mesh between each two of some evenly spaced planes."""
    starts, ends = triangles.reshape(-1, 3), np.roll(triangles, 1, axis=1).reshape(-1, 3)
    start_heights, end_heights = starts @ along, ends @ along
    levels = np.linspace(start_heights.min(), start_heights.max(), _SLICES + 1)
    cuts = []
    for level in levels:
        crosses = (start_heights < level) != (end_heights < level)
        share = (level - start_heights[crosses]) / (end_heights - start_heights)[crosses]
        cuts.append(starts[crosses] + share[:, None] * (ends - starts)[crosses])
    slices = []
    for number in range(_SLICES):
        within = (levels[number] <= start_heights) & (start_heights <= levels[number + 1])
        slices.append(np.unique(np.vstack([starts[within], *cuts[number : number + 2]]), axis=0))
    return [points for points in slices if _is_solid(points)]


def _is_solid(points: Floats) -> bool:
    if len(points) < 4:
        return False
    centred = points - points.mean(axis=0)
    flattest = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return bool(np.ptp(centred @ flattest) > _THINNEST)


def _replace(spec: mujoco.MjSpec, model: mujoco.MjModel, geom: int, slices: list[Floats]) -> None:
    name = model.geom(geom).name
    # Once geoms have been added, MuJoCo 3.14's `spec.geom(name)` gives another one.
    whole = next(each for each in spec.geoms if each.name == name)
    for number, points in enumerate(slices):
        mesh = spec.add_mesh(name=f"{whole.name}_slice_{number}", uservert=points.ravel().tolist())
        part = whole.parent.add_geom(name=mesh.name, type=whole.type, meshname=mesh.name)
        part.pos = model.geom_pos[geom]
        part.quat = model.geom_quat[geom]
        for field in (
            "group",
            "rgba",
            "density",
            "priority",
            "condim",
            "friction",
            "solref",
            "solimp",
        ):
            setattr(part, field, getattr(whole, field))
    whole.contype = whole.conaffinity = 0
    whole.density = 0


def slice_jaws(
    spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData, files: MeshFiles
) -> None:
    """`model` is `spec`, in its rest pose."""
    surfaces = Surfaces(model, data, files)
    for joint in _lone_jaws(model):
        jaw = model.jnt_bodyid[joint]
        parts = [jaw, model.body_weldid[model.body_parentid[jaw]]]
        is_solid = np.isin(model.body_weldid[model.geom_bodyid], parts) & (model.geom_contype != 0)
        for geom in is_solid.nonzero()[0]:
            if (triangles := surfaces.concave_triangles(geom)) is None:
                continue
            hinge = (data.xanchor[joint] - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(
                3, 3
            )
            outward = triangles.reshape(-1, 3) - hinge
            lengths = np.linalg.norm(outward, axis=1)
            if lengths.max() > _reach(model, data, joint) / 2:  # Else it is a motor or a cover.
                _replace(spec, model, geom, _slices(triangles, outward[lengths.argmax()]))


def _reach(model: mujoco.MjModel, data: mujoco.MjData, joint: int) -> float:
    """About how long the moving jaw is."""
    own = model.body_weldid[model.geom_bodyid] == model.jnt_bodyid[joint]
    distances = np.linalg.norm(data.geom_xpos[own] - data.xanchor[joint], axis=1)
    return float((distances + model.geom_rbound[own]).max(initial=0))
