"""Finds the things that a draw has put within one another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from mujoco_ros.scenario import shapes
from mujoco_ros.scenario.variations import Variation

_TOUCHING = 1e-6  # m. Less depth than this is rounding.
_SETTLED = 2e-3  # m. The most by which a loose thing may have sunk into what it rests on.


class Clash(NamedTuple):
    """`mover` is the place, among those that move bodies, of the variation to draw again."""

    mover: int
    body: int
    other_body: int


class Spacing:
    """Compares a drawn start with the model's own, whose overlaps with the surroundings are meant:
    a post may stand in the ground, and a cube may start in a tray."""

    def __init__(self, model: mujoco.MjModel, movers: Sequence[Variation]) -> None:
        self._model = model
        self._bodies = [
            one.index if one.kind == "body" else int(model.jnt_bodyid[one.index]) for one in movers
        ]
        self._placed = {n for n, one in enumerate(movers) if one.kind == "body"}
        mover_of = np.full(model.nbody, -1)
        for mover in np.argsort(self._bodies, kind="stable"):  # The nearest above a body counts.
            mover_of[shapes.subtree(model, self._bodies[mover])] = mover
        self._mover_of = mover_of[model.geom_bodyid]  # By geom; -1 for none.
        self._geoms = {n: shapes.rigid_geoms(model, self._bodies[n]) for n in self._placed}
        self._is_fixed = model.body_treeid[model.geom_bodyid] < 0  # By geom.
        self._allowed: dict[tuple[int, int], float] = {}
        self._nested: set[tuple[int, int]] = set()

    def learn(self, data: mujoco.MjData) -> None:
        """From the start as it would be without `randomize`."""
        self._allowed = {}
        for first, second, depth in self._overlaps(data):
            movers = {self._mover_of[first], self._mover_of[second]}
            are_fixed = self._is_fixed[first] and self._is_fixed[second]
            if not movers <= self._placed:
                limit = depth if are_fixed else min(depth, _SETTLED)
                self._allowed[first, second] = max(limit, self._allowed.get((first, second), 0.0))
        self._nested = set(self._nestings(data))

    def clashes(self, data: mujoco.MjData) -> list[Clash]:
        found, bodies = [], self._model.geom_bodyid
        for first, second, depth in self._overlaps(data):
            if depth > self._allowed.get((first, second), 0.0) + _TOUCHING:
                lesser, greater = sorted((first, second), key=self._mover_of.__getitem__)
                found.append(Clash(self._mover_of[greater], bodies[greater], bodies[lesser]))
        for inner, outer in self._nestings(data):
            if (inner, outer) not in self._nested:
                found.append(Clash(max(inner, outer), self._bodies[inner], self._bodies[outer]))
        return found

    def _overlaps(self, data: mujoco.MjData) -> Iterator[tuple[int, int, float]]:
        """Pairs of geoms that do not move together, and how deep they are in each other."""
        model = self._model
        mujoco.mj_kinematics(model, data)
        mujoco.mj_flex(model, data)
        mujoco.mj_collision(model, data)
        contacts = zip(data.contact.geom.tolist(), data.contact.dist.tolist(), strict=True)
        for (first, second), distance in (*contacts, *self._unwatched(data)):
            is_of_geoms = min(first, second) >= 0
            if is_of_geoms and distance < 0 and self._mover_of[first] != self._mover_of[second]:
                yield min(first, second), max(first, second), -distance

    def _unwatched(self, data: mujoco.MjData) -> Iterator[tuple[tuple[int, int], float]]:
        """The distances that contacts may not show: between fixed things, and between placed ones
        that do not collide."""
        model, reach = self._model, self._model.geom_rbound
        is_placed = np.isin(self._mover_of, list(self._placed))
        is_solid = (model.geom_contype | model.geom_conaffinity) != 0
        for geom in (is_placed & is_solid).nonzero()[0]:
            others = is_placed | (self._is_fixed & self._is_fixed[geom])
            others &= is_solid & (self._mover_of < self._mover_of[geom]) & (reach > 0)
            apart = np.linalg.norm(data.geom_xpos - data.geom_xpos[geom], axis=1)
            for other in (others & (apart < reach + reach[geom])).nonzero()[0]:
                yield (geom, other), mujoco.mj_geomDistance(model, data, geom, other, 1e-3, None)

    def _nestings(self, data: mujoco.MjData) -> Iterator[tuple[int, int]]:
        """The placed bodies whose origin is within another's box, as a cube's is in a bin."""
        placed = sorted(self._placed)
        points = data.xpos[[self._bodies[mover] for mover in placed]]
        for outer in (mover for mover in placed if len(self._geoms[mover])):
            body, geoms = self._bodies[outer], self._geoms[outer]
            spans = np.linalg.norm(data.geom_xpos[geoms] - data.xpos[body], axis=1)
            reach = 2 * (spans + self._model.geom_rbound[geoms]).max()  # Past the box's corners.
            for index in (np.linalg.norm(points - data.xpos[body], axis=1) < reach).nonzero()[0]:
                is_other = placed[index] != outer
                if is_other and shapes.in_box_of(self._model, data, body, geoms, points[index]):
                    yield placed[index], outer
