"""Moves the demo's arm through a list of poses, round and round."""

import math

import mujoco

from mujoco_ros import ConfigError, JointTarget, Stage
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import Positive, Section, setting


class TourSettings(Section):
    """The settings of `tour`."""

    joints: tuple[str, ...] = setting(..., "The joints to move.")
    poses: tuple[tuple[float, ...], ...] = setting(
        ..., "One position for each joint.", min_length=1
    )
    seconds: Positive = setting(1.0, "From one pose to the next.")


class Tour(RebindingPlugin):
    """Commands joints through the configured poses, easing in and out of each."""

    Config = TourSettings
    config: TourSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        for joint in self.config.joints:
            self.context.names.find_scalar_joint(joint, "joints")
        if {len(pose) for pose in self.config.poses} != {len(self.config.joints)}:
            raise ConfigError(f"poses: each needs {len(self.config.joints)} positions")
        self.context.every(100.0, self._move, needs=Stage.STATE)

    def _move(self) -> None:
        poses = self.config.poses
        leg, part = divmod(self.context.episode_ns / 1e9 / self.config.seconds, 1)
        start, end = poses[int(leg) % len(poses)], poses[int(leg + 1) % len(poses)]
        blend = (1 - math.cos(math.pi * part)) / 2
        targets = (JointTarget(a + blend * (b - a)) for a, b in zip(start, end, strict=True))
        self.context.command_joints(dict(zip(self.config.joints, targets, strict=True)))
