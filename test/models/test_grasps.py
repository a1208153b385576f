"""Hands close on a 0.2 kg box at their speed limit, and carry it through coarse targets."""

import numpy as np
import pytest
from support import robots
from support.models import mjcf, stock_urdf

from mujoco_ros import Pose

BOX = mjcf('<body><freejoint/><geom name="box" type="box" size=".015 .015 .015" mass=".2"/></body>')
PANDA = {f"panda_joint{n}": at for n, at in enumerate([0, -0.3, 0, -2, 0, 1.8, 0.8], 1)}
SO101 = {
    "shoulder_pan": 0,
    "shoulder_lift": -0.3,
    "elbow_flex": -0.3,
    "wrist_flex": 1.2,
    "wrist_roll": 0,
}
# The arm's pose; the finger joint with its open and closed positions and its speed; the box's place.
HANDS = {
    "panda.urdf": (PANDA, ("panda_finger_joint1", 0.04, 0, 0.2), ("panda_hand", (0, 0, 0.103))),
    "so101.urdf": (SO101, ("gripper", 1, -0.1, 10), ("gripper_frame_link", (-0.016, 0, -0.008))),
    50: ({"swing": 0}, ("grip", 0, 0.8, 0.5), ("palm", (0, 0, 0.1))),
    1000: ({"swing": 0}, ("grip", 0, 0.8, 0.5), ("palm", (0, 0, 0.1))),
}


def place_and_depth(env, hand):
    with env.locked() as (model, data):
        body, box = data.body(hand), model.geom("box/box").id
        depths = [-contact.dist for contact in data.contact if box in contact.geom]
        return body.xmat.reshape(3, 3).T @ (data.body("box").xpos - body.xpos), max(depths)


@pytest.mark.parametrize("name", HANDS)
def test_a_hand_carries_a_box(make_env, write, name):
    pose, (finger, opened, closed, speed), (hand, place) = HANDS[name]
    path = (
        stock_urdf(name) if isinstance(name, str) else write("hand.urdf", robots.linkage_hand(name))
    )
    start = {"joint_map": pose | {finger: opened}}
    env = make_env(path, initial_joint_positions=start, gravity="0 0 0", render_offscreen=False)
    env.spawn(BOX, "box", pose=Pose(place, frame=hand))
    closing = [env.step_and_observe(5, joints={finger: closed}) for _ in range(150)]
    column = closing[0].joint_names.index(finger)
    assert max(abs(seen.velocity[column]) for seen in closing) == pytest.approx(speed, rel=0.02)
    env.set_gravity((0, 0, -9.81))
    grasped, _ = place_and_depth(env, hand)
    for tick in range(100):
        swings = 0.3 * np.sin(tick * (0.25 + 0.025 * np.arange(len(pose))))
        env.step_and_observe(50, joints=dict(zip(pose, list(pose.values()) + swings, strict=True)))
        now, depth = place_and_depth(env, hand)
        assert depth < 0.001
        assert np.linalg.norm(now - grasped) < 0.001


def test_a_box_that_is_caught_as_it_falls_stays(make_env, write):
    finger = {"shape": '<box size="0.01 0.02 0.04"/>', "mass": 0.03, "inertia": 3e-5}
    limit = {"lower": 0, "upper": 0.04, "effort": 40, "velocity": 0.2}
    hand = robots.urdf(
        '<link name="world"/>',
        robots.link("a", at="0.005 0 0", **finger),
        robots.link("b", at="-0.005 0 0", **finger),
        robots.joint("a", "world", "a", "prismatic", "0 0 1", "1 0 0", **limit),
        robots.joint(
            "b", "world", "b", "prismatic", "0 0 1", "-1 0 0", '<mimic joint="a"/>', **limit
        ),
    )
    env = make_env(write("hand.urdf", hand), initial_joint_positions={"joint_map": {"a": 0.016}})
    env.spawn(BOX, "box", pose=Pose((0, 0, 1)))
    env.step_and_observe(5000, joints={"a": 0})
    assert env.get_body_state("box").pose.position[2] > 0.9995
