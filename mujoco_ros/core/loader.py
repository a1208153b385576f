"""Which scene is active, and the loading window in which a thread prepares what replaces it."""

import enum
import gc
import logging
import threading
import time
import traceback
import weakref
from concurrent.futures import Future
from functools import partial
from typing import Any, Protocol

import mujoco

from mujoco_ros import limits
from mujoco_ros.core.inputs import LOADER_THREAD, FirstLoadError
from mujoco_ros.core.live_config import LiveConfig, ModelConfig
from mujoco_ros.core.scene import Scene
from mujoco_ros.errors import ModelError, StateError
from mujoco_ros.futures import Event, fail, fulfil, new_future
from mujoco_ros.model.containment import Containment
from mujoco_ros.native import stepper
from mujoco_ros.sim.loop import PhysicsLoop


class LoadingState(enum.IntEnum):
    """With the numbers of `get_loading_request_state`."""

    READY = 0
    LOADING = 1
    ISSUED = 2


class AbandonedError(StateError):
    """A newer load has taken this one's place."""


class Job(Protocol):
    """What one load does. If either half raises, the old model carries on as it was."""

    @property
    def is_whole_model(self) -> bool:
        """False for a spawn or a delete."""

    def prepare(self, containment: Containment) -> None:
        """On the loader thread. It leaves the active scene alone."""

    def commit(self) -> Any:
        """On the physics thread. It gives the caller's result."""

    def discard(self) -> None:
        """Releases what was prepared and will not be used."""


class Load:
    """One job under way."""

    def __init__(self, job: Job, timeout: float, log: logging.Logger) -> None:
        self.job = job
        self.timeout = timeout
        self.deadline = time.monotonic() + timeout
        self.containment = Containment(log.info)
        self.outcome: Future[Any] = new_future()
        self.has_begun = False

    def prepare(self) -> BaseException | None:
        self.has_begun = True
        try:
            self.job.prepare(self.containment)
        except BaseException as error:
            self.job.discard()
            return _without_locals(error)
        return None

    def refuse(self, reason: BaseException) -> None:
        """Any thread."""
        self.containment.abandon()
        fail(self.outcome, reason)


def _without_locals(error: BaseException) -> BaseException:
    """Or the failed model would stay in memory for as long as its error does."""
    link: BaseException | None = error
    while link is not None:
        traceback.clear_frames(link.__traceback__)
        link = link.__context__
    return error


