"""Videos of a recording's cameras."""

import contextlib
import os
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.errors import RequestError, UnknownNameError, nearest
from mujoco_ros.recording import format
from mujoco_ros.recording.replay import Replay

_SUFFIXES = (".mp4", ".mkv", ".mov")


class VideoFile:
    """An H.264 video of the size of its first frame. If it fails, `path` stays as it was.

    One that is for `random_access` has a key frame in every two, which makes it larger.
    """

    def __init__(self, path: Path, fps: float, random_access: bool = False) -> None:
        self._av = format.from_extra("av")
        if path.suffix.lower() not in _SUFFIXES:
            raise RequestError(f"{path}: a video's name ends in one of {', '.join(_SUFFIXES)}")
        self.path = path
        self.size: tuple[int, int] | None = None  # Width and height.
        self._options = {"crf": "18", "g": "2"} if random_access else {"crf": "18"}
        self._rate = Fraction(fps).limit_denominator(1001)
        self._partial = path.absolute().with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
        try:
            self._partial.touch()
        except OSError as error:
            raise RequestError(f"{path} cannot be written: {error.strerror}") from None
        self._container = self._av.open(f"file:{self._partial}", "w")
        self._stream: Any = None

    def __enter__(self) -> "VideoFile":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            with self._container:
                if kind is None and self._stream is not None:
                    self._container.mux(self._stream.encode())
            if kind is None and self._stream is not None:
                self._partial.replace(self.path)
        finally:
            self._partial.unlink(missing_ok=True)

    def add(self, rgb: NDArray[np.uint8]) -> None:
        if self._stream is None:
            height, width, _ = rgb.shape
            self.size = (width, height)
            self._stream = self._container.add_stream("libx264", self._rate, self._options)
            self._stream.width = width
            self._stream.height = height
            # The form that every player knows needs even sides.
            self._stream.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        frame = self._av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
        self._container.mux(self._stream.encode(frame))


def write_videos(
    path: str | os.PathLike[str],
    videos: Mapping[str, Path],
    size: tuple[int, int] | None = None,
    fps: float = 30,
) -> None:
    """`videos` has a file for each camera. One that comes or goes during the run has frames for as
    long as it is there."""
    with contextlib.ExitStack() as stack:
        files = {name: stack.enter_context(VideoFile(file, fps)) for name, file in videos.items()}
        replay = stack.enter_context(Replay(path))
        known: dict[str, None] = {}
        for _ in replay.at_rate(fps):
            known |= dict.fromkeys(replay.cameras)
            for camera in files.keys() & replay.cameras:
                video = files[camera]
                video.add(replay.draw(camera, *(video.size or size or (None, None))))
        for camera in files.keys() - known:
            raise UnknownNameError(
                f"no such camera '{camera}'; the recording has {nearest(camera, known)}"
            )
