"""Programs that were written against a release keep working, and what they stored still opens."""

import importlib.util
import json
from pathlib import Path

import numpy as np
import pytest
from support import release

from mujoco_ros import MujocoEnv
from mujoco_ros.arguments import split_arguments

FOLDER = Path(__file__).resolve().parent / "0.1.0"
PYTHON, ROS, STATES = (
    json.loads((FOLDER / f"{name}.json").read_text()) for name in ("python", "ros", "states")
)
needs_ros = pytest.mark.skipif(not importlib.util.find_spec("rclpy"), reason="there is no ROS here")


@pytest.fixture(scope="module")
def python_api():
    return release.python_api(FOLDER)


def assert_takes_the_same_calls(then, now):
    positional = [parameter for parameter in then if parameter["kind"] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert [parameter for parameter in then if parameter not in now] == []
    assert [new for new in now if new not in then and new["default"] is None] == []


@pytest.mark.parametrize("name", PYTHON)
def test_a_public_name_keeps_its_members_and_their_signatures(python_api, name):
    then, now = PYTHON[name], python_api[name]
    assert set(then["bases"]) <= set(now["bases"])
    assert then["members"].keys() - now["members"].keys() == set()
    for member, description in then["members"].items():
        if isinstance(description, list):
            assert_takes_the_same_calls(description, now["members"][member])
        else:
            assert now["members"][member] == description


@pytest.mark.parametrize("name", ROS["arguments"])
def test_an_argument_is_still_taken(name):
    assert split_arguments([f"{name}:=1"]) == ({name: "1"}, [])


@needs_ros
def test_messages_keep_their_type_hashes():
    assert ROS["type_hashes"].items() - release.type_hashes().items() == set()


@needs_ros
def test_a_config_with_every_setting_gives_the_same_endpoints_and_parameters(tmp_path):
    from support.ros import Client, Process, own_domain, server_command

    with own_domain() as domain:
        command = server_command(f"config:={FOLDER}/every_setting.yaml")
        server, client = Process(command, domain, tmp_path / "server.log"), Client(domain)
        try:
            client.wait_for_model()
            client.until(lambda: set(ROS["endpoints"]) <= set(release.endpoints(client)))
            now = release.parameters(client, FOLDER)
        finally:
            client.close()
            server.stop()
    assert {name: now.get(name) for name in ROS["parameters"]} == ROS["parameters"]


def test_a_config_with_every_setting_runs_without_ros():
    with MujocoEnv(config=FOLDER / "every_setting.yaml") as env:
        env.step(100)
        assert env.time_ns == 100_000_000
        assert [stats.fault for stats in env.get_plugin_stats()] == [""] * 12


def robot_with_servos(folder):
    return MujocoEnv(folder / "robot.urdf", config={"model.drives": "servo"})


def test_a_state_of_a_urdf_opens_under_motors_with_its_positions_and_commands():
    with release.urdf_robot(FOLDER) as env, robot_with_servos(FOLDER) as as_saved:
        for each in (env, as_saved):
            each.restore_state((FOLDER / "robot.state").read_bytes())
        at_once = release.observe(env, 0)
        assert at_once["qpos"] == STATES["robot"]["at_once"]["qpos"]
        assert at_once["qvel"] == STATES["robot"]["at_once"]["qvel"]
        held, expected = (
            each._server.loader.scene.sim.world.drive.held for each in (env, as_saved)
        )
        assert repr(held) == repr(expected)
        assert env.step_and_observe(1500).position[0] == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "make"), [("scene", release.scene_with_a_spawn), ("robot", robot_with_servos)]
)
def test_a_saved_state_opens_whole_and_carries_on(name, make):
    with make(FOLDER) as env:
        env.restore_state((FOLDER / f"{name}.state").read_bytes())
        at_once, later = release.observe(env, 0), release.observe(env, 100)
    assert at_once["qpos"] == STATES[name]["at_once"]["qpos"]
    assert at_once["qvel"] == STATES[name]["at_once"]["qvel"]
    for field, expected in STATES[name]["after_100"].items():
        # Another MuJoCo release or processor rounds otherwise.
        np.testing.assert_allclose(later[field], expected, atol=1e-4, err_msg=field)
