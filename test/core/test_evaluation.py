import inspect

import pytest
from support.models import ZOO, mjcf, state_of

from mujoco_ros import AccessError, JointTarget, MujocoEnv, Pose

CLOSED = {
    "load_from_path": lambda env, tmp: [tmp / "model.xml"],
    "load_from_string": lambda env, tmp: [ZOO],
    "spawn": lambda env, tmp: [mjcf('<geom size="1"/>'), "rock"],
    "spawn_many": lambda env, tmp: [{"cube": {"box": "1 1 1"}}],
    "delete": lambda env, tmp: ["bob"],
    "set_rt_factor": lambda env, tmp: [2.0],
    "restore_state": lambda env, tmp: [env.save_state(admin_hash="one")],
    "apply_runtime_options": lambda env, tmp: [{"density": 1}],
    "set_gravity": lambda env, tmp: [[0, 0, -1]],
    "set_parameters": lambda env, tmp: [{"realtime": 3}],
    "get_eq_constraint_parameters": lambda env, tmp: [["grip"]],
    "set_eq_constraint_parameters": lambda env, tmp: [
        env.get_eq_constraint_parameters(["grip"], admin_hash="one")
    ],
    **dict.fromkeys(["get_body_state", "set_body_state", "apply_wrench"], lambda env, tmp: ["box"]),
    **dict.fromkeys(["get_geom_properties", "set_geom_properties"], lambda env, tmp: ["box"]),
    **dict.fromkeys(
        ["reload", "reset", "load_initial_joint_states", "pause", "unpause"], lambda env, tmp: []
    ),
    **dict.fromkeys(["step", "step_and_observe", "save_state"], lambda env, tmp: []),
}
CLOSED_IN_OTHER_TESTS = {"set_pending_runtime_options", "start_recording", "stop_recording"}
CLOSED_IN_OTHER_TESTS |= {"get_outcome"}
OPEN = {"shutdown", "locked", "camera", "get_gravity", "get_plugin_stats"}


def test_every_method_is_either_closed_or_known_to_be_open():
    methods = {
        name for name, _ in inspect.getmembers(MujocoEnv, inspect.isfunction) if name[0] != "_"
    }
    assert methods == {*CLOSED, *OPEN, *CLOSED_IN_OTHER_TESTS}


@pytest.mark.parametrize("method", CLOSED)
def test_a_closed_method_needs_one_of_the_hashes(make_env, tmp_path, method):
    env = make_env(ZOO, eval_mode=True, admin_hash=["one", "two"], render_offscreen=False)
    arguments = CLOSED[method](env, tmp_path)
    keywords = {"duration": 1} if method == "apply_wrench" else {}
    before = state_of(env)
    for wrong in ({}, {"admin_hash": "on"}, {"admin_hash": "ONE"}, {"admin_hash": None}):
        with pytest.raises(AccessError):
            getattr(env, method)(*arguments, **keywords, **wrong)
    assert state_of(env) == before and not env.is_running
    for right in ("one", "two"):
        env.load_from_string(ZOO, admin_hash=right)
        getattr(env, method)(*arguments, **keywords, admin_hash=right)


def test_the_other_ways_in_are_closed_too(make_env):
    env = make_env(ZOO, eval_mode=True, admin_hash="one")
    camera = env.camera("eye")
    for closed in (
        lambda: env.set_pending_runtime_options({}),
        lambda: setattr(env, "render_backpressure_policy", "wait_for_slot"),
        lambda: camera.resize(8, 8),
        lambda: camera.set_geom_group(3, True),
        lambda: camera.set_visual_flag("transparent", True),
    ):
        with pytest.raises(AccessError):
            closed()
    assert camera.copy_rgb().shape == (48, 64, 3) and env.get_gravity() == (0, 0, -9.81)


@pytest.mark.parametrize("open_bodies", [[], ["target"]])
def test_eval_allow_step_opens_stepping_but_not_every_mocap_body(make_env, open_bodies):
    env = make_env(
        ZOO, eval_mode=True, admin_hash="one", eval_allow_step=True, eval_mocap_bodies=open_bodies
    )
    env.step(1)
    if not open_bodies:
        with pytest.raises(AccessError, match="target"):
            env.step_and_observe(1, mocap={"target": Pose()})
    env.step_and_observe(1, mocap={"target": Pose()}, admin_hash="" if open_bodies else "one")
    assert env.time_ns == 4_000_000


@pytest.mark.parametrize("typed", ["123e5", "007", "true", "1_000", "0x1F", "a, b"])
def test_a_hash_is_kept_exactly_as_typed(write, typed):
    config = write("eval.yaml", f"eval_mode: true\nadmin_hash: {typed}")
    with MujocoEnv(write("zoo.xml", ZOO), config=config) as env:
        write("eval.yaml", "eval_mode: false")
        env.reload(admin_hash=typed)
        for wrong in ("12300000.0", "7", "True", "1000", "31", "a"):
            with pytest.raises(AccessError):
                env.reset(admin_hash=wrong)


def test_hashes_from_a_file_and_never_in_an_error(make_env, write):
    env = make_env(ZOO, eval_mode=True, admin_hash_file=write("hashes", "\ufeffone\r\n\r\ntwo\r\n"))
    env.reset(admin_hash="one")
    with pytest.raises(AccessError):
        env.reset()
    for text in (
        "admin_hash: *s3cret",
        "admin_hash: s3cret: x",
        "admin_hash: 'a\nadmin_hash: s3cret",
    ):
        with pytest.raises(ValueError) as refusal:
            MujocoEnv(config=write("bad.yaml", f"eval_mode: true\n{text}"))
        assert "s3cret" not in str(refusal.value)


