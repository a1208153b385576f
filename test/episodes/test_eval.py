"""`mujoco-ros eval` with a Python policy, and its report."""

import re
import shlex
import signal
import subprocess
import sys

import av
import psutil
import pytest
import yaml
from scipy.stats import binomtest
from support.browser import Browser
from support.scenarios import (
    HOSTILE,
    POLICY,
    SLIDER,
    command,
    courses,
    mujoco_ros,
    results_in,
    write_reach,
)
from support.waiting import wait_until

from mujoco_ros import MujocoEnv
from mujoco_ros.cli import main
from mujoco_ros.episodes.results import wilson_interval
from mujoco_ros.gym import ScenarioEnv

# `random` is seeded with the episode's seed, which so gives that away.
SEEDED = """
import ctypes, os, pathlib, random, time
SEEDS = {random.Random(seed).random(): seed for seed in range(8)}

class Seeded(Policy):
    def reset(self):
        self.actions, self.seed = 0, SEEDS[random.random()]

    def act(self, observation):
        if self.actions == 1:
            self.misbehave()
        return super().act(observation)

class Faulty(Seeded):
    def misbehave(self):
        if self.seed == 1:
            raise KeyError("<i>left</i>")
        if self.seed == 3:
            ctypes.string_at(0)
        if self.seed == 5:
            ctypes.PyDLL(None).sleep(600)  # It keeps the GIL.

class Waiting(Seeded):
    def misbehave(self):
        with open("played", "a") as played:
            print(self.seed, os.getpid(), file=played)
        while self.seed == 3 and not pathlib.Path("go").exists():
            time.sleep(0.01)
"""
VIDEOS = """Promise.all([...document.querySelectorAll("video")].map(
    video => video.play().then(() => [video.videoWidth, video.duration])))"""


def texts(selector):
    return f"[...document.querySelectorAll('{selector}')].map(element => element.textContent)"


def test_the_results_are_those_of_the_scenario(evaluated):
    results = results_in(evaluated)
    episodes = results["episodes"]
    reachable = [episode["drawn"]["body.target.x"] < 0.625 for episode in episodes]
    interval = binomtest(sum(reachable), 8).proportion_ci(method="wilson")
    assert [episode["seed"] for episode in episodes] == list(range(8))
    assert [one["outcome"] for one in episodes] == [
        "success" if near else "timeout" for near in reachable
    ]
    assert 0 < results["success_rate"] == sum(reachable) / 8 < 1
    assert results["interval"] == pytest.approx(interval)
    assert {"mujoco", "mujoco_ros"} <= results["versions"].keys()
    with MujocoEnv(config={"config": str(evaluated.parent / "reach.yaml"), "seed": 5}) as env:
        assert env.get_outcome().drawn == episodes[5]["drawn"]


@pytest.mark.parametrize(("successes", "count"), [(0, 10), (10, 10), (95, 100), (1, 1000)])
def test_the_interval_is_wilsons(successes, count):
    expected = binomtest(successes, count).proportion_ci(method="wilson")
    assert wilson_interval(successes, count) == pytest.approx(expected)


