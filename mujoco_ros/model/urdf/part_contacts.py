"""Lets two links collide by convex parts of their meshes, where their hulls would meet too soon.

The parts touch only in explicit pairs. All else still meets the hulls.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.convex_parts import convex_parts
from mujoco_ros.model.urdf.geometry import COLLISION_GROUP
from mujoco_ros.model.urdf.pose_survey import ZERO, Overlap, PoseSurvey, spread
from mujoco_ros.model.urdf.surfaces import Surfaces

ROUGHNESS = 0.005  # The most that a hull or a part may overlap where the meshes do not, in m.
_POSES = 100  # The most further poses in which it is tried which parts meet.


class Findings(NamedTuple):
    """The overlaps of two links' hulls, and some of them by whether the meshes meet there too."""

    overlaps: list[Overlap]
    real: list[Overlap]
    false: list[Overlap]


class PartContacts:
    """Adds parts and their pairs to a robot's spec."""

    def __init__(self, description: Description, survey: PoseSurvey, surfaces: Surfaces) -> None:
        self._description = description
        self._survey = survey
        self._surfaces = surfaces
        self._parts: dict[int, list[mujoco.MjsGeom]] = {}  # By the surveyed geom.
        self._added: list[tuple[mujoco.MjsGeom, mujoco.MjsMesh]] = []
        self._geoms = {geom.name: geom for geom in description.spec.geoms}

    def add(self, links: Sequence[Findings]) -> None:
        """`links` has the findings of each pair of links."""
        for findings in links:
            for overlap in findings.real:
                self._split(overlap.one)
                self._split(overlap.other)
        model, data = self._description.probe()
        paired = set()
        for findings in links:
            for one, other in sorted({(each.one, each.other) for each in findings.real}):
                for parts in self._meeting_parts(model, data, one, other, findings):
                    self._pair(*parts)
                    paired |= {part.name for part in parts}
        for geom, mesh in self._added:
            if geom.name not in paired:
                self._description.spec.delete(geom)
                self._description.spec.delete(mesh)

    def _split(self, geom: int) -> None:
        if geom in self._parts:
            return
        model, spec = self._survey.model, self._description.spec
        whole = self._geoms[model.geom(geom).name]
        if (triangles := self._surfaces.concave_triangles(geom)) is None:
            self._parts[geom] = [whole]
            return
        self._parts[geom] = []
        for number, points in enumerate(convex_parts(triangles)):
            mesh = spec.add_mesh(
                name=f"{whole.name}_part_{number}",
                uservert=points.ravel().tolist(),
                inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            )
            part = whole.parent.add_geom(
                name=mesh.name,
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=mesh.name,
                pos=model.geom_pos[geom],
                quat=model.geom_quat[geom],
                group=COLLISION_GROUP,
                density=0,
                contype=0,
                conaffinity=0,
                friction=whole.friction,
                solref=whole.solref,
                solimp=whole.solimp,
            )
            self._parts[geom].append(part)
            self._added.append((part, mesh))

    def _meeting_parts(
        self, model: mujoco.MjModel, data: mujoco.MjData, one: int, other: int, findings: Findings
    ) -> list[tuple[mujoco.MjsGeom, mujoco.MjsGeom]]:
        """Those that overlap in some pose, and that leave the start and free poses free."""
        pairs = list(itertools.product(self._parts[one], self._parts[other]))
        ids = [(model.geom(first.name).id, model.geom(second.name).id) for first, second in pairs]
        real = {overlap.pose for overlap in findings.real}
        free = {overlap.pose for overlap in findings.false} - real
        meets, blocks = np.zeros((2, len(pairs)), bool)
        others = {overlap.pose for overlap in spread(findings.overlaps, _POSES)}
        for pose in real | free | others:
            data.qpos = self._survey.poses[pose]
            mujoco.mj_kinematics(model, data)
            depths = -np.array([mujoco.mj_geomDistance(model, data, *two, 0, None) for two in ids])
            if pose <= ZERO:
                blocks |= depths > 0
            elif pose in free:
                blocks |= depths > ROUGHNESS
            else:
                meets |= depths > 0
        return list(itertools.compress(pairs, meets & ~blocks))

    def _pair(self, one: mujoco.MjsGeom, other: mujoco.MjsGeom) -> None:
        sliding, turning, rolling = np.minimum(one.friction, other.friction)
        self._description.spec.add_pair(
            geomname1=one.name,
            geomname2=other.name,
            friction=(sliding, sliding, turning, rolling, rolling),
            solref=one.solref,
            solimp=one.solimp,
        )
