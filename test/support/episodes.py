"""An episode of the zoo model that uses all that a saved state has to hold."""

import hashlib

from mujoco_ros import JointTarget, Pose
from support.plugins import plugin

PLUGINS = [plugin("Pusher")]


def eventful_start(env):
    env.reset(seed=11)
    env.reset()
    env.set_gravity([0, 0.5, -9])
    env.set_geom_properties("box", size=[0.15, 0.1, 0.12], body_mass=2)
    joints = {"shoulder": 0.3, "elbow": JointTarget(-0.5, kp=20, kd=0.5)}
    env.step_and_observe(160, joints=joints, mocap={"target": Pose((1, 1, 1))})
    env.apply_wrench("box", force=[5, 0, 0], duration=0.3)
    env.step(13)


def carry_on(env):
    """Runs 500 steps, and returns a digest of what was seen."""
    digest = hashlib.sha256()
    for _ in range(50):
        seen = env.step_and_observe(10)
        digest.update(b"".join([seen.position, seen.effort, *seen.sensors.values()]))
    digest.update(repr(env.get_body_state("box").pose).encode())
    return digest.hexdigest()
