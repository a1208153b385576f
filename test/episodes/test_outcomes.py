"""`scenario`: how an episode ends."""

import pytest

from mujoco_ros import MujocoRosError, StateError

# Without gravity, the puck moves along x at 1 m/s from the origin. The ball falls onto the floor.
TRACK = """
<mujoco>
  <option timestep="0.001"/>
  <worldbody>
    <geom type="plane" size="0 0 1" pos="0 0 -1.1"/>
    <site name="gate" type="cylinder" size="0.095 0.3" pos="1 0 0"/>
    <body name="tunnel" pos="2 0 0" euler="0 0 90">
      <geom type="box" size="0.01 0.295 0.1" pos="0.2 0 0"/>
      <body><geom type="box" size="0.01 0.295 0.1" pos="-0.2 0 0"/></body>
    </body>
    <body name="puck">
      <joint name="track" type="slide" axis="1 0 0"/>
      <geom size="0.05"/>
      <site name="nose" pos="0.1 0 0"/>
    </body>
    <body name="ball" pos="0 1 0"><freejoint/><geom size="0.1"/></body>
  </worldbody>
</mujoco>
"""
MOVING = "render_offscreen: false\ninitial_joint_velocities: {joint_map: {track: 1}}\n"


@pytest.fixture
def track(make_env, write):
    def track(scenario, /, **settings):
        text = f"{MOVING}scenario: {{control_rate: 100, timeout: 3, {scenario}}}"
        return make_env(TRACK, config=str(write("task.yaml", text)), **settings)

    return track


def ending(env, steps=3200):
    env.step(steps)
    outcome = env.get_outcome()
    return outcome.outcome, outcome.time


@pytest.mark.parametrize(
    ("condition", "time"),
    [
        ("{near: [puck, gate, 0.255]}", 0.75),
        ("{near: [nose, gate, 0.255]}", 0.65),
        ("{inside: [puck, gate]}", 0.91),
        ("{inside: [puck, tunnel]}", 1.71),
        ("{below: [ball, -0.5]}", 0.32),  # The root of 2 * 0.5 / 9.81 is 0.319.
        ("{not: {above: [ball, -0.5]}}", 0.32),
        ("{touching: [ball, world]}", 0.46),
        ("{joint: [track, 0.495, .inf]}", 0.5),
        ("{inside: [puck, tunnel], hold: 0.5}", 2.21),
        ("{any: [{inside: [puck, tunnel]}, {inside: [puck, gate]}]}", 0.91),
        ("{all: [{inside: [puck, gate]}, {at_rest: ball}]}", 0.91),
        ("{all: [{inside: [puck, gate]}, {joint: [track, 0, 9], hold: 1}]}", 1.01),
        ("{any: [{inside: [puck, tunnel]}, {inside: [puck, gate]}], hold: 0.3}", 2.01),
    ],
)
def test_a_condition_is_met_when_it_should_be(track, condition, time):
    assert ending(track(f"success: {condition}")) == ("success", time)


@pytest.mark.parametrize(
    "condition", ["{at_rest: puck}", "{touching: [puck, tunnel]}", "{inside: [ball, gate]}"]
)
def test_one_that_is_never_met_ends_in_a_timeout(track, condition):
    assert ending(track(f"success: {condition}")) == ("timeout", 3.0)


def test_the_first_outcome_stands_until_a_reset_and_failure_wins_a_tie(track):
    env = track("success: {inside: [puck, gate]}, failure: {inside: [puck, gate]}")
    assert ending(env, 500) == ("running", 0.5)
    assert ending(env) == ("failure", 0.91)
    env.reset()
    assert ending(env, 10) == ("running", 0.01)


def test_a_saved_state_and_a_spawn_keep_a_hold_going(track):
    env = track("success: {inside: [puck, tunnel], hold: 0.5}")
    env.step(2000)
    state = env.save_state()
    env.reset()
    env.restore_state(state)
    env.spawn({"sphere": 0.1, "model": {"pose": "5 5 5"}}, "other")
    assert ending(env) == ("success", 2.21)


def test_a_python_condition_beside_the_config(track, write):
    write(
        "own_rules.py",
        "def past(model, data):\n    return 1 / int(data.time < 2) and data.qpos[0] > 1.495",
    )
    assert ending(track("success: {python: 'own_rules:past'}")) == ("success", 1.5)
    env = track("success: {python: 'own_rules:past', hold: 1}")
    assert ending(env)[0] == "error"
    assert "scenario.success.python raised ZeroDivisionError" in env.get_outcome().reason


def test_a_later_condition_replaces_an_earlier_one_but_a_hold_adds_to_it(track):
    written = "success: {inside: [puck, tunnel], hold: 0.2}"
    assert ending(track(written, scenario={"success": {"inside": "puck gate"}})) == (
        "success",
        0.91,
    )
    assert ending(track(written, **{"scenario.success.hold": "0.1"})) == ("success", 1.81)


def test_judging_changes_no_trajectory(track, make_env, write):
    judged = track("success: {all: [{at_rest: ball}, {touching: [ball, world]}]}")
    plain = make_env(TRACK, config=str(write("plain.yaml", MOVING)))
    for env in (judged, plain):
        env.step(700)
    assert judged.get_body_state("ball") == plain.get_body_state("ball")
    with pytest.raises(StateError, match="no `scenario`"):
        plain.get_outcome()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "success: {inside: [puk, gate]}",
            "inside: no such body or site 'puk'; the model has puck",
        ),
        (
            "failure: {any: [{at_rest: ball}, {joint: [trak, 0, 1]}]}",
            r"any\.2\.joint: no such joint",
        ),
        ("success: {insde: [puck, gate]}", "insde: no such condition; there are inside"),
        ("success: {near: [puck, gate]}", r"needs \[a, b, metres\]"),
        ("success: {near: [puck, gate, 0,5]}", r"needs \[a, b, metres\]"),
        ("success: {at_rest: puck, above: [puck, 1]}", "list them under `all` or `any`"),
        ("success: {all: []}", "needs a list of 1 to"),
        ("success: {hold: 1}", "has no condition"),
        ("success: yes", "must be a condition"),
        ("success: {at_rest: puck, hold: -1}", "hold: must be 0 or more"),
        ("success: {python: 'nowhere:f'}", "no module 'nowhere'"),
        ("sucess: {at_rest: puck}", "the nearest are success"),
        ("cameras: [front]", "cameras: no such camera 'front'"),
        ("action: {joints: [trak]}", "joints: no such joint 'trak'; the model has track"),
        ("action: {actuators: [a]}", "no such actuator 'a'"),
        ("action: {joints: [track], actuators: [a]}", "needs one of joints"),
        ("action: {end_effector: {frame: nose}}", "no driven joint moves 'nose'"),
    ],
)
def test_a_mistake_is_refused_at_the_load(track, text, message):
    with pytest.raises(MujocoRosError, match=rf"task\.yaml: scenario\..*{message}"):
        track(text)


def test_a_control_rate_above_the_steps_is_refused(track):
    with pytest.raises(MujocoRosError, match="control_rate: there are only 50 steps a second"):
        track("instruction: wait", timestep=0.02)
