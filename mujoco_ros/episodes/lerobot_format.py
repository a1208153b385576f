"""Writes a data set in LeRobot's format v3.0, with a data file and videos for each episode."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from mujoco_ros.episodes.demonstrations import Demonstration
from mujoco_ros.episodes.job import EpisodeResult
from mujoco_ros.episodes.results import ScenarioSummary
from mujoco_ros.errors import RequestError
from mujoco_ros.world.world import Floats

_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH = f"data/{_FILE}.parquet"
_VIDEO_PATH = f"videos/{{video_key}}/{_FILE}.mp4"
_FILES_A_CHUNK = 1000
_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_STATE, _ACTION = "observation.state", "action"
# LeRobot reads the tasks with pandas, and takes a task's text from the index.
_TASKS_AS_PANDAS = {
    "index_columns": ["task"],
    "column_indexes": [],
    "columns": [
        {
            "name": name,
            "field_name": name,
            "pandas_type": kind,
            "numpy_type": dtype,
            "metadata": None,
        }
        for name, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}
Statistics = dict[str, list[Any]]


def _statistics(values: NDArray[Any]) -> Statistics:
    rows = values.reshape(len(values), -1).astype(float)
    figures = {"min": rows.min(0), "max": rows.max(0), "mean": rows.mean(0), "std": rows.std(0)}
    figures |= {name: np.quantile(rows, share, axis=0) for name, share in _QUANTILES.items()}
    return {name: figure.tolist() for name, figure in figures.items()} | {"count": [len(rows)]}


def _image_statistics(levels: Floats, frames: int) -> Statistics:
    """For each channel, on a scale of 0 to 1, and shaped to broadcast over an image."""
    scale, shares = np.linspace(0, 1, 256), levels / levels.sum(axis=1, keepdims=True)
    mean, below = shares @ scale, shares.cumsum(axis=1)
    figures = {
        "min": scale[(shares > 0).argmax(axis=1)],
        "max": scale[255 - (shares[:, ::-1] > 0).argmax(axis=1)],
        "mean": mean,
        "std": np.sqrt((shares * (scale - mean[:, None]) ** 2).sum(axis=1)),
        **{name: scale[(below >= share).argmax(axis=1)] for name, share in _QUANTILES.items()},
    }
    shaped = {name: figure.reshape(3, 1, 1).tolist() for name, figure in figures.items()}
    return shaped | {"count": [frames]}


def _column(values: NDArray[Any]) -> Any:
    """LeRobot keeps a vector of one number as that number."""
    if values.ndim == 1 or values.shape[1] == 1:
        return pa.array(values.ravel())
    return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])


def _place(index: int) -> dict[str, int]:
    return {"chunk_index": index // _FILES_A_CHUNK, "file_index": index % _FILES_A_CHUNK}


class LeRobotWriter:
    """Add the episodes in the order of their indices, and then call `finish`."""

    def __init__(self, root: Path, scenario: ScenarioSummary) -> None:
        if not scenario.control_rate.is_integer():
            raise RequestError(f"LeRobot needs a whole control_rate, not {scenario.control_rate:g}")
        self._root = root
        self._scenario = scenario
        self._fps = int(scenario.control_rate)
        self._keys = {
            camera: "observation.images." + re.sub(r"[^\w.-]", "_", camera)
            for camera in scenario.cameras
        }
        if len(set(self._keys.values())) < len(self._keys):
            raise RequestError("two of the scenario's cameras would get one name; rename one")
        self._episodes: list[dict[str, Any]] = []
        self._columns: list[dict[str, NDArray[Any]]] = []
        self._levels = {camera: np.zeros((3, 256)) for camera in scenario.cameras}
        self._features: dict[str, Any] = {}
        self.frames = 0

    def _file(self, name: str) -> Path:
        (path := self._root / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def videos(self, index: int) -> dict[str, Path]:
        """Where that episode's go, by camera."""
        return {
            camera: self._file(_VIDEO_PATH.format(video_key=key, **_place(index)))
            for camera, key in self._keys.items()
        }

    def add(self, episode: EpisodeResult, shown: Demonstration) -> None:
        index, length = len(self._episodes), len(shown.states)
        frames = np.arange(length)
        is_success = (frames == length - 1) & (episode.outcome == "success")
        columns = {
            _STATE: shown.states.astype(np.float32),
            _ACTION: shown.actions.astype(np.float32),
            "next.reward": is_success.astype(np.float32),
            "next.done": frames == length - 1,
            "next.success": is_success,
            "timestamp": (frames / self._fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full(length, index),
            "index": self.frames + frames,
            "task_index": np.zeros(length, np.int64),
        }
        table = pa.table({name: _column(values) for name, values in columns.items()})
        pq.write_table(table, self._file(_DATA_PATH.format(**_place(index))))
        self._episodes.append(self._describe_episode(episode, shown, columns))
        self._features = self._features or self._describe_features(shown, columns)
        self._columns.append(columns)
        for camera, levels in shown.levels.items():
            self._levels[camera] += levels
        self.frames += length

    def _all_statistics(
        self, columns: Mapping[str, NDArray[Any]], levels: Mapping[str, Floats]
    ) -> dict[str, Statistics]:
        frames = len(columns["index"])
        of_images = {self._keys[name]: _image_statistics(levels[name], frames) for name in levels}
        return {name: _statistics(values) for name, values in columns.items()} | of_images

    def _describe_episode(
        self, episode: EpisodeResult, shown: Demonstration, columns: Mapping[str, NDArray[Any]]
    ) -> dict[str, Any]:
        index, length = len(self._episodes), len(shown.states)
        row: dict[str, Any] = {
            "episode_index": index,
            "tasks": [self._scenario.instruction],
            "length": length,
            **{f"data/{name}": number for name, number in _place(index).items()},
            "dataset_from_index": self.frames,
            "dataset_to_index": self.frames + length,
            "meta/episodes/chunk_index": 0,
            "meta/episodes/file_index": 0,
            "seed": episode.seed,
            "outcome": episode.outcome,
        }
        video = {**_place(index), "from_timestamp": 0.0, "to_timestamp": length / self._fps}
        for key in self._keys.values():
            row |= {f"videos/{key}/{name}": value for name, value in video.items()}
        for feature, figures in self._all_statistics(columns, shown.levels).items():
            row |= {f"stats/{feature}/{name}": value for name, value in figures.items()}
        return row

    def _describe_features(
        self, shown: Demonstration, columns: Mapping[str, NDArray[Any]]
    ) -> dict[str, Any]:
        names: dict[str, Sequence[str]] = {
            _STATE: self._scenario.joints,
            _ACTION: shown.action_names,
        }
        features: dict[str, Any] = {
            name: {"dtype": values.dtype.name, "shape": [values[0].size], "names": names.get(name)}
            for name, values in columns.items()
        }
        for camera, (height, width, channels) in shown.shapes.items():
            info = {"height": height, "width": width, "channels": channels, "fps": self._fps}
            pixels = "yuv444p" if height % 2 or width % 2 else "yuv420p"
            kind = {"codec": "h264", "pix_fmt": pixels, "is_depth_map": False}
            features[self._keys[camera]] = {
                "dtype": "video",
                "shape": [height, width, channels],
                "names": ["height", "width", "channels"],
                "info": {f"video.{name}": value for name, value in {**info, **kind}.items()}
                | {"has_audio": False},
            }
        return features

    def finish(self) -> None:
        episodes = pa.Table.from_pylist(self._episodes)
        pq.write_table(episodes, self._file(f"meta/episodes/{_FILE.format(**_place(0))}.parquet"))
        tasks = pa.table({"task_index": [0], "task": [self._scenario.instruction]})
        tasks = tasks.replace_schema_metadata({"pandas": json.dumps(_TASKS_AS_PANDAS)})
        pq.write_table(tasks, self._file("meta/tasks.parquet"))
        whole = {
            name: np.concatenate([columns[name] for columns in self._columns])
            for name in self._columns[0]
        }
        statistics = self._all_statistics(whole, self._levels)
        self._file("meta/stats.json").write_text(json.dumps(statistics, indent=1))
        info = {
            "codebase_version": "v3.0",
            "robot_type": None,
            "total_episodes": len(self._episodes),
            "total_frames": self.frames,
            "total_tasks": 1,
            "chunks_size": _FILES_A_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": self._fps,
            "splits": {"train": f"0:{len(self._episodes)}"},
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH if self._keys else None,
            "features": self._features,
        }
        self._file("meta/info.json").write_text(json.dumps(info, indent=1))
