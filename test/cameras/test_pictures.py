import functools

import mujoco
import numpy as np
import pytest
from support.models import ROOT, ZOO, fetch, mjcf
from support.pictures import labels, planes_of

ALL = {"eye": {"stream_type": 7, "width": 161, "height": 121}}
WALL = '<camera name="eye"/><geom name="wall" type="box" size="0.2 0.2 0.1" pos="0 0 -1.1" {}/>'


@pytest.fixture(params=["egl", "cpu"])
def make_env(make_env, request):
    """Every test here holds for both painters."""
    return functools.partial(make_env, render_backend=request.param)


@pytest.mark.parametrize("other", ["", '<geom size="1" pos="100 0 0"/>'])
def test_a_wall_at_one_metre_and_the_sky(make_env, other):
    sky = '<asset><texture type="skybox" builtin="gradient" width="8" height="48"/></asset>'
    depth = make_env(mjcf(WALL.format("") + other, sky), cam_config=ALL).camera("eye").copy_depth()
    hit = np.isfinite(depth)
    assert hit[60, 80] and depth[0, 0] == np.inf and (depth[~hit] == np.inf).all()
    np.testing.assert_allclose(depth[hit], 1.0, atol=1e-3)


def test_fog_fades_colours_alone_and_only_when_asked_for(make_env):
    """The wall is a quarter of the way from where the fog starts to where it ends."""
    fog = '<visual><map fogstart="0.25" fogend="1.25"/><rgba fog="0 0 1 1"/></visual>'
    env = make_env(mjcf(WALL.format(""), f'<statistic extent="2"/>{fog}'), cam_config=ALL)
    clear = planes_of(env.camera("eye"))
    env.set_parameters({"cam_config.eye.fog": True})
    foggy = planes_of(env.camera("eye"))
    expected = 0.75 * clear[0][60, 80] + 0.25 * np.array([0, 0, 255])
    np.testing.assert_allclose(foggy[0][60, 80], expected, atol=2)
    np.testing.assert_equal(foggy[1:], clear[1:])


def test_clipping_and_an_orthographic_camera(make_env):
    env = make_env(
        mjcf(WALL.format("").replace('"eye"', '"eye" projection="orthographic" fovy="1"')),
        cam_config=ALL,
    )
    depth = env.camera("eye").copy_depth()
    assert depth[60, 80] == pytest.approx(1, abs=1e-3) and np.isfinite(depth[:, 80]).sum() in (
        48,
        49,
    )
    assert not env.camera("eye").intrinsics.any()
    env.set_parameters({"cam_config.eye.far": 0.9})
    assert np.isinf(env.camera("eye").copy_depth()).all()


def test_labels_are_exactly_the_visible_geoms_and_do_not_shift(make_env):
    balls = "".join(
        f'<geom size="0.02" pos="{i % 20 * 0.05 - 0.475} {i // 20 * 0.05 - 0.35} -1.2" group="{i % 2}"/>'
        for i in range(300)
    )
    extras = '<geom size="0.1" pos="0 0 5"/><site size="0.01" pos="0.003 0.025 -0.9"/>'
    camera = make_env(mjcf(f'<camera name="eye"/>{balls}{extras}'), cam_config=ALL).camera("eye")
    before = labels(camera.copy_segment())
    assert set(np.unique(before)) == set(range(301))
    assert np.isfinite(camera.copy_depth()[before > 0]).all()
    camera.set_geom_group(0, False)
    np.testing.assert_array_equal(
        labels(camera.copy_segment()), np.where(before % 2 == 0, before, 0)
    )


def test_depth_and_labels_agree_at_every_edge_and_colours_map_to_geoms(make_env):
    env = make_env(ZOO.replace("<site ", '<site group="4" '), cam_config=ALL)
    camera = env.camera("eye")
    ids = labels(camera.copy_segment())
    np.testing.assert_array_equal(ids > 0, np.isfinite(camera.copy_depth()))
    env.set_parameters({"cam_config.eye.use_segid": False})
    pairs = set(zip(ids.ravel(), labels(camera.copy_segment()).ravel(), strict=True))
    assert (
        len(pairs) == len(np.unique(ids)) == len({colour for _, colour in pairs})
        and (0, 0) in pairs
    )


