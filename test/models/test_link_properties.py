"""What a URDF's <gazebo> blocks say of its links."""

import pytest
from support.models import qpos_of
from support.robots import joint, link, two_wheeler, urdf

BOX = '<box size="0.1 0.1 0.1"/>'
SEEN = link("a", shape=BOX).replace(
    "</link>",
    f'<visual><geometry>{BOX}</geometry><material name="m"><color rgba="0 1 0 1"/></material>'
    "</visual></link>",
)


@pytest.fixture
def load(make_env, write):
    def load(robot, **config):
        return make_env(write("robot.urdf", robot), render_offscreen=False, **config)

    return load


def about(name, text):
    return f'<gazebo reference="{name}">{text}</gazebo>'


def colour(env):
    with env.locked() as (model, _):
        return model.geom("a_visual").rgba.tolist()


@pytest.mark.parametrize(
    ("text", "rgba"),
    [
        ("<material>Gazebo/Red</material>", [1, 0, 0, 1]),
        ('<material value="Gazebo/BlueTransparent"/>', [0, 0, 1, 0.5]),
        ("<visual><material><ambient>0.5 0 1</ambient></material></visual>", [0.5, 0, 1, 1]),
        (
            "<visual><material><ambient>1 1 1 1</ambient><diffuse>0 0.25 1 1</diffuse></material>"
            "</visual>",
            [0, 0.25, 1, 1],
        ),
    ],
)
def test_its_material_wins_over_the_urdfs(load, caplog, text, rgba):
    assert colour(load(urdf(SEEN, about("a", text)), **{"model.gazebo": False})) == rgba
    assert "left out" not in caplog.text


def test_servos_keep_the_model_as_it_was(load):
    robot = urdf(SEEN, about("a", "<material>Gazebo/Red</material>"))
    assert colour(load(robot, **{"model.drives": "servo"})) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("block", "warning"),
    [
        (about("a", "<material>Mine/Teal</material>"), "'Mine/Teal' is not known"),
        (about("a", "<gravity>perhaps</gravity>"), "<gravity> is 'perhaps'; write true or false"),
        (about("a", "<visual><material><diffuse>0,5 1 1</diffuse></material></visual>"), "0,5 1 1"),
        (about("a", "<mu1>much</mu1>"), "<mu1> is 'much'"),
        (about("b", "<mu1>1</mu1>"), "<gazebo> of no link or joint (b)"),
        (
            about("a", "<collision><ode><mu>1</mu><fdir1>1 0 0</fdir1></ode></collision>"),
            "settings (<fdir1>)",
        ),
    ],
)
def test_what_is_faulty_or_not_read_is_a_warning(load, caplog, block, warning):
    assert colour(load(urdf(SEEN, block))) == [0, 1, 0, 1]
    assert warning in caplog.text


@pytest.mark.parametrize("text", ["<gravity>0</gravity>", "<turnGravityOff>true</turnGravityOff>"])
def test_a_link_without_gravity_hovers(load, text):
    env = load(urdf(SEEN, about("a", text)), **{"model.base": "floating", "model.pose": "0 0 1"})
    env.step(200)
    assert qpos_of(env)[2] == pytest.approx(1)


def test_a_static_robot_does_not_float(load):
    robot = two_wheeler().replace("</robot>", "<gazebo><static>true</static></gazebo></robot>")
    drive = {"type": "diff_drive", "left_wheel_names": "left", "right_wheel_names": "right"}
    assert len(qpos_of(load(robot, MujocoPlugins=[drive]))) == 2


@pytest.mark.parametrize(
    ("stop", "tip", "collides"), [("", "", True), ("false", "", False), ("false", "true", True)]
)
def test_self_collide_decides_whether_a_link_passes_through_another(load, stop, tip, collides):
    slide = {"kind": "prismatic", "axis": "1 0 0", "lower": 0, "upper": 1, "effort": 10}
    parts = [link("stop", shape=BOX, at="0.3 0 1"), link("middle"), link("tip", shape=BOX)]
    parts += [joint("first", "stop", "middle", at="0 0 1", **slide | {"axis": "0 1 0"})]
    parts += [joint("second", "middle", "tip", velocity=1, **slide)]
    stated = {"stop": stop, "tip": tip}
    parts += [about(name, f"<selfCollide>{it}</selfCollide>") for name, it in stated.items() if it]
    env = load(urdf(*parts))
    with env.locked() as (_, data):
        data.actuator("second").ctrl = 0.6
    env.step(500)
    assert qpos_of(env)[1] == pytest.approx(0.2 if collides else 0.6, abs=0.01)
