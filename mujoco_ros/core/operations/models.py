"""Loading a model."""

from concurrent.futures import Future
from dataclasses import dataclass

from mujoco_ros.access import Access
from mujoco_ros.core.operations import recordings
from mujoco_ros.core.scene_build import ModelLoad
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import ModelError
from mujoco_ros.futures import failed
from mujoco_ros.model.source import ModelSource


@dataclass(frozen=True)
class Loading:
    """A load that has begun. Its future gives the settings that did not apply to the model."""

    future: Future[list[str]]


def begin_load(
    server: Server, source: ModelSource | None, stopped: bool = False
) -> Future[list[str]]:
    """Without a source: the `modelfile` that has been set since the last load, or else the present
    model. With `stopped`, the new model starts paused, at time 0."""
    if source is None and server.config.next_modelfile is not None:
        source = ModelSource(server.config.next_modelfile)
    try:
        if source is not None and server.loader.state:  # A mistyped path ends nobody else's load.
            source.require_file()
    except ModelError as error:
        return failed(error)
    server.config.begin_loading()
    return server.start_load(ModelLoad(server, source, stopped))


@operation(Access.CHANGE)
def start_reload(server: Server, source: ModelSource | None) -> Loading:
    return Loading(begin_load(server, source))


@operation(Access.CHANGE)
def reload(server: Server, source: ModelSource | None) -> Future[list[str]]:
    return begin_load(server, source)


@operation(Access.CHANGE)
def load_configured(server: Server) -> Future[list[str]] | list[str]:
    """Loads the model that the settings name, if they name a file."""
    recordings.start_configured(server)
    settings = server.config.settings
    if settings.model.topic and server.ros_side is not None:
        server.loader.expect_model()
    if settings.modelfile is None or settings.model.topic:
        return []
    return begin_load(server, None)
