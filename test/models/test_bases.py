"""Wheeled bases from URDF go where they are sent."""

import cmath
import math

import numpy as np
import pytest
from support.models import mjcf, qpos_of
from support.robots import FOUR_WHEELER, SWIVEL, ros2_control, two_wheeler

from mujoco_ros import Pose
from mujoco_ros_plugins.motion import Motion

BASES = {
    "plain": two_wheeler(),
    "damped wheels": two_wheeler(dynamics='<dynamics damping="2" friction="0.5"/>'),
    "spheres for wheels": two_wheeler().replace(
        '<cylinder radius="0.05" length="0.03"/>', '<sphere radius="0.05"/>'
    ),
    "caster": two_wheeler(rear=SWIVEL),
    "caster and ros2_control": two_wheeler(
        rear=SWIVEL + ros2_control(left="velocity", right="velocity")
    ),
    "off the axle": two_wheeler(axle=0.15),
    "skid-steered": FOUR_WHEELER,
}


class Base:
    """It has no `model.base`: the plugin makes it float."""

    def __init__(self, make_env, write, name):
        more = ["2"] if name == "skid-steered" else []
        wheels = {
            f"{side}_wheel_names": [side + end for end in ("", *more)] for side in ("left", "right")
        }
        plugin = {"type": "diff_drive", "cmd_vel_timeout": 0, **wheels}
        self.env = make_env(
            write("base.urdf", BASES[name]), MujocoPlugins=[plugin], render_offscreen=False
        )
        self.plugin = self.env._server.loader.scene.host.plugins[0].plugin
        self.env.step(100)

    def drive(self, forward, turn, seconds):
        """The true place at the end, as a complex number, and the angle that it has turned."""
        self.plugin.context.submit(lambda *_: self.plugin.command(Motion(forward, turn))).result()
        yaws = [0.0]
        for _ in range(2 * seconds):
            self.env.step(250)
            x, y, _, w, _, _, z = qpos_of(self.env)[:7]
            yaws.append(2 * math.atan2(z, w))
        return complex(x, y), np.unwrap(yaws)[-1]


@pytest.mark.parametrize("name", BASES)
@pytest.mark.parametrize(("forward", "turn"), [(0.2, 0), (0, 1), (0.2, 0.5)])
def test_it_covers_the_distance_and_the_angle_and_its_odometry_agrees(
    make_env, write, name, forward, turn
):
    base = Base(make_env, write, name)
    place, angle = base.drive(forward, turn, 5)
    axle = 0.15 if name == "off the axle" else 0
    rolled = forward / turn * (cmath.exp(5j * turn) - 1) / 1j if turn else 5 * forward
    assert abs(place - (rolled + axle * (1 - cmath.exp(5j * turn)))) < 0.02
    assert angle == pytest.approx(5 * turn, rel=0.02, abs=0.02)
    x, y, _ = base.plugin.odometry_transform().position
    assert abs(complex(x, y) - place) < 0.02


def test_a_robot_that_is_put_into_the_floor_rises_and_is_not_thrown(make_env, write):
    env = Base(make_env, write, "plain").env
    env.set_body_state("base_link", pose=Pose((0, 0, -0.05)))
    heights = []
    for _ in range(50):
        env.step(10)
        heights.append(qpos_of(env)[2])
    assert max(heights) < 0.06
    assert heights[-1] == pytest.approx(0.05, abs=1e-3)


def test_a_robot_that_is_spawned_without_a_pose_stands_on_the_ground(make_env):
    env = make_env(mjcf('<geom type="plane" size="0 0 1"/>'))
    env.spawn(BASES["plain"], "rover")
    assert env.get_body_state("rover").pose.position[2] == pytest.approx(0.05, abs=1e-4)
    env.spawn(BASES["plain"], "sunk", pose=Pose((3, 0, 0.01)))
    assert env.get_body_state("sunk").pose.position[2] == 0.01


@pytest.mark.parametrize("name", ["plain", "caster", "skid-steered"])
@pytest.mark.parametrize("downhill", [(1, 0), (0, 1)])
def test_it_stays_parked_on_a_slope(make_env, write, name, downhill):
    base, slope = Base(make_env, write, name), math.radians(5)
    base.env.set_gravity([*(9.81 * math.sin(slope) * np.array(downhill)), -9.81 * math.cos(slope)])
    assert abs(base.drive(0, 0, 5)[0]) < 0.002
