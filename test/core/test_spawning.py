from dataclasses import replace

import numpy as np
import pytest
from support.memory import memory_in_use
from support.models import ROOT, ZOO, mjcf, package_file, qpos_of, state_of
from support.urdf import CRATE, robot

from mujoco_ros import JointTarget, Pose

BOX = ROOT / "assets/objects/box.xml"
FAR = Pose((4, 4, 1))


def disturb(env):
    env.apply_runtime_options(
        {"timestep": 0.001, "gravity": "0 0 -5", "integrator": "implicitfast"}
    )
    env.set_geom_properties("box", size=[0.2, 0.1, 0.1], body_mass=3, friction=[0.3, 0, 0])
    (pin,) = env.get_eq_constraint_parameters(["pin"])
    env.set_eq_constraint_parameters(
        [replace(pin, active=True, element2="cart", anchor=(0, 0, 0.3))]
    )
    env.apply_wrench("cart", force=[3, 0, 0], duration=0.4)
    env.step_and_observe(
        200,
        joints={"shoulder": 0.4, "elbow": JointTarget(-1, kp=9, kd=1)},
        mocap={"target": FAR._replace(position=(0, 2, 2))},
    )


def test_everything_else_carries_on_as_if_nothing_had_happened(make_env):
    quiet, busy = make_env(ZOO), make_env(ZOO)
    for env in (quiet, busy):
        disturb(env)
    epoch, camera = busy.options_epoch, busy.camera("eye")
    assert busy.spawn(BOX, pose=FAR, allow_renaming=True) == "box_1"
    busy.delete("bob")
    for env in (quiet, busy):
        env.step(500)
    assert busy.runtime_options == quiet.runtime_options and busy.options_epoch == epoch + 2
    assert busy.time_ns == quiet.time_ns + 2 and busy.get_geom_properties(
        "box"
    ) == quiet.get_geom_properties("box")
    assert busy.get_eq_constraint_parameters(["pin"]) == quiet.get_eq_constraint_parameters(["pin"])
    np.testing.assert_allclose(
        qpos_of(busy)[:10], np.delete(qpos_of(quiet), slice(3, 7)), atol=1e-6
    )
    assert busy.get_body_state("target").pose.position == (0, 2, 2)
    with pytest.raises(RuntimeError, match="replaced"):
        camera.copy_rgb()
    busy.reset(keyframe="bent")
    assert qpos_of(busy).tolist() == [0.5, -1, 0.25, 1, 1, 1, 1, 0, 0, 0, 4, 4, 1, 1, 0, 0, 0]


def test_a_configured_keyframe_leaves_a_spawned_body_at_its_pose(make_env):
    env = make_env(ZOO, keyframe="bent")
    name = env.spawn(BOX, "crate", pose=FAR)
    assert env.get_body_state(name).pose.position == FAR.position
    env.reset()
    assert env.get_body_state(name).pose.position == FAR.position and qpos_of(env)[0] == 0.5


def test_a_spawned_robot_brings_its_joints_sensors_and_cameras(make_env):
    env = make_env(ZOO)
    for name, y in (("a", 3), ("b", -3)):
        env.spawn(ROOT / "assets/worlds/rover.xml", name, pose=Pose((0, y, 0)))
    env.set_parameters({"cam_config.b/front.width": 16})
    env.step_and_observe(100, joints={"b/left_wheel": JointTarget(velocity=3)})
    env.delete("a")
    seen = env.step_and_observe(200, cameras=["b/front"])
    assert seen.velocity[seen.joint_names.index("b/left_wheel")] == pytest.approx(3, abs=0.1)
    assert (
        "b/gyro" in seen.sensors
        and "a/gyro" not in seen.sensors
        and seen.frames["b/front"].rgb.shape[1] == 16
    )
    assert env.reload() == ["cam_config.b/front.width"]


def test_unnamed_entities_keep_their_labels_and_a_deleted_name_is_free(make_env):
    ball = '<body {} pos="{} 0 0"><freejoint/><geom size="0.1"/></body>'.format
    watcher = '<camera mode="targetbody" target="a" pos="0 0 2"/>'
    env = make_env(mjcf(ball('name="a"', 0) + ball("", 1) + ball("", 2) + watcher))
    for name in ("a", "body_2"):
        env.delete(name)
    env.spawn(BOX, "a", pose=FAR)
    assert qpos_of(env)[[0, 7]].tolist() == [2, 4]
    env.delete("a")
    env.delete("body_3")
    assert not len(qpos_of(env))