@pytest.mark.parametrize("which", ["arm", "fetch", "lens"])
def test_rgb_matches_mujocos_own_renderer(make_env, which):
    """Within half a grey level on average, with at most 1% of the values off by more than 8."""
    lens = ZOO.replace(
        'resolution="64 48"',
        'resolution="320 240" sensorsize=".004 .003" focal=".003 .004" principalpixel="20 -9"',
    )
    model, name = {
        "arm": (ROOT / "assets/worlds/arm.xml", "workspace_cam"),
        "fetch": (fetch(), "external_camera_0"),
        "lens": (lens, "eye"),
    }[which]
    env = make_env(model, cam_config={name: {"width": 320, "height": 240}})
    env.step(50)
    with env.locked() as (model, data), mujoco.Renderer(model, 240, 320) as renderer:
        for _ in range(2):  # It places endless planes by where the camera was the time before.
            renderer.update_scene(data, name)
        expected = renderer.render().astype(int)
    error = np.abs(env.camera(name).copy_rgb() - expected)
    assert expected.std() > 10 and error.mean() < 0.5 and (error > 8).mean() < 0.01


def test_large_and_small_cameras_work_side_by_side_on_an_unedited_model(make_env):
    sizes = {"external_camera_0": (720, 1280), "head_camera_rgb": (224, 224)}
    env = make_env(
        fetch(), cam_config={name: {"height": h, "width": w} for name, (h, w) in sizes.items()}
    )
    small = env.camera("head_camera_rgb").copy_rgb()
    for name, frames in env.step_and_observe(0, cameras=list(sizes)).frames.items():
        assert frames.rgb.shape == (*sizes[name], 3) and frames.rgb[-20:, -20:].any()
    env.reset()
    np.testing.assert_array_equal(env.camera("head_camera_rgb").copy_rgb(), small)


def test_changes_to_the_live_model_show_in_the_next_frame(make_env):
    assets = (
        '<asset><texture name="t" type="cube" builtin="flat" rgb1="1 1 1" rgb2="1 1 1" width="4"/>'
        '<material name="m" texture="t" specular="0"/><hfield name="h" nrow="2" ncol="2" size="3 3 1 0.1"/></asset>'
    )
    ground = '<geom type="hfield" hfield="h" pos="0 0 -4"/>'
    env = make_env(mjcf(WALL.format('material="m"') + ground, assets), cam_config=ALL)
    camera = env.camera("eye")
    assert camera.copy_rgb()[60, 80].min() > 50 and camera.copy_depth()[5, 5] == pytest.approx(
        4, abs=1e-3
    )
    with env.locked() as (model, _):
        model.tex_data[0::3] = 0
    assert (camera.copy_rgb()[60, 80] > 50).tolist() == [False, True, True]
    with env.locked() as (model, _):
        model.geom("wall").rgba = [1, 1, 0, 1]
        model.geom("wall").size[2] = 0.6
        model.hfield_data[:] = 0.5
    assert (camera.copy_rgb()[60, 80] > 50).tolist() == [False, True, False]
    np.testing.assert_allclose(camera.copy_depth()[[60, 5], [80, 5]], [0.5, 3.5], atol=1e-3)


def test_visual_flags_and_fast_quality_change_the_picture(make_env):
    env = make_env(ZOO, cam_config=ALL)
    camera = env.camera("eye")
    plain, depth = camera.copy_rgb(), camera.copy_depth()
    camera.set_visual_flag(mujoco.mjtVisFlag.mjVIS_JOINT, True)
    assert (camera.copy_rgb() != plain).any()
    camera.set_visual_flag("joint", False)
    np.testing.assert_array_equal(camera.copy_rgb(), plain)
    env.set_parameters({"cam_config.eye.quality": "fast"})
    assert (camera.copy_rgb() != plain).any()
    np.testing.assert_array_equal(camera.copy_depth(), depth)


def test_markers_have_no_depth_and_an_endless_floor_reaches_the_far_plane(make_env):
    scene = '<camera name="eye" pos="0 0 1" xyaxes="0 -1 0 0 0 1"/><geom type="plane" size="0 0 1"/><site name="s" size="0.1" pos="1 0 1" zaxis="0 0 -1"/>'
    env = make_env(
        mjcf(scene, '<statistic extent="0.3"/><sensor><rangefinder site="s"/></sensor>'),
        cam_config=ALL,
    )
    env.set_parameters({"cam_config.eye.far": 200})
    depth = env.camera("eye").copy_depth()[:, 80]
    focal = env.camera("eye").intrinsics[1, 1]
    np.testing.assert_allclose(depth[61:], focal / np.arange(1, 61), rtol=0.01)
    assert np.isinf(depth[:61]).all()
