import numpy as np
import pytest
from support.models import ZOO, mjcf, qpos_of
from support.urdf import robot

ROBOT = mjcf(
    '<geom name="floor" type="plane" size="1 1 1"/><frame pos="0 0 0.25"><body name="base"><geom size="0.05" mass="1"/>'
    '<body name="arm" pos="0 0 0.25"><joint name="lift" axis="0 1 0"/><geom size="0.05" mass="1"/>'
    '<body name="finger" pos="0.3 0 0"><joint name="follow" type="slide"/><geom size="0.05" mass="1"/></body></body></body></frame>',
    '<actuator><position joint="lift" kp="100" kv="5" forcerange="-20 20"/></actuator><keyframe><key name="k" qpos="0.5 0.1"/></keyframe>',
)


@pytest.fixture(params=["mjcf", "urdf"])
def load(request, make_env, write):
    path = write("robot.xml", ROBOT if request.param == "mjcf" else robot())
    return lambda **options: make_env(
        path, **{f"model.{key}": value for key, value in options.items()}
    )


def test_pose_and_scale(load):
    plain, moved = load(), load(pose="1 2 3 0 0 0 1", scale=2)
    before, after = plain.get_body_state("finger"), moved.get_body_state("finger")
    np.testing.assert_allclose(
        after.pose.position, np.array(before.pose.position) * [-2, -2, 2] + [1, 2, 3], atol=1e-12
    )
    assert after.mass == 8 * before.mass


def test_a_floating_base_falls_onto_the_worlds_floor(load, write):
    world = write(
        "world.xml",
        mjcf(
            '<geom name="floor" type="plane" size="9 9 1" pos="0 0 -1"/>',
            '<option timestep="0.001"/>',
        ),
    )
    env = load(world=str(world), base="floating", skip_planes=True)
    env.step(1000)
    assert -1 < env.get_body_state("base").pose.position[2] < -0.5 and env.time_ns == 10**9


def test_a_world_keeps_every_link_and_a_second_floor_is_named(make_env, write):
    world = write(
        "world.mjcf",
        mjcf('<geom name="floor" type="plane" size="9 9 1"/>', '<compiler fusestatic="true"/>'),
    )
    assert (
        make_env(write("a.urdf", robot()), **{"model.world": str(world)})
        .get_body_state("tool")
        .mass
        == 0
    )
    with pytest.raises(ValueError, match=r"world\.mjcf has a 'floor' too; set model\.skip_planes"):
        make_env(ROBOT, **{"model.world": str(world)})


def test_gain_scale(load):
    with load().locked() as (plain, _), load(gain_scale=3).locked() as (scaled, _):
        for field in ("actuator_gainprm", "actuator_biasprm", "actuator_forcerange"):
            np.testing.assert_allclose(getattr(scaled, field), 3 * getattr(plain, field))


def test_an_added_camera(load):
    env = load(cameras={"top": {"body": "base", "pose": [0, 0, 2], "fovy": 90}})
    assert (
        env.camera("top").intrinsics[1, 1] == pytest.approx(240)
        and env.camera("top").copy_rgb().any()
    )
    with pytest.raises(
        ValueError, match=r"model\.cameras\.top\.body: no such body 'bsae'; the model has base"
    ):
        load(cameras={"top": {"body": "bsae"}})


@pytest.mark.parametrize(("allowed", "contacts"), [(True, 2), (False, 1)])
def test_self_collision(make_env, allowed, contacts):
    link = '<body pos="{}"><joint/><geom size="0.1"/>'
    chain = "".join(map(link.format, ["0 0 0", "1 0 0", "-0.9 0 0"])) + "</body>" * 3
    env = make_env(
        mjcf(f'{chain}<body pos="1.1 0 0"><freejoint/><geom size="0.1"/></body>'),
        **{"model.self_collision": allowed},
    )
    with env.locked() as (_, data):
        assert data.ncon == contacts


def test_keyframes_follow_the_base_the_pose_and_the_scale(make_env):
    env = make_env(
        ROBOT, keyframe="k", **{"model.base": "floating", "model.pose": "1 0 0", "model.scale": 2}
    )
    np.testing.assert_allclose(qpos_of(env), [1, 0, 0.5, 1, 0, 0, 0, 0.5, 0.2])
    free = ROBOT.replace('"base">', '"base"><freejoint/>').replace('qpos="', 'qpos="9 9 9 1 0 0 0 ')
    assert qpos_of(make_env(free, keyframe="k", **{"model.base": "fixed"})).tolist() == [0.5, 0.1]
    assert qpos_of(make_env(ZOO, keyframe="bent", **{"model.pose": "0 0 1"}))[7:10].tolist() == [
        1,
        1,
        2,
    ]