def test_gymnasiums_models_keep_their_masses_beside_each_other(make_env):
    cheetah, humanoid = (
        package_file("gymnasium", f"envs/mujoco/assets/{name}.xml")
        for name in ("half_cheetah", "humanoid")
    )
    env = make_env(cheetah)
    with env.locked() as (model, _):
        inertia = model.body_inertia[1:].copy()
    env.spawn(humanoid, "man", pose=FAR)
    env.spawn(cheetah, "cat", pose=Pose((0, -4, 0)))
    with env.locked() as (model, _):
        masses = [model.body(name).subtreemass[0] for name in ("torso", "man", "cat")]
        for first in (1, -len(inertia)):
            np.testing.assert_allclose(model.body_inertia[first:][: len(inertia)], inertia)
    assert masses == pytest.approx([14, 42.116, 14], abs=0.001)


def test_a_spawned_model_keeps_its_frame_its_tuples_and_the_mesh_it_came_with(make_env, write):
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    mesh = write("parts/tip.obj", corners)
    text = mjcf(
        '<frame pos="1 0 0" euler="0 0 90"><body name="b" pos="1 0 0"><geom type="mesh" mesh="tip"/></body></frame>',
        '<compiler meshdir="parts"/><asset><mesh file="tip.obj"/></asset>'
        '<custom><tuple name="t"><element objtype="body" objname="b"/></tuple></custom>',
    )
    env = make_env(ZOO)
    env.spawn(write("thing.xml", text), "thing", pose=FAR)
    mesh.unlink()
    env.spawn(BOX, "crate")
    thing = env.get_body_state("thing")
    assert [*thing.pose.position, thing.mass] == pytest.approx([5, 5, 1, 1000 / 6])


def test_a_urdf_floats_unless_it_is_tied_to_the_world(make_env):
    env = make_env(ZOO)
    tie = '<link name="world"/><joint name="tie" type="fixed"><parent link="world"/><child link="base"/></joint>'
    assert env.spawn(CRATE, pose=FAR) == "crate"
    env.spawn(robot(extra=tie), "fixed", pose=Pose((-3, 0, 1)))
    assert env.step_and_observe(1000).position[-2] == pytest.approx(0.25, abs=0.01)
    assert env.get_body_state("crate").pose.position[2] == pytest.approx(0.05, abs=0.002)
    assert env.get_body_state("fixed").pose.position == (-3, 0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.spawn("<mujoco><worldbody>", "x"), "XML"),
        (lambda env: env.spawn(mjcf("<body><freejoint/></body>"), "x"), "mass"),
        (lambda env: env.spawn(BOX, "lower"), "'lower' is taken"),
        (lambda env: env.spawn("/no/such.xml", "x"), "no such model file"),
        (lambda env: env.spawn(BOX, "x", pose=Pose(quaternion=(0, 0, 0, 0))), "quaternion is zero"),
        (lambda env: env.spawn(ZOO, "x"), "one top-level body"),
        (lambda env: env.delete("lower"), "no such entity 'lower'"),
        (
            lambda env: env.delete("cart"),
            "a plugin needs .*MujocoPlugins.gripper: .*no such joint 'rail'",
        ),
        (lambda env: env.spawn(ROOT / "assets/worlds/rover.xml", "x"), "slot capacity"),
    ],
)
def test_a_refusal_leaves_the_world_unchanged(make_env, call, message):
    env = make_env(
        ZOO, MujocoPlugins=[{"type": "gripper", "joint": "rail"}], render_budget={"slots": 5}
    )
    disturb(env)
    before, camera = state_of(env), env.camera("eye")
    with pytest.raises((ValueError, RuntimeError), match=message):
        call(env)
    assert state_of(env) == before and camera.copy_rgb().any()
    env.step(1)
    assert not env.get_plugin_stats()[0].fault


def test_200_rounds_end_with_the_first_models_sizes_and_no_growth(make_env):
    env = make_env(ZOO)
    thing = mjcf(
        '<body><freejoint/><geom size="0.1" material="m"/></body>',
        '<asset><texture name="t" builtin="flat" width="128"/><material name="m" texture="t"/></asset>',
    )

    def after(rounds):
        for _ in range(rounds):
            env.delete(env.spawn(thing, "thing", pose=FAR))
        with env.locked() as (model, _):
            sizes = {
                name: getattr(model, name)
                for name in dir(model)
                if name[0] == "n" and isinstance(getattr(model, name), int)
            }
        return sizes, memory_in_use()

    first, (_, settled), (last, memory) = after(0)[0], after(20), after(200)
    assert last == first and memory - settled < 5 << 20
