"""Distortion, noise and depth in millimetres, against OpenCV and plain geometry."""

import functools

import cv2
import numpy as np
import pytest
from support.models import mjcf
from support.pictures import centroid, labels

from mujoco_ros import AccessError, ConfigError

WIDTH, HEIGHT = 320, 240
BARREL = (-0.28, 0.07, 0.002, -0.003, 0.0)
PINCUSHION = (0.2, -0.05, -0.004, 0.001, 0.02)
FAINT = (0.01, 0.0, 0.0, 0.0, 0.0)
TO_OPTICAL = np.array([1, -1, -1])
MARKERS = np.array([[x, y, 2.0] for x in (-0.9, -0.4, 0.1, 0.85) for y in (-0.63, 0.05, 0.6)])
RIM = 0.06 * np.array([[np.cos(turn), np.sin(turn), 0] for turn in np.arange(32) * np.pi / 16])
# Flat and glowing, so that a marker's centre is that of its image. The wall is z = 3 + x / 2.
BOARD = mjcf(
    '<camera name="eye" resolution="320 240" sensorsize=".0048 .0036" focal=".0042 .004"'
    ' principalpixel="7 -4"/>'
    '<geom type="box" size="9 9 1e-6" pos="0 0 -3" zaxis=".5 0 1" rgba="0 .5 0 1" material="lit"/>'
    + "".join(
        f'<geom type="cylinder" size=".06 1e-4" pos="{x} {y} {z}" rgba="1 0 0 1" material="lit"/>'
        for x, y, z in MARKERS * TO_OPTICAL
    ),
    '<asset><material name="lit" emission="1"/></asset><visual><headlight active="0"/></visual>',
)
WALLS = mjcf(
    '<camera name="eye"/><camera name="twin"/>'
    '<geom type="box" size=".1 9 1e-5" pos="-.3 0 -1"/><geom type="box" size=".6 9 .1" pos=".6 0 -3.1"/>'
    '<geom type="box" size="9 9 .1" pos="0 20 -70"/>'
)
NOISY = {"stream_type": 7, "width": 160, "height": 120, "noise": 0.02, "depth_noise": "0.002 0.003"}


@pytest.fixture(params=["any", "cpu"])
def make_env(make_env, request):
    """Every test here holds behind both painters."""
    return functools.partial(make_env, render_backend=request.param)


def project(camera, points):
    zero = np.zeros(3)
    return cv2.projectPoints(points, zero, zero, camera.intrinsics, camera.distortion)[0][:, 0]


def centre_of(picture_or_outline):
    moments = cv2.moments(picture_or_outline)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def check_markers(camera):
    expected = [centre_of(np.float32(project(camera, marker + RIM))) for marker in MARKERS]
    ids, red = labels(camera.copy_segment()), camera.copy_rgb()[..., 0].astype(float)
    assert ids.shape == (HEIGHT, WIDTH)
    for label, pixel in enumerate(expected, 2):
        assert np.linalg.norm(centroid(ids == label) - pixel) < 0.25
        around = cv2.dilate(np.uint8(ids == label), np.ones((5, 5)))
        assert np.linalg.norm(centre_of(red * around) - pixel) < 0.25


def check_the_wall(camera):
    """Out to the corners, each depth is where OpenCV's ray of that pixel meets the wall."""
    ids, depth = labels(camera.copy_segment()), camera.copy_depth()
    assert (ids > 0).all()
    np.testing.assert_allclose(depth[ids > 1], 2, atol=1e-3)
    rows, columns = (each[::7] for each in np.nonzero(ids == 1))
    z = depth[rows, columns]
    x = (z - 3) * 2
    y = (rows - camera.intrinsics[1, 2]) / camera.intrinsics[1, 1] * z
    for _ in range(20):  # Finds the point of that depth which lands in the pixel's row.
        landed = project(camera, np.stack([x, y, z], axis=1))
        y += (rows - landed[:, 1]) / camera.intrinsics[1, 1] * z
        if np.abs(rows - landed[:, 1]).max() < 0.05:
            break
    errors = np.abs(landed[:, 0] - columns)
    assert np.quantile(errors, 0.9) < 0.05
    assert errors.max() < 0.5


@pytest.mark.parametrize("distortion", [BARREL, PINCUSHION, FAINT])
def test_every_plane_agrees_with_project_points(make_env, distortion):
    camera = make_env(
        BOARD, cam_config={"eye": {"stream_type": 7, "distortion": distortion}}
    ).camera("eye")
    assert tuple(camera.distortion) == distortion
    np.testing.assert_allclose(camera.intrinsics[0], [280, 0, 152.5], atol=1e-3)
    check_markers(camera)
    check_the_wall(camera)


def test_the_lens_follows_an_edit_of_the_focal_length(make_env):
    env = make_env(BOARD, cam_config={"eye": {"stream_type": 7, "distortion": BARREL}})
    camera = env.camera("eye")
    camera.copy_rgb()
    with env.locked() as (model, _):
        model.cam_intrinsic[0, :2] *= 0.9
    assert camera.intrinsics[0, 0] == pytest.approx(252)
    check_markers(camera)
    check_the_wall(camera)


