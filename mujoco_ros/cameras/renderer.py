"""The render core of one environment. It outlasts models."""

import logging
import threading
from collections.abc import Callable

from mujoco_ros import forks
from mujoco_ros.cameras.frames import error_of
from mujoco_ros.config.settings import Settings
from mujoco_ros.errors import FrameError, FrameStatusCode, StateError
from mujoco_ros.native import render


class Renderer:
    """The render core and its threads, which start with the first model that has a camera."""

    def __init__(self, settings: Settings, log: logging.Logger, wake: Callable[[], None]) -> None:
        self._settings = settings
        self._wake = wake
        self._watcher: threading.Thread | None = None
        self._starting = threading.Lock()  # An abandoned load may overlap with the next.
        self._mend = "`mujoco-ros doctor` says what is missing"
        self._why_off = "render backend is disabled"
        self._loans_seen = -1
        self.log = log
        self.enabled = settings.render_offscreen
        self.waits = settings.render_backpressure_policy == "wait_for_slot"
        self.core: render.RenderCore | None = None
        self.backend: render.BackendInfo | None = None

    def set_policy(self, policy: str) -> None:
        self.waits = policy == "wait_for_slot"

    def start(self) -> None:
        with self._starting:
            if not self.enabled or self.core is not None:
                return
            try:
                choice = self._claim_backend()
            except StateError as error:
                self.enabled, self._why_off = False, f"no cameras: {error}"
                self.log.error("%s", self._why_off)
                return
            budget = self._settings.render_budget
            if not render.offers(choice):
                self._mend = (
                    f"render_backend '{self._settings.render_backend}' is not built in;"
                    " see OFFSCREEN_BACKEND and WITH_GUI"
                )
            self.core = render.RenderCore(budget.slots, budget.bytes, choice)
            self._watcher = threading.Thread(
                target=self._watch, args=(self.core,), name="render-watch", daemon=True
            )
            self._watcher.start()

    def _claim_backend(self) -> render.BackendChoice:
        """A fork cannot use its parent's graphics driver, so there `fastest` is the CPU painter."""
        name = self._settings.render_backend
        try:
            if name != "cpu":
                forks.GRAPHICS.claim()
        except StateError:
            if name != "fastest":
                raise
            name = "cpu"
        return render.BackendChoice.__members__[name]

    def require(self) -> render.RenderCore:
        if self.core is None:
            raise FrameError(FrameStatusCode.kBackendUnavailable, self._why_off)
        return self.core

    def note_loans(self, count: int) -> None:
        """If the model was lent since the last capture, its meshes and textures are compared."""
        if count != self._loans_seen:
            self._loans_seen = count
            self.require().mark_model_edited()

    def _watch(self, core: render.RenderCore) -> None:
        """The render thread never takes the GIL, so this one wakes the physics thread for it."""
        self.backend = backend = core.backend()
        if error := error_of(backend.status):
            self.log.error("no cameras: %s. %s", error, self._mend)
        else:
            self.log.info("cameras render with %s on %s", backend.name, backend.gl_renderer)
        if self._settings.render_backend == "any" and "llvmpipe" in backend.gl_renderer:
            self.log.info("without a GPU, `render_backend: fastest` draws several times faster")
        while core.wait_for_capacity():
            self._wake()
            self._log_omissions(core)
        self._log_omissions(core)

    def _log_omissions(self, core: render.RenderCore) -> None:
        for omission in core.take_omissions():
            self.log.warning("cameras do not draw %s", omission)

    def close(self) -> None:
        with self._starting:
            self.enabled = False
        if self.core is not None and self._watcher is not None:
            self.core.stop()
            self._watcher.join()
