"""A scenario as a ROS stack sees it, and `mujoco-ros eval --command`."""

import re
import shlex
import sys

import pyarrow.parquet as pq
import pytest
import yaml
from mujoco_ros_msgs import msg, srv
from support.scenarios import SLIDER, mujoco_ros, results_in, write_reach

from mujoco_ros.cli import main
from mujoco_ros.gym import ScenarioEnv

# It notes its domain and whether it could peek, and drives to the goal. Far goals make it exit.
PROGRAM = """
import os, sys, rclpy
from mujoco_ros_msgs import msg, srv
rclpy.init()
node = rclpy.create_node("policy")
clients = {}

def call(kind, name, **fields):
    client = clients[name] = clients.get(name) or node.create_client(kind, f"/mujoco_server/{name}")
    client.wait_for_service()
    future = client.call_async(kind.Request(**fields))
    rclpy.spin_until_future_complete(node, future)
    return future.result()

print("seen:", os.environ["ROS_DOMAIN_ID"], call(srv.GetOutcome, "get_outcome").success, flush=True)
if sys.argv[1] == "free":
    publisher = node.create_publisher(msg.JointCommand, "/mujoco_server/joint_command", 1)
    node.create_timer(0.05, lambda: publisher.publish(msg.JointCommand(name=["rail"], position=[-0.8])))
    rclpy.spin(node)
if sys.argv[1] == "peek":
    print("image:", call(srv.StepAndObserve, "step_and_observe", cameras=["overview"]).success)
    sys.exit()
goal = call(srv.StepAndObserve, "step_and_observe").sensors[0].values[0]
if goal > float(sys.argv[1]):
    sys.exit(3)
call(srv.StepAndObserve, "step_and_observe", num_steps=10, joints=msg.JointCommand(name=["rail"], position=[goal]))
"""


def in_python(config, seed):
    """The episode in which the slider is sent to where the goal is first seen."""
    with ScenarioEnv(config, pixels=False) as env:
        goal = env.reset(seed=seed)[0]["sensors"]["goal"][:1]
        while not any(env.step(goal)[2:4]):
            pass
        return goal[0], env.simulation.get_outcome()


def evaluate(folder, argument, *options):
    (folder / "program.py").write_text(PROGRAM)
    program = shlex.join([sys.executable, "program.py", argument])
    done = mujoco_ros(
        "eval",
        "reach.yaml",
        "--command",
        program,
        "--out",
        "out",
        "--videos",
        0,
        *options,
        cwd=folder,
    )
    assert done.returncode == 0, done.stderr
    return results_in(folder / "out")["episodes"]


def test_a_ros_client_sees_the_same_episode_as_python(serve, tmp_path):
    config = write_reach(tmp_path)
    goal, expected = in_python(config, 11)
    client = serve(config=str(config), eval_mode=True, admin_hash="secret", eval_allow_step=True)
    client.ok(srv.ResetEpisode, "reset_episode", seed=11, admin_hash="secret")
    client.step(200, joints=msg.JointCommand(name=["rail"], position=[goal]))
    refused = client.call(srv.GetOutcome, "get_outcome")
    outcome = client.ok(srv.GetOutcome, "get_outcome", admin_hash="secret")
    assert (refused.success, refused.outcome, refused.drawn_names) == (False, "", [])
    assert (outcome.outcome, outcome.time, outcome.seed) == ("success", expected.time, 11)
    assert dict(zip(outcome.drawn_names, outcome.drawn_values, strict=True)) == expected.drawn
    assert client.get("scenario.instruction") == "reach the target"
    assert not [name for name in client.get_all() if "randomize" in name or "success" in name]


def test_a_model_without_a_camera_gets_videos_that_the_program_cannot_see(tmp_path):
    config = write_reach(tmp_path, cameras=[], timeout=0.3)
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"cam_config": {}}))
    (tmp_path / "slider.xml").write_text(re.sub("<camera .*/>", "", SLIDER))
    (episode,) = evaluate(tmp_path, "peek", "eval_allow_step:=true", "--seeds", 0, "--videos", 1)
    assert episode["outcome"] == "timeout"
    assert "image: False" in (tmp_path / "out" / episode["log"]).read_text()
    assert "<video" in (tmp_path / "out/report.html").read_text()


def test_a_program_in_lockstep_gets_a_closed_server_of_its_own(tmp_path):
    config = write_reach(tmp_path)
    (near, expected), (far, _) = sorted(
        (in_python(config, seed) for seed in (0, 1)), key=lambda pair: pair[0]
    )
    episodes = evaluate(
        tmp_path, str((near + far) / 2), "eval_allow_step:=true", "--seeds", "0-1", "--workers", 1
    )
    good, bad = sorted(episodes, key=lambda episode: episode["seed"] != expected.seed)
    notes = [
        (tmp_path / "out" / episode["log"]).read_text().split("seen:")[1].split()
        for episode in episodes
    ]
    assert (good["outcome"], good["time"], good["drawn"]) == (
        "success",
        expected.time,
        expected.drawn,
    )
    assert (bad["outcome"], bad["reason"]) == ("error", "the program exited with status 3")
    assert [note[1] for note in notes] == ["False", "False"]
    assert "0" not in [note[0] for note in notes]

    assert main(["export", str(tmp_path / "out"), "--out", str(tmp_path / "data")]) == 0
    rows = pq.read_table(tmp_path / "data/data/chunk-000/file-000.parquet").to_pydict()
    assert rows["action"] == pytest.approx([near] * round(expected.time * 10))


def test_a_program_that_runs_freely_is_scored_and_then_ended(tmp_path):
    write_reach(tmp_path, timeout=100)
    (episode,) = evaluate(tmp_path, "free", "--seeds", 0)
    assert episode["outcome"] == "failure"
    assert main(["replay", str(tmp_path / "out" / episode["recording"])]) == 0
