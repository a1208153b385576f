"""The CPU painter beside the GL one. The tests of pictures and of frames run on both as well."""

import logging
import os
import subprocess
import sys

import numpy as np
import pytest
from support.models import ZOO, mjcf, stock_urdf
from support.pictures import MAY_HAVE_GPU, agreement, planes_of
from support.waiting import wait_until

EYE = '<camera name="eye" pos="0 -2.2 1" xyaxes="1 0 0 0 0.35 1" {}/>'
SUN = '<light pos="0 0 3" dir="0.3 0 -1" directional="true"/>'
SPOT = '<light pos="0 -1.5 2.5" dir="0 1.5 -2.5" diffuse="0.8 0.5 0.3" attenuation="0.5 0.1 0.05"/>'
FLOOR = '<geom type="plane" size="0 0 0.1" material="floor"/>'
ASSETS = """
<statistic extent="2"/>
<visual><quality shadowsize="512"/><rgba haze="0.2 0.3 0.4 1"/></visual>
<asset>
  <texture type="skybox" builtin="gradient" rgb1="0.3 0.5 0.7" rgb2="0 0 0" width="32" height="192"/>
  <texture name="flat" type="2d" builtin="checker" rgb1="0.7 0.6 0.3" rgb2="0.2 0.3 0.4" width="60" height="60"/>
  <texture name="cube" type="cube" builtin="checker" rgb1="0.9 0.2 0.2" rgb2="0.9 0.9 0.9" width="64"/>
  <material name="floor" texture="flat" texuniform="true" texrepeat="2 2" reflectance="0.3"/>
  <material name="flat" texture="flat" texrepeat="2 1"/>
  <material name="cube" texture="cube"/>
  <material name="mirror" rgba="0.2 0.2 0.2 1" reflectance="0.7"/>
  <material name="lamp" rgba="0.2 1 0.2 1" emission="0.6" shininess="1" specular="1"/>
  <mesh name="wedge" vertex="0 0 0 0.4 0 0 0 0.4 0 0 0 0.4"/>
  <hfield name="hill" nrow="3" ncol="4" size="0.3 0.3 0.3 0.1" elevation="0 1 0 2 1 3 1 0 0 2 0 1"/>
</asset>"""
SIZES = {
    "sphere": "0.17",
    "ellipsoid": "0.1 0.15 0.2",
    "capsule": "0.1 0.12",
    "cylinder": "0.13 0.15",
    "box": "0.1 0.13 0.16",
}
SOFT = """
<body name="arm" pos="-0.7 0 0.5"><joint/><geom size="0.05"/><site name="a" size="0.08" rgba="1 0 0 1"/></body>
<site name="b" pos="0 0 0.9"/>
<flexcomp name="cloth" type="grid" count="4 4 1" spacing="0.2 0.2 0.2" pos="0.5 0 0.4" euler="40 0 0"
          dim="2" radius="0.02" material="flat"><edge equality="true"/></flexcomp>
<flexcomp name="rope" type="grid" count="4 1 1" spacing="0.2 0.2 0.2" pos="0 -0.6 0.2"
          dim="1" radius="0.03"><edge equality="true"/></flexcomp>"""
ON_SOFT = """
<tendon><spatial width="0.02"><site site="a"/><site site="b"/></spatial></tendon>
<deformable><skin vertex="0 0 0 0.5 0 0 0 0 0.5" face="0 1 2" texcoord="0 0 1 0 0 1" material="flat">
  <bone body="arm" bindpos="0 0 0.4" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
</skin></deformable>"""


def row(look, y=0.0, z=0.3):
    shapes = [f'type="{kind}" size="{size}"' for kind, size in SIZES.items()]
    shapes += ['type="mesh" mesh="wedge"', 'type="hfield" hfield="hill"']
    return "".join(
        f'<geom {shape} pos="{0.4 * i - 1.2} {y} {z}" euler="20 10 30" {look}/>'
        for i, shape in enumerate(shapes)
    )