def test_corners_that_no_ray_reaches_are_filled_and_warned_of(make_env, caplog):
    env = make_env(BOARD, cam_config={"eye": {"stream_type": 7, "distortion": "-0.4 0 0 0"}})
    check_markers(env.camera("eye"))
    assert np.isfinite(env.camera("eye").copy_depth()).all()
    assert caplog.text.count("cam_config.eye.distortion gives no ray for the outer") == 1


def test_noise_has_its_deviation_and_leaves_misses_and_labels_alone(make_env):
    clean = NOISY | {"noise": 0, "depth_noise": 0}
    env = make_env(WALLS, cam_config={"eye": NOISY, "twin": clean})
    noisy, exact = env.step_and_observe(0, cameras=["eye", "twin"]).frames.values()
    np.testing.assert_array_equal(noisy.segment, exact.segment)
    np.testing.assert_array_equal(noisy.depth == np.inf, exact.depth == np.inf)
    for label, deviation in ((1, 0.005), (2, 0.029)):
        wall = labels(exact.segment) == label
        errors = noisy.depth[wall] - exact.depth[wall]
        assert errors.std() == pytest.approx(deviation, rel=0.05)
        assert abs(errors.mean()) < deviation / 15
    errors = (noisy.rgb[wall].astype(float) - exact.rgb[wall]) / 255
    assert errors.std() == pytest.approx(0.02, rel=0.03)
    assert abs(errors.mean()) < 0.001
    assert noisy.rgb[exact.rgb == 0].max() < 25  # Black does not wrap around.


def test_noise_depends_on_the_seed_the_episode_the_camera_and_the_step_alone(make_env):
    config = {"seed": 5, "cam_config": {"eye": NOISY | {"frequency": 100}, "twin": NOISY}}
    watched, lone = make_env(WALLS, **config), make_env(WALLS, **config)
    watched.camera("eye").enable_frames(2)
    for _ in range(3):
        watched.step(5)
        watched.camera("twin").copy_rgb()
    earlier, later = watched.camera("eye").history("rgb", 2)
    camera = lone.camera("eye")
    lone.step(10)
    saved, depth = lone.save_state(), camera.copy_depth()
    np.testing.assert_array_equal(camera.copy_rgb(), earlier)
    others = [later, lone.camera("twin").copy_rgb()]
    for seed in (None, 6):
        lone.reset(seed=seed)
        lone.step(10)
        others.append(camera.copy_rgb())
    for other in others:
        assert (other != earlier).mean() > 0.5
    lone.restore_state(saved)
    np.testing.assert_array_equal(camera.copy_depth(), depth)


def test_a_policy_under_evaluation_cannot_get_rid_of_the_noise(make_env):
    config = {"eval_mode": True, "admin_hash": "secret", "eval_allow_step": True}
    env, rehearsal = (make_env(WALLS, cam_config={"eye": NOISY}, **config) for _ in range(2))
    camera = env.camera("eye")
    depth = camera.copy_depth()
    assert depth[np.abs(depth - 1) < 0.1].std() == pytest.approx(0.005, rel=0.1)
    assert (rehearsal.camera("eye").copy_depth() != depth)[np.isfinite(depth)].mean() > 0.99
    for attempt in (
        functools.partial(env.set_parameters, {"cam_config.eye.depth_noise": 0}),
        functools.partial(env.reset, seed=1),
        functools.partial(camera.resize, 320, 240),
    ):
        with pytest.raises(AccessError):
            attempt()
    camera.enable_frames(2)  # Each way to ask gives the same noise, so none can be averaged away.
    np.testing.assert_array_equal(camera.history("depth", 1)[0], depth)
    np.testing.assert_array_equal(camera.borrow_latest_depth(), depth)
    observed = env.step_and_observe(0, cameras=["eye"]).frames["eye"]
    np.testing.assert_array_equal(observed.depth, depth)


def test_depth_in_millimetres(make_env):
    metres = {"stream_type": 6, "width": 80, "height": 60, "far": 100}
    camera = make_env(WALLS, cam_config={"eye": metres | {"depth_encoding": "16UC1"}}).camera("eye")
    ids, depth = labels(camera.copy_segment()), camera.borrow_latest_depth()
    assert depth.dtype == np.uint16
    assert not depth.flags.writeable
    assert [set(depth[ids == label].tolist()) for label in range(4)] == [{0}, {1000}, {3000}, {0}]


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("distortion", "0.1 0.2", "k1 k2 p1 p2 k3"),
        ("distortion", "0.1 0 0 0 0", "orthographic"),
        ("noise", 5, "less than or equal to 1"),
        ("depth_noise", "-0.1 0", "`a b`"),
        ("depth_encoding", "mono16", "16UC1"),
    ],
)
def test_what_cannot_be_drawn_is_refused(make_env, key, value, reason):
    model = mjcf('<camera name="eye" projection="orthographic"/>')
    with pytest.raises(ConfigError, match=f"cam_config.eye.*{reason}"):
        make_env(model, cam_config={"eye": {key: value}})
