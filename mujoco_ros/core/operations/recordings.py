"""Starting and stopping a recording."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from mujoco_ros import limits
from mujoco_ros.access import Access
from mujoco_ros.config import paths
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ConfigError, RequestError


def start_configured(server: Server) -> None:
    """The recording that the settings ask for, once."""
    config = server.config.current
    settings = config.settings
    if settings.record is None or server.recorder.has_recorded:
        return
    try:
        server.recorder.start(
            settings.record, settings.record_topics, settings.record_overwrite, server.ros_side
        )
    except RequestError as error:
        how = " with record_overwrite" if str(error).endswith("overwritten") else ""
        raise ConfigError(f"{config.place('record')}: {error}{how}") from None


@operation(Access.CHANGE)
def start_recording(server: Server, path: str, topics: Sequence[str], overwrite: bool) -> None:
    """Without `topics`, those of the settings."""
    if not path:
        raise RequestError("path: name the file to record to, such as run.mcap")
    limits.check_size("number of topics", len(topics))
    topics = topics or server.config.settings.record_topics
    server.recorder.start(paths.resolve(path, Path.cwd()), topics, overwrite, server.ros_side)


@operation(Access.CHANGE)
def stop_recording(server: Server) -> Future[None]:
    return server.recorder.stop()
