"""Stock URDFs from example-robot-data."""

from xml.etree import ElementTree

import numpy as np
import pytest
from support.models import stock_urdf
from support.pictures import labels

from mujoco_ros import JointTarget

ARMS = ["panda.urdf", "ur5_robot.urdf", "ur10_robot.urdf", "xarm7.urdf", "so101.urdf"]
OTHERS = [
    "go2.urdf",
    "solo12.urdf",
    "anymal_b_simple_description/robots/anymal.urdf",
    "pr2.urdf",
    "tiago.urdf",
]
CAMERA = {"eye": {"pose": "0 -2.5 0.4 1 1 0 0"}}


def turn(axis, angle):
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def forward_kinematics(robot, positions):
    """Each link's 4x4 pose, from the URDF alone."""
    by_child = {joint.find("child").get("link"): joint for joint in robot.findall("joint")}

    def vector(joint, tag, attribute, default):
        element = joint.find(tag)
        return np.array(
            (default if element is None else element.get(attribute, default)).split(), float
        )

    def pose(link):
        if (joint := by_child.get(link)) is None:
            return np.eye(4)
        origin, motion, (x, y, z) = np.eye(4), np.eye(4), np.eye(3)
        roll, pitch, yaw = vector(joint, "origin", "rpy", "0 0 0")
        origin[:3, :3], origin[:3, 3] = (
            turn(z, yaw) @ turn(y, pitch) @ turn(x, roll),
            vector(joint, "origin", "xyz", "0 0 0"),
        )
        if joint.get("type") == "prismatic":
            motion[:3, 3] = vector(joint, "axis", "xyz", "1 0 0") * positions[joint.get("name")]
        elif joint.get("type") != "fixed":
            motion[:3, :3] = turn(
                vector(joint, "axis", "xyz", "1 0 0"), positions[joint.get("name")]
            )
        return pose(joint.find("parent").get("link")) @ origin @ motion

    return {link.get("name"): pose(link.get("name")) for link in robot.findall("link")}


@pytest.mark.parametrize("name", ARMS + OTHERS)
def test_a_stock_robot_loads_runs_and_has_its_links_where_the_urdf_says(make_env, name):
    path = stock_urdf(name)
    env = make_env(
        path,
        **{"model.cameras": CAMERA},
        cam_config={"eye": {"stream_type": 4, "width": 160, "height": 120}},
    )
    start = env.step_and_observe(0)
    seen = env.step_and_observe(1000)
    if name in ARMS:
        np.testing.assert_allclose(seen.position, start.position, atol=1e-4)
        targets = dict(
            zip(
                seen.joint_names[:3],
                (np.add(start.position[:3], [0.4, -0.3, 0.2])).tolist(),
                strict=True,
            )
        )
        seen = env.step_and_observe(1000, joints=targets)
        np.testing.assert_allclose(seen.position[:3], list(targets.values()), atol=1e-4)
    robot = ElementTree.parse(path).getroot()
    positions = dict(zip(seen.joint_names, seen.position, strict=True))
    visible = np.unique(labels(env.camera("eye").copy_segment()))
    with env.locked() as (model, data):
        assert sum("_visual" in model.geom(label - 1).name for label in visible if label) >= 4
        assert {model.body(body).name for body in model.geom_bodyid[model.geom_group == 2]} == {
            link.get("name") for link in robot.findall("link[visual]")
        }
        for link, pose in forward_kinematics(robot, positions).items():
            np.testing.assert_allclose(data.body(link).xpos, pose[:3, 3], atol=1e-6)
            np.testing.assert_allclose(data.body(link).xmat, pose[:3, :3].ravel(), atol=1e-6)


def test_a_free_quadruped_starts_on_the_floor_and_stays_up(make_env):
    env = make_env(stock_urdf("go2.urdf"), **{"model.base": "floating"})
    env.step(1000)
    assert env.get_body_state("base").pose.position[2] > 0.3


def test_tiago_drives_on_its_frictionless_casters(make_env):
    env = make_env(stock_urdf("tiago.urdf"), **{"model.base": "floating"}, render_offscreen=False)
    wheels = {f"wheel_{side}_joint": JointTarget(velocity=3) for side in ("left", "right")}
    env.step_and_observe(1000, joints=wheels)
    assert env.get_body_state("base_link").pose.position[0] > 0.5


def test_no_follower_keeps_pr2s_gripper_from_opening(make_env):
    env = make_env(stock_urdf("pr2.urdf"), render_offscreen=False)
    seen = env.step_and_observe(500, joints={"r_gripper_l_finger_joint": 0.5})
    opening = seen.position[seen.joint_names.index("r_gripper_l_finger_joint")]
    assert opening == pytest.approx(0.5, abs=0.02)
