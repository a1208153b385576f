"""`mujoco-ros export`. With LEROBOT_PYTHON set to a Python that has `lerobot`, that reads it too."""

import json
import os
import shutil
import subprocess

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from support.models import mjcf
from support.robots import pendulum
from support.scenarios import HOSTILE, results_in

from mujoco_ros import JointTarget
from mujoco_ros.cli import main
from mujoco_ros.episodes import demonstrations
from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.results import ScenarioSummary

IMAGES = "observation.images.top"
WITH_LEROBOT = """
import json, sys
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/reach", root=sys.argv[1], video_backend="pyav")
def row(frame):
    red = (frame["observation.images.top"][0, 32] > 0.5).nonzero().float().mean()
    return [frame["task"], *(float(x) for x in (frame["observation.state"], frame["action"], red))]
print(json.dumps([row(data[index]) for index in range(len(data))]))
"""


@pytest.fixture(scope="module")
def dataset(evaluated, tmp_path_factory):
    out = tmp_path_factory.mktemp("export") / "reach"
    assert (
        main(
            [
                "export",
                str(evaluated),
                "--format",
                "lerobot",
                "--out",
                str(out),
                "--only",
                "success",
                "--workers",
                "2",
            ]
        )
        == 0
    )
    return out


def successes(evaluated):
    return [one for one in results_in(evaluated)["episodes"] if one["outcome"] == "success"]


def slider_at(column):
    return (column - 31.5) / 32


def test_frames_states_and_actions_line_up(evaluated, dataset):
    info = json.loads((dataset / "meta/info.json").read_text())
    episodes = pq.read_table(dataset / "meta/episodes/chunk-000/file-000.parquet").to_pylist()
    assert [one["seed"] for one in episodes] == [one["seed"] for one in successes(evaluated)]
    assert info["total_frames"] == sum(round(one["time"] * 10) for one in successes(evaluated))
    for episode in episodes:
        place = {"chunk_index": 0, "file_index": episode["data/file_index"]}
        rows = pq.read_table(dataset / info["data_path"].format(**place)).to_pydict()
        with av.open(dataset / info["video_path"].format(video_key=IMAGES, **place)) as video:
            images = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
        seen = [slider_at((image[32, :, 0] > 128).nonzero()[0].mean()) for image in images]
        assert rows["observation.state"][0] == 0
        assert rows["observation.state"] == pytest.approx(seen, abs=0.03)
        assert rows["action"][-1] == pytest.approx(rows["observation.state"][-1], abs=0.03)
        assert rows["action"][0] <= np.float32(0.3)  # The policy's first, and not its second.
        assert rows["next.success"] == [False] * (len(images) - 1) + [True]
        assert rows["index"][0] == episode["dataset_from_index"]
        assert episode[f"stats/{IMAGES}/mean"][0][0][0] == pytest.approx(
            np.mean(images, (0, 1, 2))[0] / 255, abs=0.02
        )


@pytest.mark.skipif(
    "LEROBOT_PYTHON" not in os.environ, reason="LEROBOT_PYTHON names no Python with lerobot"
)
def test_lerobot_loads_it(evaluated, dataset):
    clean = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(dataset.parent / "cache")}
    printed = subprocess.check_output(
        [os.environ["LEROBOT_PYTHON"], "-c", WITH_LEROBOT, dataset], env=clean
    )
    tasks, states, actions, columns = zip(*json.loads(printed.splitlines()[-1]), strict=True)
    taken = np.concatenate([np.load(evaluated / one["actions"]) for one in successes(evaluated)])
    assert set(tasks) == {HOSTILE}
    assert actions == pytest.approx(taken.ravel())
    assert states == pytest.approx(slider_at(np.array(columns)), abs=0.03)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda one: one.update(recording="../../elsewhere.mcap"), "is not one of its files"),
        (lambda one: one.update(recording="results.json"), "results.json"),
        (lambda one: one.update(time=0.1), "do not fit the actions"),
        (lambda one: one.update(outcome="won"), "not the results of `eval`: episodes.0.outcome"),
        (lambda one: one.update(outcome="error"), "no episode ended in success or failure"),
    ],
)
def test_damaged_results_give_a_message_and_no_data_set(
    evaluated, tmp_path, capsys, change, message
):
    copy, results = shutil.copytree(evaluated, tmp_path / "copy"), results_in(evaluated)
    del results["episodes"][1:]
    change(results["episodes"][0])
    (copy / "results.json").write_text(json.dumps(results))
    assert main(["export", str(copy), "--out", str(tmp_path / "data")]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_an_existing_data_set_is_kept(evaluated, dataset, capsys):
    assert main(["export", str(evaluated), "--out", str(dataset)]) == 2
    assert "exists; name a new folder" in capsys.readouterr().err


def wheel(actuator):
    body = '<body><joint name="j" armature="1"/><geom size="0.1"/></body>'
    return mjcf(body, f"<actuator>{actuator}</actuator>")


@pytest.mark.parametrize(
    ("model", "part"),
    [
        (pendulum(), "velocity"),
        (pendulum(), "effort"),
        (wheel('<velocity joint="j" kv="3" gear="2"/>'), "velocity"),
        (wheel('<motor joint="j" gear="2"/>'), "effort"),
        (wheel('<motor joint="j" gear="2"/>'), "position"),
    ],
    ids=["urdf velocity", "urdf effort", "velocity servo", "motor", "position by a motor"],
)
def test_a_programs_action_is_the_kind_of_command_that_it_gave(
    make_env, tmp_path, monkeypatch, model, part
):
    monkeypatch.setattr(demonstrations, "_verified", lambda path: path)  # It takes a process.
    env = make_env(model, record=str(tmp_path / "0.mcap"))
    env.step(50)
    for value in (0.3, -0.2):
        env.step_and_observe(50, joints={"j": JointTarget(**{part: value})})
    env.stop_recording()
    scenario = ScenarioSummary.model_construct(
        control_rate=10, joints=["j"], actuators=[], action=[], render_backend="any"
    )
    episode = EpisodeResult(seed=0, outcome="timeout", time=0.3, recording="0.mcap")
    shown = demonstrations.demonstrate(tmp_path, scenario, None, episode, {})
    assert shown.actions[:, 0] == pytest.approx([0, 0.3, -0.2])
