"""ScenarioEnv, and the shipped scenario with both arms."""

import runpy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.spatial.transform import Rotation
from support.models import ROOT, stock_urdf
from support.pictures import MAY_HAVE_GPU
from support.scenarios import write_reach

from mujoco_ros import RequestError
from mujoco_ros.gym import ScenarioEnv

PICK_AND_PLACE = ROOT / "config/pick_and_place.yaml"
Policy = runpy.run_path(str(ROOT / "examples/pick_and_place.py"))["Policy"]
VECTORS = """
import sys, gymnasium, numpy as np
runs = []
for mode in ("sync", "async"):  # The workers are forks of a process that has drawn.
    envs = gymnasium.make_vec("mujoco_ros.gym:Scenario-v0", 2, mode, config=sys.argv[1])
    seen = [envs.reset(seed=4)[0], *(envs.step(np.array([[0.3], [-0.9]]))[0] for _ in range(8))]
    runs.append([(one["agent_pos"], one["sensors"]["goal"], one["pixels"]["top"]) for one in seen])
    envs.close()
np.testing.assert_equal(*runs)
goals = np.array([goal[:, 0] for _, goal, _ in runs[0]])
assert np.ptp(goals[:, 0]) < 0.01 < np.ptp(goals[:, 1])  # The second has failed, and begun anew.
"""


@pytest.fixture
def reach(tmp_path):
    with ScenarioEnv(write_reach(tmp_path), render_mode="rgb_array") as env:
        yield env


@pytest.fixture(scope="module")
def panda():
    urdf = stock_urdf("panda.urdf")
    config = {"config": str(ROOT / "examples/pick_and_place_panda.yaml"), "modelfile": str(urdf)}
    with ScenarioEnv(config, pixels=False) as env:
        yield env


@pytest.fixture(scope="module")
def arm():
    with ScenarioEnv(PICK_AND_PLACE, pixels=False) as env:
        yield env


def play(env, seed, act):
    observation, _ = env.reset(seed=seed)
    while True:
        observation, reward, terminated, truncated, info = env.step(act(observation))
        if terminated or truncated:
            return reward, terminated, truncated, info


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_passes_gymnasiums_checker(tmp_path, arm):
    with gymnasium.make("Scenario-v0", config=write_reach(tmp_path)) as env:
        check_env(env.unwrapped)
    check_env(arm, skip_render_check=True)


def test_it_works_in_both_vector_environments(tmp_path):
    subprocess.run([sys.executable, "-c", VECTORS, write_reach(tmp_path)], check=True, timeout=170)


@pytest.mark.skipif(MAY_HAVE_GPU, reason="this machine may have a GPU")
@pytest.mark.parametrize(("line", "backend"), [("", "cpu"), ("render_backend: egl", "egl")])
def test_it_draws_with_the_fastest_backend_unless_one_is_named(tmp_path, caplog, line, backend):
    config = write_reach(tmp_path)
    config.write_text(f"{config.read_text()}\n{line}")
    with caplog.at_level("INFO"), ScenarioEnv(config) as env:
        env.reset()
    assert f"cameras render with {backend}" in caplog.text


def test_an_observation_is_of_one_state(reach):
    reach.reset(seed=0)
    for _ in range(4):
        observation, *_ = reach.step([-0.4])
    (position,) = observation["agent_pos"]
    red = (observation["pixels"]["top"][32, :, 0] > 128).nonzero()[0]
    assert position == reach.simulation.get_body_state("slider").pose.position[0]
    assert red.mean() == pytest.approx(31.5 + 32 * position, abs=1)
    assert np.array_equal(reach.render(), observation["pixels"]["top"])


@pytest.mark.parametrize(
    ("act", "expected"),
    [
        (lambda seen: seen["sensors"]["goal"][:1], (1.0, True, False, "success")),
        (lambda seen: [-5], (0.0, True, False, "failure")),
        (lambda seen: 0, (0.0, False, True, "timeout")),
    ],
)
def test_how_an_episode_ends(tmp_path, act, expected):
    with ScenarioEnv(write_reach(tmp_path), pixels=False) as env:
        reward, terminated, truncated, info = play(env, 1, act)
    assert (reward, terminated, truncated, info["outcome"]) == expected
    assert info["is_success"] is (info["outcome"] == "success")


def test_a_rate_that_does_not_divide_the_steps_never_drifts(tmp_path):
    config = write_reach(tmp_path, control_rate=30, action={"actuators": ["push"]}, cameras=[])
    with ScenarioEnv(config) as env:
        assert set(env.reset(seed=0)[0]) == {"agent_pos", "sensors"}
        assert env.action_space.high.tolist() == [0.9]
        times = [env.step([0.0])[4]["time"] for _ in range(30)]
    assert times[:3] == [0.04, 0.07, 0.1]
    assert times[-1] == 1.0


def test_the_seed_in_the_info_repeats_an_unseeded_episode(reach):
    first, info = reach.reset()
    again, _ = reach.reset(seed=info["seed"])
    assert first["sensors"]["goal"].tolist() == again["sensors"]["goal"].tolist()


@pytest.mark.parametrize("action", [None, [0, 0], [float("nan")], "left", [[0.1]]])
def test_a_wrong_action_is_refused(arm, action):
    arm.reset(seed=0)
    with pytest.raises(RequestError, match=r"7 finite numbers \(x, y, z, roll, pitch, yaw, finger"):
        arm.step(action)


def test_the_hand_reaches_its_pose(panda):
    panda.reset(seed=0)
    for _ in range(30):
        panda.step([0.4, -0.2, 0.7, 2.8, 0.3, -0.4, 0.01])
    position, (w, *vector), _ = panda.simulation.get_body_state("panda_hand_tcp").pose
    assert position == pytest.approx([0.4, -0.2, 0.7], abs=1e-3)
    assert Rotation.from_quat([*vector, w]).as_euler("xyz") == pytest.approx(
        [2.8, 0.3, -0.4], abs=2e-3
    )


def test_targets_keep_to_the_joints_ranges_and_speeds(panda):
    panda.reset(seed=0)
    panda.action_space.seed(0)
    targets = []
    for action in (*(panda.action_space.sample() for _ in range(3)), [1e9, 0, -1e9, 0, 0, 0, 5]):
        for _ in range(15):
            panda.step(action)
            with panda.simulation.locked() as (model, data):
                targets.append(data.ctrl[:7].copy())
                low, high = model.jnt_range[model.actuator_trnid[:7, 0]].T
    strides = np.abs(np.diff(targets, axis=0)) * 20 / ([2.175] * 4 + [2.61] * 3)
    room = np.minimum(targets - low, high - targets)
    assert strides.max() == pytest.approx(1)
    assert room.min() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("robot", "seeds"), [("arm", range(3)), ("panda", range(2))])
def test_the_shipped_policy_puts_the_cube_in_the_bin(request, robot, seeds):
    env, policy = request.getfixturevalue(robot), Policy()
    for seed in seeds:
        policy.reset()
        assert play(env, seed, policy.act)[3]["is_success"]
        cube, bin_ = (env.simulation.get_body_state(name).pose.position for name in ("cube", "bin"))
        assert np.subtract(cube, bin_) == pytest.approx([0, 0, 0.026], abs=0.02)


@pytest.mark.parametrize("path", [PICK_AND_PLACE, ROOT / "examples/pick_and_place.py"])
def test_the_shipped_files_are_short(path):
    assert len(path.read_text().splitlines()) < 40