def test_a_policy_that_raises_crashes_or_hangs_costs_its_episode_alone(evaluated, tmp_path):
    write_reach(tmp_path, POLICY + SEEDED)
    arguments = ["--seeds", "4-7,0-3", "--workers", 2, "--patience", 8, "--videos", 0]
    done = mujoco_ros(
        "eval", "reach.yaml", "--policy", "policy:Faulty", "--out", "out", *arguments, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    out = tmp_path / "out"
    errors = {one["seed"]: one for one in results_in(out)["episodes"] if one["outcome"] == "error"}
    assert {seed: episode["reason"] for seed, episode in errors.items()} == {
        1: "KeyError: '<i>left</i>'",
        3: "the policy crashed its process: Segmentation fault",
        5: "the policy hung: nothing happened for 8 s (--patience)",
    }
    assert all("in misbehave" in (out / episode["log"]).read_text() for episode in errors.values())
    assert all(episode["drawn"] for episode in errors.values())
    assert "<i>" not in (out / "report.html").read_text()
    assert courses(out) == [course for course in courses(evaluated) if course[0] not in errors]


def test_ctrl_c_loses_no_finished_episode_and_the_same_command_resumes(
    evaluated, tmp_path, capsys, monkeypatch
):
    write_reach(tmp_path, POLICY + SEEDED)
    monkeypatch.chdir(tmp_path)
    played = tmp_path / "played"
    arguments = shlex.split(
        "eval reach.yaml --policy policy.py:Waiting --seeds 0-7 --workers 1 --videos 0 --out out"
    )
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as first:
        try:
            wait_until(lambda: played.exists() and played.read_text().count("\n") == 4, 150)
            assert main(arguments) == 2
            assert "another evaluation is writing there" in capsys.readouterr().err
        finally:
            first.send_signal(signal.SIGINT)
        assert "the same command resumes" in first.communicate(timeout=60)[1]
    assert first.returncode == 130
    assert not psutil.pid_exists(int(played.read_text().split()[-1]))
    assert courses(tmp_path / "out") == courses(evaluated)[:3]
    assert results_in(tmp_path / "out")["complete"] is False

    (tmp_path / "go").touch()
    assert main(arguments) == 0
    assert played.read_text().split()[::2] == list("012334567")
    assert courses(tmp_path / "out") == courses(evaluated)

    assert main([*arguments, "scenario.timeout:=2"]) == 2
    assert "from before a change of the config" in capsys.readouterr().err
    (tmp_path / "policy.py").write_text(POLICY + SEEDED + "# Improved.")
    assert main(arguments) == 2
    assert "from before a change of the policy" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("reach.yaml --policy policy.py:Polcy", "has no class Polcy; it has Policy"),
        ("reach.yaml --policy nowhere.py:Policy", "nowhere.py: no such file"),
        ("reach.yaml --policy policy.py:Policy scenario.cameras:=tpo", "no such camera 'tpo'"),
        ("plain.yaml --policy policy.py:Policy", "the config has no `scenario`"),
        ("reach.yaml --policy policy.py:Policy --out slider.xml", "Not a directory"),
        ("reach.yaml --policy policy.py:Policy --out taken", "report.html would be overwritten"),
    ],
)
def test_a_mistake_ends_the_run_at_once(tmp_path, write, monkeypatch, capsys, arguments, message):
    write_reach(tmp_path)
    write("plain.yaml", "modelfile: slider.xml")
    write("taken/report.html", "mine")
    monkeypatch.chdir(tmp_path)
    assert main(["eval", "--workers", "1", "--out", "out", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out/results.json").exists()


@pytest.mark.parametrize("seeds", ["9-0", "-1", "a", "0-9999999999", "1,,2"])
def test_wrong_seeds_are_refused(capsys, seeds):
    with pytest.raises(SystemExit):
        main(["eval", "a.yaml", "--policy", "p.py:P", "--out", "out", f"--seeds={seeds}"])
    assert "--seeds" in capsys.readouterr().err.splitlines()[-1]


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mink", None)
    assert main(["eval", "a.yaml", "--policy", "p.py:P", "--out", "out"]) == 2
    assert "needs the `eval` extra: pip install mink" in capsys.readouterr().err


def test_a_model_without_a_camera_still_gets_videos(tmp_path, monkeypatch):
    config = write_reach(tmp_path, cameras=[], timeout=0.1)
    config.write_text(yaml.safe_dump({**yaml.safe_load(config.read_text()), "cam_config": {}}))
    (tmp_path / "slider.xml").write_text(re.sub("<camera.*", "", SLIDER))
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split("eval reach.yaml --policy policy:Policy --seeds 0 --out out")) == 0
    with av.open(tmp_path / "out/episodes/0.mp4") as video:
        assert (next(video.decode()).to_ndarray(format="rgb24")[..., 0] > 200).any()  # The slider.


def test_a_scenario_env_records_if_its_config_says_so(tmp_path):
    config = {"config": str(write_reach(tmp_path)), "record": str(tmp_path / "run.mcap")}
    with ScenarioEnv(config, pixels=False) as env:
        for seed in (0, 1):
            env.reset(seed=seed)
            env.step([0.5])
    assert main(["replay", str(tmp_path / "run.mcap")]) == 0


def test_the_report_stands_alone_in_a_browser(evaluated, tmp_path):
    results = results_in(evaluated)
    failed = [episode for episode in results["episodes"] if episode["outcome"] != "success"]
    (tmp_path / "copy.html").write_bytes((evaluated / "report.html").read_bytes())
    browser = Browser((tmp_path / "copy.html").as_uri(), tmp_path)
    try:
        wait_until(
            lambda: browser.evaluate("document.title && document.readyState == 'complete'"), 60
        )
        assert browser.evaluate("document.title") == HOSTILE
        assert browser.evaluate(texts("h1")) == [HOSTILE]
        assert browser.evaluate(texts("img, script, link, a")) == []
        assert browser.evaluate(texts("#rate")) == [f"{results['success_rate']:.1%}"]
        assert browser.evaluate(texts("figure:has(svg) figcaption")) == [
            "body.target.x",
            "body.slider.mass",
        ]
        assert len(browser.evaluate(texts("circle.timeout"))) == 2 * len(failed)
        assert browser.evaluate(VIDEOS) == [[320, 1.6]] * 2
        words = shlex.split(browser.evaluate(texts("figure .command"))[0])
    finally:
        browser.close()
    assert words == ["mujoco-ros", "replay", str(evaluated / failed[0]["recording"])]
    assert main(words[1:]) == 0
