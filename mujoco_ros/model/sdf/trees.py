"""Sorts a model's links into trees. In SDF, joints may form any graph."""

import collections
from dataclasses import dataclass, field
from typing import NamedTuple

from mujoco_ros.model.sdf.frames import MODEL, WORLD
from mujoco_ros.model.sdf.parts import Joint, Link, Model


class Branch(NamedTuple):
    """A link, and what holds it. The joint's own parent may be either of the two."""

    link: Link
    above: str  # A link, or the world.
    joint: Joint | None  # None for a static link.


@dataclass
class Tree:
    """Links that hang together. Without a `root`, they hang from the world."""

    root: Link | None
    branches: list[Branch] = field(default_factory=list)  # Parents come first.
    loops: list[Joint] = field(default_factory=list)  # Each joins two links that are in it already.

    @property
    def links(self) -> list[Link]:
        return [*([self.root] if self.root else []), *(branch.link for branch in self.branches)]

    @property
    def is_rigid(self) -> bool:
        return all(is_fixed(branch.joint) for branch in self.branches)


def is_fixed(joint: Joint | None) -> bool:
    """Old files fix a joint by giving it no room."""
    if joint is None or joint.kind == "fixed":
        return True
    return bool(joint.axes) and all(axis.lower == axis.upper for axis in joint.axes)


class _Forest:
    """Grows one tree after the other, until each link is in one."""

    def __init__(self, model: Model) -> None:
        self.loose = {link.name: link for link in model.links}
        self._joints_at: dict[str, list[Joint]] = collections.defaultdict(list)
        self._used: set[str] = set()
        fixed = {WORLD, *(link.name for link in model.links if link.is_static)}
        for joint in model.joints:
            if joint.kind != "gearbox" and not {joint.parent, joint.child} <= fixed:
                self._joints_at[joint.parent].append(joint)
                self._joints_at[joint.child].append(joint)

    def grow(self, tree: Tree, starts: list[str]) -> Tree:
        """A joint is turned round only if there is no other way to its parent."""
        forward, backward = collections.deque[Joint](), collections.deque[Joint]()
        reached = starts
        while True:
            for name in reached:
                self.loose.pop(name, None)
                for joint in self._joints_at[name]:
                    (forward if joint.parent == name else backward).append(joint)
            if not forward and not backward:
                return tree
            joint, reached = (forward or backward).popleft(), []
            if joint.name in self._used:
                continue
            self._used.add(joint.name)
            for below, above in ((joint.child, joint.parent), (joint.parent, joint.child)):
                if below in self.loose:
                    tree.branches.append(Branch(self.loose[below], above, joint))
                    reached = [below]
            if not reached:
                tree.loops.append(joint)


def trees_of(model: Model) -> list[Tree]:
    """First the one that hangs from the world, if any. The others are free."""
    forest = _Forest(model)
    static = [Branch(link, WORLD, None) for link in model.links if link.is_static]
    anchored = forest.grow(Tree(None, static), [WORLD, *(branch.link.name for branch in static)])
    trees = [anchored] if anchored.branches else []
    children = {joint.child for joint in model.joints}
    canonical = model.frames.link(MODEL)
    for link in sorted(model.links, key=lambda one: (one.name in children, one.name != canonical)):
        if link.name in forest.loose:
            trees.append(forest.grow(Tree(link), [link.name]))
    return trees