GLASS = row('rgba="0.2 0.5 1 0.4"', y=-0.5)
SCENES = {
    "shapes": EYE.format("") + SUN + SPOT + FLOOR + row('material="lamp"'),
    "textures": EYE.format("") + SUN + row('material="flat"') + row('material="cube"', 0.3, 0.8),
    "glass": EYE.format("") + SPOT + FLOOR + row("") + GLASS,
    "a box as a mirror": EYE.format("")
    + SPOT
    + '<geom type="box" size="1 0.8 0.1" material="mirror"/>'
    + row('material="cube"', 0.4),
    "orthographic": EYE.format('projection="orthographic" fovy="2.5"') + SUN + FLOOR + row(""),
    "from below the floor": '<camera name="eye" pos="0 -2 -0.6" xyaxes="1 0 0 0 -0.35 1"/>'
    + SUN
    + FLOOR
    + row(""),
    "soft things": EYE.format("") + SUN + FLOOR + SOFT,
}
WITHOUT_GL = """
import sys, mujoco_ros
with mujoco_ros.MujocoEnv(sys.argv[1], config={"render_backend": sys.argv[2]}) as env:
    assert env.camera("eye").copy_rgb()[..., 0].max() > 100
    print(open("/proc/self/maps").read())
"""


def assert_alike(make_env, model, flags=(), **config):
    """At most 1% of the values are visibly off: a missing shadow or reflection is more."""
    config["cam_config"] = {"eye": {"stream_type": 7, "width": 200, "height": 150}}
    pictures = []
    for backend in ("egl", "cpu"):
        camera = make_env(model, render_backend=backend, **config).camera("eye")
        for flag in flags:
            camera.set_visual_flag(flag, True)
        pictures.append(planes_of(camera))
    found = agreement(*pictures)
    assert pictures[0][0].std() > 10
    assert found.color < 1.5
    assert found.visibly_off < 0.01
    assert found.labels >= 0.998
    assert found.depths >= 0.99


@pytest.mark.parametrize("name", SCENES)
def test_it_draws_what_opengl_draws(make_env, name):
    assert_alike(make_env, mjcf(SCENES[name], ASSETS + (ON_SOFT if name == "soft things" else "")))


def test_decorations_are_drawn_alike(make_env):
    model = mjcf(SCENES["soft things"], ASSETS + ON_SOFT)
    assert_alike(make_env, model, flags=["joint", "light", "com"])


def test_a_camera_within_a_hand_is_clipped_alike(make_env):
    eye = {"body": "panda_hand", "pose": "0.005 0.02 0.062 2.9 0.2 0", "fovy": 120}
    assert_alike(make_env, stock_urdf("panda.urdf"), **{"model.cameras.eye": eye})


def test_terrain_seen_from_just_above_has_no_cracks(make_env):
    """Its triangles cross the near plane and the tiles' edges, and some are far wider than the image."""
    heights = " ".join(map(str, np.random.default_rng(0).random(40 * 40)))
    field = f'<hfield name="h" nrow="40" ncol="40" size="9 9 0.02 1" elevation="{heights}"/>'
    scene = '<camera name="eye" pos="0 0 0.03" euler="45 0 20"/><geom type="hfield" hfield="h"/>'
    config = {"eye": {"stream_type": 2, "width": 640, "height": 480, "near": 0.001}}
    env = make_env(mjcf(scene, f"<asset>{field}</asset>"), render_backend="cpu", cam_config=config)
    assert (env.camera("eye").copy_depth() < 0.3).all()


def test_what_it_cannot_draw_is_named_once(make_env, caplog):
    env = make_env(ZOO.replace("<light ", '<light type="point" '), render_backend="cpu")
    env.camera("eye").copy_rgb()
    wait_until(lambda: "cameras do not draw point and image lights" in caplog.text)
    env.reload()
    env.camera("eye").copy_rgb()
    env.shutdown()
    assert caplog.text.count("cameras do not draw") == 1


@pytest.mark.skipif(MAY_HAVE_GPU, reason="this machine may have a GPU")
@pytest.mark.parametrize(("backend", "hints"), [("any", 1), ("egl", 0), ("fastest", 0)])
def test_only_any_on_llvmpipe_gets_a_hint(make_env, caplog, backend, hints):
    with caplog.at_level(logging.INFO):
        env = make_env(ZOO, render_backend=backend)
        env.reload()
        env.shutdown()
    assert f"render with {'cpu' if backend == 'fastest' else 'egl'}" in caplog.text
    assert caplog.text.count("render_backend: fastest") == hints


def test_it_loads_no_graphics_library(write):
    command = [sys.executable, "-c", WITHOUT_GL, write("zoo.xml", ZOO), "cpu"]
    environment = os.environ | {"MUJOCO_GL": "disable"}
    loaded = subprocess.check_output(command, env=environment, text=True, timeout=100)
    assert "libmujoco" in loaded
    assert [name for name in ("libGL", "libEGL", "libOpenGL", "libOSMesa") if name in loaded] == []
