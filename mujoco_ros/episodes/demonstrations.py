"""One recorded episode as a demonstration: a state, an action and images for each control step."""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mujoco_ros.episodes.controls import control_addresses
from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.results import ScenarioSummary
from mujoco_ros.errors import RequestError
from mujoco_ros.recording.replay import Replay
from mujoco_ros.recording.verdict import check
from mujoco_ros.recording.video import VideoFile
from mujoco_ros.world.world import Floats

_PIXEL_STRIDE = 8  # Of the sample for the statistics, along each side.


@dataclass(frozen=True)
class Demonstration:
    """Row n of `actions` was taken in row n of `states`. For each camera, `shapes` has its height,
    width and channels, and `levels` how often each colour channel had each of its 256 values."""

    states: Floats
    actions: Floats
    action_names: list[str]
    shapes: dict[str, tuple[int, ...]]
    levels: dict[str, Floats]


def _within(folder: Path, name: str | None) -> Path:
    """The results may be a stranger's."""
    if name is None or not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
        raise RequestError(f"{folder}: '{name}' is not one of its files")
    return path


def _policy_actions(path: Path, width: int) -> Floats:
    try:
        actions: Floats = np.array(np.load(path, mmap_mode="r"), dtype=float)
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise RequestError(f"{path}: cannot read the actions: {error}") from None
    if actions.ndim != 2 or actions.shape[1] != width:
        raise RequestError(
            f"{path}: its shape is {actions.shape}, but an action has {width} numbers"
        )
    return actions


def _commands(replay: Replay, scenario: ScenarioSummary, state: Floats) -> dict[str, float]:
    """What a ROS program has asked for. A joint without a target counts as told to stay."""
    if not scenario.actuators:
        targets = replay.targets(scenario.joints)
        return dict(zip(scenario.joints, np.where(np.isnan(targets), state, targets), strict=True))
    commands: dict[str, float] = {}
    for name in scenario.actuators:
        replay.world.names.find("actuator", name)
        own = replay.world.data.ctrl[control_addresses(replay.world.model, name)]
        commands |= {f"{name}.{n}" if len(own) > 1 else name: value for n, value in enumerate(own)}
    return commands


def _with_speeds(targets: Floats, speeds_or_efforts: Floats) -> Floats:
    """A joint such as a wheel has no position targets. Its last command tells which kind it is."""
    has_targets = np.isnan(speeds_or_efforts[-1])
    return np.where(has_targets, targets, np.nan_to_num(speeds_or_efforts))


def _verified(recording: Path) -> Path:
    if not (verdict := check(recording)).identical:
        raise RequestError(
            f"{recording} does not replay exactly here ({verdict.first_difference}), so its images"
            " would not fit its actions; `mujoco-ros replay` says more"
        )
    return recording


def demonstrate(
    folder: Path,
    scenario: ScenarioSummary,
    size: tuple[int, int] | None,
    episode: EpisodeResult,
    videos: Mapping[str, Path],
) -> Demonstration:
    """Writes each camera's images to its file in `videos`; without a `size`, at its own."""
    recording = _verified(_within(folder, episode.recording))
    states: list[Floats] = []
    commands: list[dict[str, float]] = []
    speeds: list[Floats] = []
    shapes, levels = {}, {camera: np.zeros((3, 256)) for camera in videos}
    with contextlib.ExitStack() as stack:
        replay = stack.enter_context(Replay(recording, render_backend=scenario.render_backend))
        rate = scenario.control_rate
        files = {
            camera: stack.enter_context(VideoFile(videos[camera], rate, random_access=True))
            for camera in videos
        }
        for _ in replay.at_rate(rate):
            if replay.ended or replay.elapsed_ns >= round(episode.time * 1e9):
                break
            states.append(replay.positions(scenario.joints))
            commands.append(_commands(replay, scenario, states[-1]))
            speeds.append(replay.speeds_or_efforts(scenario.joints))
            for camera, video in files.items():
                image = replay.draw(camera, *(size or (None, None)))
                video.add(image)
                shapes[camera] = image.shape
                sample = image[::_PIXEL_STRIDE, ::_PIXEL_STRIDE].reshape(-1, 3).T
                levels[camera] += [np.bincount(channel, minlength=256) for channel in sample]
    if not states:
        raise RequestError(f"{recording} has no steps")
    names, actions = list(commands[0]), np.array([list(each.values()) for each in commands])
    if scenario.action:
        names = scenario.action
        actions = _policy_actions(_within(folder, episode.actions), len(names))
    elif not scenario.actuators:
        actions = _with_speeds(actions, np.array(speeds))
    if len(actions) != len(states) or not math.isfinite(actions.sum()):
        raise RequestError(
            f"{recording}: its {len(states)} states do not fit the actions beside it"
        )
    return Demonstration(np.array(states), actions, names, shapes, levels)
