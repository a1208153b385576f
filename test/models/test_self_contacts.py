"""Which links of a URDF block each other."""

import importlib.metadata

import numpy as np
import pytest
import trimesh
from support.models import qpos_of
from support.urdf import INERTIAL


def box(size, centre="0 0 0"):
    return (
        f'<collision><origin xyz="{centre}"/><geometry><box size="{size}"/></geometry></collision>'
    )


def link(name, collision=""):
    return f'<link name="{name}">{INERTIAL}{collision}</link>'


def joint(name, parent, child, kind, origin, axis, lower, upper, extra=""):
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
      <origin xyz="{origin}"/><axis xyz="{axis}"/>{extra}
      <limit lower="{lower}" upper="{upper}" effort="20" velocity="1"/></joint>"""


def starts_at(name, position):
    return f"""<ros2_control name="c" type="system"><joint name="{name}">
      <command_interface name="position"/><state_interface name="position">
      <param name="initial_value">{position}</param></state_interface></joint></ros2_control>"""


@pytest.fixture
def load(make_env, write):
    def load(*parts, **settings):
        urdf = f'<robot name="r">{"".join(parts)}</robot>'
        return make_env(write("robot.urdf", urdf), **settings)

    return load


def reached(env, name, target):
    observation = env.step_and_observe(700, joints={name: target})
    with env.locked() as (_, data):
        assert np.isfinite(observation.position).all()
        return data.joint(name).qpos[0]


def test_links_of_a_linkage_that_overlap_at_zero_do_not_block_it(load):
    mimic = '<mimic joint="j" multiplier="-1"/>'
    env = load(
        link("palm"),
        link("outer", box("0.06 0.01 0.01", "0.03 0 0")),
        link("inner", box("0.04 0.01 0.01", "0.02 0 0")),
        joint("j", "palm", "outer", "revolute", "0 0 0.5", "0 0 1", 0, 0.7),
        joint("k", "palm", "inner", "revolute", "0.03 -0.004 0.5", "0 0 1", -0.7, 0, mimic),
        starts_at("j", 0.69),
    )
    assert reached(env, "j", 0) == pytest.approx(0, abs=1e-3)


def test_a_link_that_grazes_another_from_the_start_stalls_no_motor(load):
    env = load(
        link("base", box("0.2 0.2 0.02")),
        link("turret"),
        link("arm", box("0.1 0.02 0.02")),
        joint("pan", "base", "turret", "revolute", "0 0 0.0197", "0 0 1", -1, 1),
        joint("lift", "turret", "arm", "prismatic", "0 0 0", "0 0 1", -0.0006, 0.1),
    )
    assert env.step_and_observe(100).effort[1] == pytest.approx(9.81, rel=0.02)


@pytest.mark.parametrize("gap", [0.04, 0, -0.0002])
def test_fingers_stop_each_other_even_if_they_touch_at_zero(load, gap):
    mimic = '<mimic joint="j"/>'
    env = load(
        link("palm"),
        link("left", box("0.02 0.02 0.05", "0.01 0 0")),
        link("right", box("0.02 0.02 0.05", "-0.01 0 0")),
        joint("j", "palm", "left", "prismatic", f"{gap / 2} 0 0.5", "1 0 0", -0.05, 0.05),
        joint("k", "palm", "right", "prismatic", f"{-gap / 2} 0 0.5", "-1 0 0", -0.05, 0.05, mimic),
    )
    assert reached(env, "j", -0.05) == pytest.approx(-gap / 2, abs=1e-3)


def test_an_arm_that_folds_into_its_base_stops_there(load):
    env = load(
        link("base", box("1 1 0.2")),
        link("column"),
        link(
            "arm",
            '<collision><origin xyz="0.4 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>',
        ),
        joint("pan", "base", "column", "revolute", "0 0 0.35", "0 0 1", -1, 1),
        joint("tilt", "column", "arm", "revolute", "0 0 0", "0 1 0", -1, 1),
    )
    assert reached(env, "tilt", 1) == pytest.approx(np.arcsin(0.2 / 0.4), abs=2e-3)


@pytest.fixture
def fork(load, write):
    """A cube slides along -x between two prongs, whose tips are at x = 0.2 and root at x = 0."""
    pieces = [[(-0.04, -0.1, -0.03), (0, 0.1, 0.03)]]
    pieces += [[(0, y, -0.03), (0.2, y + 0.03, 0.03)] for y in (-0.1, 0.07)]
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=piece) for piece in pieces])
    write("fork.stl", mesh.export(file_type="stl"))

    def fork(start, travel, **settings):
        return load(
            link("base"),
            link("fork", '<collision><geometry><mesh filename="fork.stl"/></geometry></collision>'),
            link("cube", box("0.04 0.04 0.04")),
            link("carrier"),
            joint("turn", "base", "carrier", "revolute", "0 0 0.5", "0 0 1", -1, 1),
            '<joint name="f" type="fixed"><parent link="base"/><child link="fork"/><origin xyz="0 0 0.5"/></joint>',
            joint("j", "carrier", "cube", "prismatic", f"{start} 0 0", "-1 0 0", 0, travel),
            **settings,
        )

    return fork


def test_a_hull_does_not_keep_a_link_out_of_a_hollow(fork):
    assert reached(fork(0.3, 0.25), "j", 0.25) == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("start", [0.3, 0.1], ids=["outside", "within the hull"])
def test_the_wall_of_a_hollow_stops_a_link(fork, start):
    assert reached(fork(start, start), "j", start) == pytest.approx(start - 0.02, abs=3e-3)


def test_self_collision_false_removes_the_wall_too(fork):
    env = fork(0.3, 0.3, **{"model.self_collision": False})
    assert reached(env, "j", 0.3) == pytest.approx(0.3, abs=1e-3)


def test_every_load_gives_the_same_model(fork):
    with fork(0.3, 0.3).locked() as (first, _), fork(0.3, 0.3).locked() as (second, _):
        assert first.npair > 0
        np.testing.assert_array_equal(first.pair_geom1, second.pair_geom1)
        np.testing.assert_array_equal(first.mesh_vert, second.mesh_vert)


def test_a_panda_folds_into_its_transport_pose(make_env):
    files = importlib.metadata.files("example-robot-data")
    panda = next(file.locate() for file in files if str(file).endswith("/panda.urdf"))
    names = [f"panda_joint{number}" for number in range(1, 8)]
    transport = dict(zip(names, (0, -0.5599, 0, -2.97, 0, 0, 0.785), strict=True))
    env = make_env(panda, initial_joint_positions={"joint_map": {"panda_joint6": 1.0}})
    env.step_and_observe(1000, joints=transport)
    np.testing.assert_allclose(qpos_of(env)[:7], list(transport.values()), atol=1e-4)
