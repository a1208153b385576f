"""Whoever edits the world, it then behaves as one that was compiled with those values."""

import itertools

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.models import ZOO, mjcf, plain, qpos_of
from support.plugins import plugin

from mujoco_ros import Pose, StateError

TEMPLATE = """
<mujoco>
  <option gravity="0 0 -{gravity}"><flag sleep="{sleep}"/></option>
  <worldbody>
    <geom type="plane" size="5 5 1" friction="0.1"/>
    <body name="table" pos="0 0 {table_height}">
      <geom name="top" type="box" size="{top_width} 0.4 0.02" friction="0.1"/>
      <geom name="peg" size="0.03" pos="{peg_x} 0 0.04"/>
    </body>
    <body name="ball" pos="0.3 0 0.5">
      <freejoint/>
      <inertial pos="0.01 0 0" mass="{mass}" diaginertia="{inertia} {inertia} {inertia}"/>
      <geom name="ball" size="{radius}" friction="{friction} 0.005 0.0001" margin="{margin}"/>
    </body>
    <body name="arm" pos="0 2 1">
      <joint name="hinge" axis="0 1 0" armature="{armature}" range="-20 20"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0.3 0 0"/>
    </body>
  </worldbody>
  <actuator><position name="servo" joint="hinge" kp="0.2" gear="{gear}"/></actuator>
</mujoco>
"""
# For each value: what it starts as, its range, and the array and index that hold it.
VALUES = {
    "gravity": (9.81, (3, 15), lambda model: (model.opt.gravity, 2)),
    "table_height": (0.2, (0.1, 0.3), lambda model: (model.body("table").pos, 2)),
    "top_width": (0.1, (0.05, 0.6), lambda model: (model.geom("top").size, 0)),
    "peg_x": (0.0, (-0.3, 0.33), lambda model: (model.geom("peg").pos, 0)),
    "mass": (1.0, (0.2, 5), lambda model: (model.body("ball").mass, 0)),
    "radius": (0.02, (0.01, 0.12), lambda model: (model.geom("ball").size, 0)),
    "friction": (1.0, (0.2, 2), lambda model: (model.geom("ball").friction, 0)),
    "margin": (0.0, (0, 0.05), lambda model: (model.geom("ball").margin, 0)),
    "armature": (0.01, (0.01, 0.1), lambda model: (model.joint("hinge").armature, 0)),
    "gear": (1.0, (0.5, 2), lambda model: (model.actuator("servo").gear, 0)),
}
MAKERS = ["operation", "locked", "submit", "on_reset", "after_step", "timer"]
EDITS = st.lists(
    st.tuples(st.sampled_from(MAKERS), st.sampled_from(list(VALUES)), st.integers(0, 20)),
    min_size=1,
    max_size=6,
)
PARCEL = mjcf('<body pos="3 3 3"><freejoint/><geom size="0.1"/></body>')


class Editable:
    """An environment with a plugin that makes edits on request, and the values that it should have."""

    def __init__(self, make_env, sleep):
        self.values = {name: start for name, (start, *_) in VALUES.items()}
        self.values |= {"inertia": 0.01, "sleep": sleep}
        self.waiting = {}
        self.env = make_env(self.xml(), MujocoPlugins=[plugin("Editor", owner=self)])

    def xml(self):
        return TEMPLATE.format(**self.values)

    def edit(self, maker, name, value):
        def write(model, data):
            array, index = VALUES[name][2](model)
            array[index] = -value if name == "gravity" else value

        env = self.env
        if maker == "operation" and name == "mass":
            env.set_body_state("ball", mass=value)
            self.values["inertia"] *= value / self.values["mass"]
        elif maker == "operation" and name == "gravity":
            env.set_gravity([0, 0, -value])
        elif maker == "operation" and name == "table_height":
            env.set_body_state("table", pose=Pose((0, 0, value)))
        elif maker == "operation" and name == "radius":
            env.set_geom_properties("ball", size=[value])
        elif maker == "operation" and name == "top_width":
            env.set_geom_properties("top", size=[value, 0.4, 0.02])
        elif maker in ("operation", "locked"):
            with env.locked() as (model, data):
                write(model, data)
        elif maker == "submit":
            self.context.submit(write).result()
        else:
            self.waiting[maker] = write
            env.reset() if maker == "on_reset" else env.step(2)
            assert not self.waiting
        self.values[name] = value


@pytest.mark.parametrize("sleep", ["disable", "enable"])
def test_any_edits_give_the_model_that_would_have_been_compiled(make_env, sleep):
    @settings(max_examples=30)
    @given(EDITS)
    def check(edits):
        edited = Editable(make_env, sleep)
        with edited.env as env:
            for maker, name, notch in edits:
                edited.edit(maker, name, float(np.linspace(*VALUES[name][1], 21)[notch]))
            env.reset()
            model, data = plain(edited.xml())
            env.step(200)
            mujoco.mj_step(model, data, 200)
            np.testing.assert_allclose(qpos_of(env), data.qpos, atol=1e-7)
            env.delete(env.spawn(PARCEL, "parcel"))
            env.step(100)
            mujoco.mj_step(model, data, 100)
            np.testing.assert_allclose(qpos_of(env), data.qpos, atol=1e-6)

    check()


@pytest.mark.parametrize("maker", ["operation", "locked", "submit", "timer"])
def test_a_sleeping_ball_follows_the_table_that_it_lies_on(make_env, maker):
    edited = Editable(make_env, "enable")
    edited.edit("locked", "top_width", 0.6)
    with edited.env.locked() as (model, _):
        model.body("ball").ipos[:] = 0  # Or it would rock for ever.
    edited.env.step(3000)
    with edited.env.locked() as (model, data):
        assert data.tree_asleep[0] >= 0
    edited.edit(maker, "table_height", 0.1)
    edited.env.step(500)
    assert edited.env.get_body_state("ball").pose.position[2] == pytest.approx(0.14, abs=2e-3)