class Loader:
    """Holds the active scene, and replaces it. Physics holds still while a load is under way.

    Physics thread, unless a method says otherwise.
    """

    def __init__(self, loop: PhysicsLoop, config: LiveConfig, log: logging.Logger) -> None:
        self._log = log
        self._loop = loop
        self._config = config
        self._load: Load | None = None
        self._threads: list[threading.Thread] = []
        self._replaced: list[weakref.ref[mujoco.MjModel]] = []
        self._expected_until: float | None = None
        self.scene: Scene | None = None
        self.count = 0  # Of the models that have become active.
        self.model_replaced = Event()
        self.window_closed = Event()

    @property
    def state(self) -> LoadingState:
        if (load := self._load) is None:
            return LoadingState.READY
        return LoadingState.LOADING if load.has_begun else LoadingState.ISSUED

    @property
    def is_loading_whole_model(self) -> bool:
        return self._load is not None and self._load.job.is_whole_model

    @property
    def has_busy_thread(self) -> bool:
        """Any thread."""
        return any(thread.is_alive() for thread in self._threads)

    def current(self) -> Scene:
        """The scene to read. During a load that is the old one."""
        if self.scene is None:
            self.wait_for_first()
            raise StateError("no model is loaded")
        return self.scene

    def wait_for_first(self) -> None:
        """If the first model is on its way, has the door apply the present input again after it."""
        if not self.count and (self._load or self._expected_until):
            raise FirstLoadError("no model is loaded yet")

    def editable(self) -> Scene:
        self.forbid_loading()
        return self.current()

    def forbid_loading(self) -> None:
        if self._load is not None:
            kind = StateError if self.count else FirstLoadError
            raise kind("a model is being loaded; try again when it is active")

    def expect_model(self) -> None:
        """For a short while, treats the first model as being on its way."""
        self._expected_until = time.monotonic() + limits.DESCRIPTION_WAIT_SECONDS

    def start(self, job: Job) -> Load:
        """A whole model takes the place of a load that is under way."""
        if not job.is_whole_model:
            self.forbid_loading()
        earlier, self._load = self._load, Load(job, self._config.settings.load_timeout, self._log)
        load, self._expected_until = self._load, None
        self._loop.freeze(True)
        thread = threading.Thread(target=self._run, args=(load,), name=LOADER_THREAD, daemon=True)
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        if earlier is not None:
            earlier.refuse(AbandonedError("the load was abandoned: a newer one took its place"))
        try:
            thread.start()
        except RuntimeError as error:
            self.abandon(load, StateError(f"the load could not start: {error}"))
        return load

    def abandon(self, load: Load, reason: Exception) -> None:
        if load is self._load:
            self._load = None
            self._close_window()
            load.refuse(reason)

    def check_time(self) -> None:
        """Any thread. Ends a load, or a wait for one, that has gone on for too long."""
        now, load = time.monotonic(), self._load
        if load is not None and now > load.deadline:
            late = ModelError(
                f"the load was ended after {load.timeout:g} s; raise load_timeout if it needs more"
            )
            self._loop.commands.post(partial(self.abandon, load, late))
        if (until := self._expected_until) is not None and now > until:
            self._loop.commands.post(self._stop_expecting)

    def refuse_caller(self, reason: str) -> None:
        """Any thread. Answers whoever waits for the load, without the physics thread."""
        if (load := self._load) is not None:
            load.refuse(StateError(reason))

    def activate(self, scene: Scene, config: ModelConfig) -> None:
        """A new model takes over: a new scene, or a new world in the present one."""
        self._loop.fail_requests(StateError("stepping ended: a model is being loaded"))
        is_new = scene is not self.scene
        if is_new:
            self._close_scene()
        self.scene = scene
        self.count += 1
        self._config.adopt(config, reloaded=is_new)
        self._loop.attach(scene.sim)
        scene.activate()

    def unload(self) -> None:
        self._close_scene()
        self.model_replaced.emit()
        self._config.changed.emit()

    def close(self) -> None:
        self.refuse_caller("the simulation is shut down")
        self._load = None
        self._close_scene()

    def _close_scene(self) -> None:
        if self.scene is not None:
            self._loop.attach(None)
            self.scene.close()
            self.scene = None

    def _stop_expecting(self) -> None:
        self._expected_until = None
        self.window_closed.emit()

    def _run(self, load: Load) -> None:
        self._free_replaced_models()
        stepper.collect_warnings()
        error = load.prepare()
        self._loop.report_warnings()
        if not self._loop.commands.post(partial(self._finish, load, error)) and error is None:
            load.job.discard()

    def _free_replaced_models(self) -> None:
        """The server keeps none, but a plugin whose objects point at each other may."""
        replaced, self._replaced = self._replaced, []
        if any(model() is not None for model in replaced):
            gc.collect()

    def _finish(self, load: Load, error: BaseException | None) -> None:
        is_wanted = load is self._load and not load.outcome.done()
        if not is_wanted and error is None:
            load.job.discard()
        if load is not self._load:
            return
        self._load, result = None, None
        if is_wanted and error is None:
            try:
                result = self._commit(load.job)
            except BaseException as refusal:
                load.job.discard()
                error = _without_locals(refusal)
        self._config.spend_startup_options()
        self._close_window()
        if error is None:
            fulfil(load.outcome, result)
        else:
            fail(load.outcome, error)

    def _commit(self, job: Job) -> Any:
        count, old = self.count, self.scene and weakref.ref(self.scene.sim.world.model)
        result = job.commit()
        if self.count != count:
            self._replaced += [old] if old else []
            self.model_replaced.emit()
        return result

    def _close_window(self) -> None:
        self._loop.freeze(False)
        self._config.changed.emit()
        self.window_closed.emit()
