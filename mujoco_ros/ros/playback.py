"""`mujoco-ros replay --publish`: a server that never steps, and shows the states of a replay."""

import contextlib
import importlib.util
import itertools
import json
import re
import signal
import tempfile
import time
from pathlib import Path
from typing import Any

from mujoco_ros.config.config import Sources
from mujoco_ros.config.layers import flatten
from mujoco_ros.core.operations import models
from mujoco_ros.core.server import Server, new_logger
from mujoco_ros.errors import ConfigError
from mujoco_ros.native import stepper
from mujoco_ros.recording import rebuilding
from mujoco_ros.recording.format import Channel
from mujoco_ros.recording.reader import Message, recorded_topics
from mujoco_ros.recording.replay import Replay
from mujoco_ros.ros import transport
from mujoco_ros.ros.endpoints.port_registry import interface
from mujoco_ros.ros.endpoints.ports import qos_profile
from mujoco_ros.ros.node import ServerNode
from mujoco_ros.viewer import link
from mujoco_ros.viewer.protocol import SHOWN_STATE

_FRAMES_A_SECOND = 30  # Of wall time.
_DISCOVERY_SECONDS = 1.0  # For those who listen to find the new topics.
_SHARED_TOPICS = ("/tf", "/tf_static")


def _installed_type(name: str) -> Any:
    """A recording may name any module. Only a package of generated messages is imported."""
    parts = re.fullmatch(r"([a-z][a-z0-9_]*)/msg/[A-Z][A-Za-z0-9]*", name)
    spec = importlib.util.find_spec(parts[1]) if parts else None
    folders = (spec and spec.submodule_search_locations) or []
    if not any(any(Path(folder).glob("*_s__rosidl_typesupport_c*")) for folder in folders):
        raise ConfigError(f"its type {name[:80]!r} is not installed")
    return interface(name)


class _Republisher:
    """Sends the recorded messages again, but for those that the server makes anew."""

    def __init__(self, node: ServerNode, server: Server) -> None:
        self.waiting: list[Message] = []
        self._node = node
        self._log = server.log
        self._publishers: dict[Channel, Any] = {}

    def offer(self, channels: list[Channel]) -> None:
        served = self._node.endpoints.declared().keys() - _SHARED_TOPICS
        for channel in channels:
            if channel.topic in served:
                continue
            try:
                kind = _installed_type(channel.kind)
                qos = qos_profile("latched" if channel.is_latched else "reliable", kind)
                publisher = self._node.node.create_publisher(kind, channel.topic, qos)
            except Exception as error:  # rclpy has a class for each way in which a name is wrong.
                self._log.warning("%.200r is not published: %s", channel.topic, error)
            else:
                self._publishers[channel] = publisher

    def send_until(self, step: int) -> None:
        """Messages are read a little ahead of their step."""
        due = list(itertools.takewhile(lambda message: message.step <= step, self.waiting))
        del self.waiting[: len(due)]
        for message in due:
            if publisher := self._publishers.get(message.channel):
                publisher.publish(message.content)


class _Stage:
    """The server's copy of the world that is being replayed. Its files lie in `folder`."""

    def __init__(self, folder: Path, topics: set[str]) -> None:
        self.config = folder / "config.yaml"
        self._model = folder / "model.mjb"
        self._plugins = [
            plugin
            for plugin, topic in (("joint_states", "/joint_states"), ("ground_truth", "/tf"))
            if topic not in topics
        ]
        self._shown: tuple[int, int] | None = None  # The world's number, and its edits.

    def write_files(self, replay: Replay) -> None:
        replayed = replay.replayed
        self._shown = (replay.worlds, replayed.model_edits)
        self._model.write_bytes(rebuilding.binary_of(replayed.world.model))
        config = {
            "modelfile": self._model.name,
            "cam_config": {name: replayed.camera_settings(name) for name in replay.cameras},
            "MujocoPlugins": self._plugins,
        }
        self.config.write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")

    def show(self, server: Server, replay: Replay) -> None:
        replayed = replay.replayed
        present = (replay.worlds, replayed.model_edits)
        if self._shown is None or self._shown[0] != replay.worlds:
            self.write_files(replay)
            server.call(models.reload, "", None)
        replayed.set_clocks(replay.steps)
        with server.locked() as scene, scene.editor.changing() as change:
            server.loop.set_running(False)
            world = scene.sim.world
            for name in SHOWN_STATE:
                setattr(world.data, name, getattr(replayed.world.data, name))
            if self._shown != present:
                self._shown = present
                own = stepper.model_fields(world.model)
                for name, array in stepper.model_fields(replayed.world.model).items():
                    own[name][...] = array
                scene.editor.take_up_as_given()
            scene.sim.start_episode(replayed.sim.episode)
            change.restamp()
            scene.sim.clock.time_ns = replay.time_ns


class _Playback:
    """Plays a recording on a server, until `stop`."""

    def __init__(self, server: Server, stage: _Stage, republisher: _Republisher) -> None:
        self._server = server
        self._stage = stage
        self._republisher = republisher
        self._is_stopped = False

    def stop(self, *_: object) -> None:
        """For a signal."""
        self._is_stopped = True

    def run(self, path: Path, factor: float, loop: bool) -> None:
        try:
            time.sleep(_DISCOVERY_SECONDS)
            self._play_once(path, factor)
            while loop and not self._is_stopped:
                self._play_once(path, factor)
            time.sleep(0 if self._is_stopped else _DISCOVERY_SECONDS)  # For the last messages.
        except Exception:
            if self._server.loop.alive:  # Else a viewer or a request has shut it down.
                raise

    def _play_once(self, path: Path, factor: float) -> None:
        self._republisher.waiting.clear()
        with Replay(path, on_message=self._republisher.waiting.append) as replay:
            due = time.monotonic()
            for _ in itertools.chain(replay.at_rate(_FRAMES_A_SECOND / factor), [None]):
                if self._is_stopped:
                    return
                self._stage.show(self._server, replay)
                self._republisher.send_until(replay.steps)
                now = time.monotonic()
                due = max(due + 1 / _FRAMES_A_SECOND, now)
                time.sleep(due - now)


def play(path: Path, factor: float, viewer: str, loop: bool) -> None:
    """Returns at the end, or when the server is shut down or interrupted."""
    transport.choose_fast_dds_profile()
    channels = recorded_topics(path)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mujoco_ros-")))
        stage = _Stage(folder, {channel.topic for channel in channels})
        first = stack.enter_context(Replay(path))
        stage.write_files(first)
        overrides = flatten({"viewer": viewer, "render_backend": "fastest"})
        sources = Sources(files=(stage.config,), overrides=overrides)
        server = Server(sources, log=new_logger())
        stack.callback(server.close)
        with server.starting():
            node = ServerNode([])
            node.log_for(server.log)
            node.attach(server)
            loading = server.request_as_owner(models.load_configured)
            node.offer()
        loading.result()
        stage.show(server, first)
        if (kind := link.choose(server.config.settings)) != "none":
            stack.callback(link.ViewerLink(server, kind, server.log.warning).close)
        republisher = _Republisher(node, server)
        republisher.offer(channels)
        playback = _Playback(server, stage, republisher)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, playback.stop)
        playback.run(path, factor, loop)
