"""Tries a robot in many poses, and notes which of its links overlap in each."""

import collections
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model.start_pose import follow_leaders, joint_couplings

ZERO = 1  # The pose nearest to zero. Only the rest pose comes before it.
FIRST_SWEEP = 400  # The poses before it are random. From it on, one joint moves at a time.
Pair = tuple[int, int]  # Of bodies, the lower id first.

_SCALAR = (int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE))
_SWEEP = 17  # Poses over the range of each joint alone.
_SWEPT_JOINTS = 64
_SEARCH = 60  # Steps of a search for a deeper overlap.
_PROGRESS = 5e-4  # The least that one of them must gain, in m.
_CONTACTS = 100_000  # The survey ends when it has seen so many.


class Overlap(NamedTuple):
    """Two geoms whose hulls overlap in a pose, by `depth` in m."""

    depth: float
    pose: int
    one: int
    other: int


def spread(overlaps: list[Overlap], most: int) -> list[Overlap]:
    """Some of them, evenly from the first to the last."""
    indices = np.linspace(0, len(overlaps) - 1, min(most, len(overlaps)))
    return [overlaps[index] for index in indices.round().astype(int)]


def _leading_joints(model: mujoco.MjModel) -> list[int]:
    """The hinges and slides that follow no other."""
    followers = set(model.eq_obj1id[joint_couplings(model)].tolist())
    scalar = np.isin(model.jnt_type, _SCALAR).nonzero()[0].tolist()
    return [joint for joint in scalar if joint not in followers]


def _ranges(model: mujoco.MjModel, joints: list[int]) -> NDArray[np.float64]:
    """A row of lower ends, and one of upper ends."""
    is_limited = model.jnt_limited[joints].astype(bool)
    return np.where(is_limited[:, None], model.jnt_range[joints], (-np.pi, np.pi)).T


def _poses(model: mujoco.MjModel, rest: NDArray[np.float64]) -> NDArray[np.float64]:
    """The rest pose, the one nearest to zero, random ones, and each joint's sweep from rest."""
    joints = _leading_joints(model)
    if not joints:
        return np.array([rest, rest])
    addresses, (low, high) = model.jnt_qposadr[joints], _ranges(model, joints)
    poses = np.tile(rest, (FIRST_SWEEP, 1))
    poses[ZERO, addresses] = np.clip(0, low, high)
    poses[2:, addresses] = np.random.default_rng(0).uniform(low, high, poses[2:, addresses].shape)
    sweeps = np.tile(rest, (min(len(joints), _SWEPT_JOINTS), _SWEEP, 1))
    for index, sweep in enumerate(sweeps):
        sweep[:, addresses[index]] = np.linspace(low[index], high[index], _SWEEP)
    poses = np.vstack([poses, *sweeps])
    follow_leaders(model, poses)
    return poses


class PoseSurvey:
    """The overlaps of each pair of links, deepest first. The poses are the same in every load."""

    def __init__(self, model: mujoco.MjModel, rest: NDArray[np.float64]) -> None:
        self.model = model
        self.data = mujoco.MjData(model)
        self.poses = list(_poses(model, rest))
        self.overlaps: dict[Pair, list[Overlap]] = collections.defaultdict(list)
        couplings = joint_couplings(model)
        self._leaders = dict(
            zip(model.eq_obj1id[couplings], model.eq_obj2id[couplings], strict=True)
        )
        seen = 0
        for pose in range(len(self.poses)):
            seen += self._note_overlaps(pose)
            if seen > _CONTACTS and pose >= ZERO:
                break
        for overlaps in self.overlaps.values():
            overlaps.sort(reverse=True)

    def take(self, pose: int) -> None:
        """Places the geoms of `data`."""
        self.data.qpos = self.poses[pose]
        mujoco.mj_kinematics(self.model, self.data)

    def deepen(self, overlap: Overlap) -> list[Overlap]:
        """Ever deeper overlaps of the same geoms, in further poses that a local search finds."""
        model, joints = self.model, _leading_joints(self.model)
        addresses, (low, high) = model.jnt_qposadr[joints], _ranges(model, joints)
        steps = np.random.default_rng(0).normal(size=(_SEARCH, len(joints))) * (high - low) / 20
        found = [overlap]
        for step in steps:
            pose = self.data.qpos
            pose[:] = self.poses[found[-1].pose]
            pose[addresses] = np.clip(pose[addresses] + step, low, high)
            follow_leaders(model, pose[np.newaxis])
            mujoco.mj_kinematics(model, self.data)
            depth = -mujoco.mj_geomDistance(model, self.data, overlap.one, overlap.other, 0, None)
            if depth > found[-1].depth + _PROGRESS:
                found.append(overlap._replace(depth=depth, pose=len(self.poses)))
                self.poses.append(pose.copy())
        return found[1:]

    def joints_between(self, pair: Pair) -> int:
        """How many joints move one link against the other. A mimic linkage counts as one."""
        model, (one, other), joints = self.model, pair, set()
        while one != other:
            one, other = max(one, other), min(one, other)  # A parent has a lower id.
            first = model.body_jntadr[one]
            joints |= set(range(first, first + model.body_jntnum[one]))
            one = model.body_parentid[one]
        return len({self._leaders.get(joint, joint) for joint in joints})

    def _note_overlaps(self, pose: int) -> int:
        self.take(pose)
        mujoco.mj_collision(self.model, self.data)
        contacts, depths = self.data.contact, dict[tuple[int, int], float]()
        for (one, other), distance in zip(
            contacts.geom.tolist(), contacts.dist.tolist(), strict=True
        ):
            depths[one, other] = max(-distance, depths.get((one, other), 0.0))
        for (one, other), depth in depths.items():
            first, second = sorted(self.model.geom_bodyid[[one, other]].tolist())
            self.overlaps[first, second].append(Overlap(depth, pose, one, other))
        return len(contacts)
