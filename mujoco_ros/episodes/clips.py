"""Short videos of the episodes that did not succeed, for the report."""

import itertools
import logging
from pathlib import Path

from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.progress import Progress
from mujoco_ros.episodes.results import Results, ScenarioSummary
from mujoco_ros.errors import MujocoRosError, RequestError
from mujoco_ros.recording.replay import Replay
from mujoco_ros.recording.video import VideoFile

_SIZE = (320, 240)
_FPS = 10
_MOST_FRAMES = 200  # A longer episode is sped up.
_log = logging.getLogger("mujoco_ros")


def _draw(episode: EpisodeResult, recording: Path, scenario: ScenarioSummary, target: Path) -> None:
    rate = min(_FPS, _MOST_FRAMES / episode.time) if episode.time else _FPS
    replay = Replay(recording, render_backend=scenario.render_backend)
    with replay, VideoFile(target, fps=_FPS) as video:
        if not replay.cameras:
            raise RequestError("the model has no camera; add one in model.cameras")
        camera = (scenario.cameras or replay.cameras)[0]
        for _ in itertools.islice(replay.at_rate(rate), _MOST_FRAMES + 1):
            video.add(replay.draw(camera, *_SIZE))
            if episode.time and replay.elapsed_ns >= episode.time * 1e9:
                break


def draw_clips(results: Results, folder: Path, most: int) -> dict[int, Path]:
    """Returns them by seed. The kinds of outcome take turns, so that each is shown. A clip that an
    earlier run has drawn is kept."""
    recorded = [episode for episode in results.episodes if episode.recording]
    kinds = (
        [episode for episode in recorded if episode.outcome == kind]
        for kind in ("failure", "timeout", "error")
    )
    chosen = [one for turn in itertools.zip_longest(*kinds) for one in turn if one][:most]
    clips = {}
    with Progress("videos", 0, len(chosen)) as progress:
        for episode in chosen:
            recording = folder / str(episode.recording)
            target = recording.with_suffix(".mp4")
            try:
                if not target.exists():
                    _draw(episode, recording, results.scenario, target)
                clips[episode.seed] = target
            except MujocoRosError as error:
                _log.warning("no video of seed %d: %s", episode.seed, error)
            progress.advance()
    return clips