def test_several_edits_in_one_block_tell_the_plugins_once_and_cost_one_stamp(make_env):
    edited = Editable(make_env, "disable")
    edited.told = 0
    with edited.env.locked() as (model, data):
        model.body("ball").mass[0] = 3
        model.geom("ball").size[0] = 0.1
        data.qpos[0] = 1
    assert edited.told == 1
    assert edited.env.time_ns == 1


def test_a_block_that_only_reads_changes_no_stamp(make_env):
    env = make_env(ZOO)
    qpos_of(env)
    assert env.time_ns == 0


def test_an_edit_that_mujoco_has_no_room_for_is_undone_with_a_warning(make_env, caplog):
    env = make_env(ZOO)
    with env.locked() as (model, _):
        model.body("cart").mass[0] = 7
        model.body("box").ipos[0] = 0.05
    assert 'simple="false"' in caplog.text
    with env.locked() as (model, _):
        assert (model.body("cart").mass[0], model.body("box").ipos[0]) == (7, 0)


def test_a_free_body_starts_where_the_model_was_edited_to_have_it(make_env):
    env = make_env(ZOO)
    with env.locked() as (model, _):
        model.body("box").pos[:] = (3, 2, 1)
    env.reset()
    assert env.get_body_state("box").pose.position == (3, 2, 1)


def test_a_sleeping_body_falls_when_its_mocap_support_goes(make_env):
    shelf = '<body name="shelf" mocap="true"><geom type="box" size="1 1 0.1"/></body>'
    box = '<body name="box" pos="0 0 0.2"><freejoint/><geom type="box" size=".1 .1 .1"/></body>'
    env = make_env(mjcf(shelf + box, '<option><flag sleep="enable"/></option>'))
    env.step(1000)
    env.set_body_state("shelf", pose=Pose((0, 0, -1)))
    env.step(1000)
    assert env.get_body_state("box").pose.position[2] == pytest.approx(-0.8, abs=0.01)


def test_waiting_for_a_submitted_function_inside_locked_raises(make_env):
    edited = Editable(make_env, "disable")
    with edited.env.locked(), pytest.raises(StateError, match="wait for itself"):
        edited.context.submit(lambda *_: None).result()


def test_a_frame_borrowed_in_on_reset_shows_the_new_episode(make_env):
    edited = Editable.__new__(Editable)
    edited.waiting, seen = {}, []
    env = make_env(ZOO, MujocoPlugins=[plugin("Editor", owner=edited)])
    first = env.camera("eye").copy_rgb()
    env.step(300)
    assert (env.camera("eye").copy_rgb() != first).any()
    edited.waiting["on_reset"] = lambda *_: seen.append(edited.context.camera("eye").copy_rgb())
    env.reset()
    assert np.array_equal(seen[0], first)


def test_what_followed_from_an_edit_goes_with_the_deleted_body(make_env):
    ball = '<body name="{}" pos="{} 0 0"><freejoint/><geom size="0.1" mass="1"/></body>'
    env = make_env(mjcf(ball.format("edited", 0) + ball.format("other", 1)))
    env.set_body_state("edited", mass=5)
    env.delete("edited")
    with env.locked() as (model, _):
        assert model.body_subtreemass == pytest.approx([1, 1])


def test_an_edited_material_stays_the_same_material_across_a_delete(make_env):
    def painted(name):
        asset = f'<asset><material name="{name}"/></asset>'
        return mjcf(f'<body><geom size="0.1" material="{name}"/></body>', asset)

    env = make_env(ZOO)
    for name in ("red", "green", "blue"):
        env.spawn(painted(name), name)
    with env.locked() as (model, _):
        model.geom("box").matid[0] = model.material("green/green").id
    env.delete("red")
    with env.locked() as (model, _):
        assert model.material(model.geom("box").matid[0]).name == "green/green"


def test_a_request_that_sets_nothing_says_so(make_env, caplog):
    env = make_env(ZOO)
    env.set_body_state("box")
    env.set_geom_properties("box")
    assert "body 'box': nothing was set" in caplog.text
    assert "geom 'box': nothing was set" in caplog.text


def test_a_friction_that_another_geoms_overrides_says_so(make_env, caplog):
    env = make_env(ZOO)
    env.set_geom_properties("box", friction=[2, 0.005, 0.0001])
    assert not caplog.text
    env.set_geom_properties("box", friction=[0.1, 0.005, 0.0001])
    assert "against geom 'floor' that one's 1 overrides it" in caplog.text
    assert 'priority="1"' in caplog.text


def test_the_door_tells_each_input_with_its_step_and_without_its_hash(make_env):
    env = make_env(ZOO, eval_mode=True, admin_hash="open sesame")
    applied = []
    env._server.door.listen(applied.append)
    env.step(3, admin_hash="open sesame")
    with pytest.raises(PermissionError):
        env.reset()
    with env.locked() as (_, data):
        data.ctrl[0] = 0.5
    env.step(2, admin_hash="open sesame")
    assert [(one.step, one.input.name) for one in applied] == [
        (0, "step"),
        (3, "locked"),
        (3, "step"),
    ]
    assert all(earlier.number < later.number for earlier, later in itertools.pairwise(applied))
    assert list(applied[1].input.payload[0]) == ["data.ctrl"]
    assert "sesame" not in repr(applied)
