"""The scene of a URDF without a world, and cameras that look at something."""

import mujoco
import numpy as np
import pytest
from support.urdf import CRATE, robot

SMALL = {"eye": {"width": 64, "height": 48}}


@pytest.fixture
def load(make_env, write):
    def load(urdf=CRATE, **model):
        options = {f"model.{key}": value for key, value in model.items()}
        cameras = SMALL if "cameras" in model else {}
        return make_env(write("robot.urdf", urdf), cam_config=cameras, **options)

    return load


def test_a_camera_sees_a_blue_sky_and_a_floor_with_a_pattern(load):
    env = load(cameras={"eye": {"pose": "1 1 0.3", "look_at": "2 2 0.3"}})
    picture = env.camera("eye").copy_rgb().astype(int)
    red, _, blue = picture[0, 32]
    assert blue > red + 30
    assert np.ptp(picture[-5, :, 0]) > 10


def test_the_shadow_travels_with_a_floating_robot(load):
    env = load(base="floating", pose="30 0 0.5 1 0.2 0.3 0.4")
    with env.locked() as (model, data):
        (sun,) = model.light_castshadow.nonzero()[0]
        before = data.light_xdir[sun].copy()
    env.step(200)
    with env.locked() as (_, data):
        to_robot = data.body("crate").xpos - data.light_xpos[sun]
        assert before[2] < -0.8
        np.testing.assert_allclose(data.light_xdir[sun], before)
        np.testing.assert_allclose(to_robot / np.linalg.norm(to_robot), before, atol=1e-6)


@pytest.mark.parametrize("scale", [0.5, 1, 20])
def test_the_free_camera_frames_the_robot_wherever_it_is(load, scale):
    with load(robot(), pose="5 -3 1", scale=scale).locked() as (model, data):
        camera = mujoco.MjvCamera()
        mujoco.mjv_defaultFreeCamera(model, camera)
        own = model.geom_bodyid > 0
        offsets = np.linalg.norm(data.geom_xpos[own] - camera.lookat, axis=1)
        half_view = camera.distance * np.tan(np.radians(model.vis.global_.fovy / 2))
        assert 0.4 < (offsets + model.geom_rbound[own]).max() / half_view < 1
        assert model.vis.map.zfar * model.stat.extent > 49


def test_servos_keep_their_plain_scene(load):
    with load(drives="servo").locked() as (model, _):
        assert model.ntex == 0
        assert not model.light_castshadow.any()


def sight(env):
    """The camera's position, and the directions of its view and of the picture's top."""
    with env.locked() as (_, data):
        turn = data.camera("eye").xmat.reshape(3, 3)
        return data.camera("eye").xpos.copy(), -turn[:, 2], turn[:, 1].copy()


@pytest.mark.parametrize("point", ["1 0 2", [1, 0, 2], "[1, 0, 2]"])
def test_a_camera_looks_at_a_point_with_z_up(load, point):
    _, view, top = sight(load(cameras={"eye": {"pose": "4 4 2", "look_at": point}}))
    np.testing.assert_allclose(view, [-0.6, -0.8, 0], atol=1e-12)
    np.testing.assert_allclose(top, [0, 0, 1], atol=1e-12)


def test_a_camera_looks_straight_down_with_y_up(load):
    _, view, top = sight(load(cameras={"eye": {"pose": "0 0 2", "look_at": "0 0 0"}}))
    np.testing.assert_allclose([view, top], [[0, 0, -1], [0, 1, 0]], atol=1e-12)


def test_a_camera_keeps_facing_a_body(load):
    env = load(
        base="floating", pose="0 0 5", cameras={"eye": {"pose": "2 0 1", "look_at": "crate"}}
    )
    env.step(200)
    position, view, _ = sight(env)
    way = env.get_body_state("crate").pose.position - position
    np.testing.assert_allclose(view, way / np.linalg.norm(way), atol=1e-3)


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        ({"pose": "1 0 0", "look_at": "crat"}, "no such body 'crat'; the model has crate"),
        ({"look_at": "1 2"}, "must be a point `x y z`, or the name of a body"),
        ({"look_at": [1, 2, float("nan")]}, "must be a point"),
        ({"pose": "1 0 0", "look_at": "1 0 0"}, "is where the camera stands"),
        ({"body": "crate", "look_at": "crate"}, "is where the camera stands"),
        ({"pose": "1 0 0 0 0 1", "look_at": "crate"}, "in place of an orientation"),
    ],
)
def test_a_look_at_that_cannot_be_is_refused(load, camera, message):
    with pytest.raises(ValueError, match=rf"model\.cameras\.eye\.look_at.*{message}"):
        load(cameras={"eye": camera})