def test_a_policy_can_neither_borrow_a_bodys_frame_nor_drive_the_tasks_joints(make_env):
    door = '<body><joint name="door"/><geom size="0.1"/></body></worldbody>'
    model = ZOO.replace("</worldbody>", door).replace(" 1 1 1 1 0 0 0", " 1 1 1 1 0 0 0 0")
    env = make_env(
        model, eval_mode=True, admin_hash="one", eval_allow_step=True, eval_mocap_bodies=["target"]
    )
    for cheat in ({"mocap": {"target": Pose(frame="box")}}, {"joints": {"door": 1.0}}):
        with pytest.raises(AccessError):
            env.step_and_observe(1, **cheat)
        env.step_and_observe(1, **cheat, admin_hash="one")
    env.step_and_observe(1, joints={"rail": 0.5})


def _evaluated(make_env, xml, **config):
    return make_env(xml, eval_mode=True, admin_hash="secret", eval_allow_step=True, **config)


def test_without_a_seed_no_two_servers_have_the_same_noise(make_env):
    plain_noise = make_env(ZOO).step_and_observe(1).sensors["accel"].tolist()
    noises = [_evaluated(make_env, ZOO).step_and_observe(1).sensors["accel"].tolist() for _ in "ab"]
    assert len({tuple(noise) for noise in (plain_noise, *noises)}) == 3


def test_a_seed_that_can_be_guessed_is_kept_with_a_warning(make_env, caplog):
    seen = _evaluated(make_env, ZOO, seed=3).step_and_observe(1)
    assert "a policy can guess" in caplog.text
    expected = make_env(ZOO, seed=3).step_and_observe(1)
    assert seen.sensors["accel"].tolist() == expected.sensors["accel"].tolist()


CHAIN = """
<mujoco>
  <option gravity="0 0 0"/>
  <worldbody>
    <site name="anchor" pos="0 0 1"/>
    <body><joint name="first" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/><site name="hand"/>
      <body pos="0 1 0"><joint name="second" type="slide" axis="0 0 1"/><geom size="0.1" mass="1"/></body>
    </body>
    <body pos="5 0 0"><joint name="door"/><geom size="0.1"/></body>
  </worldbody>
  <tendon><fixed name="both"><joint joint="first" coef="1"/><joint joint="second" coef="1"/></fixed></tendon>
  <actuator>{}</actuator>
</mujoco>
"""


@pytest.mark.parametrize(
    ("actuator", "joint"),
    [
        ('<motor joint="first"/>', "second"),
        ('<motor joint="first"/>', "door"),
        ('<motor tendon="both" ctrlrange="-1 1"/>', "first"),
        ('<motor site="hand" gear="1 0 0 0 0 0" ctrlrange="-1 1"/>', "first"),
        ('<intvelocity joint="first" actrange="-1 1"/>', "first"),
    ],
)
def test_a_policy_gets_no_force_that_no_actuator_could_give(make_env, actuator, joint):
    env = _evaluated(make_env, CHAIN.format(actuator))
    with pytest.raises(PermissionError, match="no actuator could"):
        env.step_and_observe(1, joints={joint: JointTarget(effort=50)})
    assert env.time_ns == 0


def test_a_policys_own_gains_stay_within_its_servos_reach(make_env):
    env = _evaluated(make_env, CHAIN.format('<position joint="first" kp="10" ctrlrange="-1 1"/>'))
    seen = env.step_and_observe(0, joints={"first": JointTarget(5, kp=1e4, kd=0)})
    assert seen.effort[0] == pytest.approx(10)


def test_a_policy_sees_the_robots_joints_and_not_an_objects(make_env):
    env = _evaluated(make_env, CHAIN.format('<motor site="hand"/>'))
    assert env.step_and_observe(0).joint_names == ("first", "second")
    assert env.step_and_observe(0, admin_hash="secret").joint_names == ("first", "second", "door")


def test_a_reload_draws_another_secret(make_env):
    env = _evaluated(make_env, ZOO)
    first = env.step_and_observe(1).sensors["accel"].tolist()
    env.reload(admin_hash="secret")
    assert env.step_and_observe(1).sensors["accel"].tolist() != first


TIED = '</actuator><equality><joint joint1="first" joint2="second"/></equality><actuator>'
SERVO = '<position joint="first" kp="500" ctrlrange="0.1 0.2"/>'


@pytest.mark.parametrize(
    ("actuators", "target", "force"),
    [
        (
            f'<motor tendon="both" ctrlrange="-1 1" forcerange="-99 99"/>{TIED}',
            JointTarget(effort=50),
            1,
        ),
        (
            '<position joint="first" kp="9" forcerange="-1 1"/><velocity joint="first" ctrlrange="-1 1"/>',
            JointTarget(effort=5000),
            2,
        ),
        (SERVO, JointTarget(0.15, max_effort=1e-6), 50),
        (f'{SERVO}<motor joint="first" ctrlrange="-1 1"/>', JointTarget(effort=0), 49),
    ],
)
def test_a_policy_can_neither_exceed_its_actuators_nor_switch_them_off(
    make_env, actuators, target, force
):
    env = _evaluated(make_env, CHAIN.format(actuators))
    assert env.step_and_observe(0, joints={"first": target}).effort[0] == pytest.approx(force)
