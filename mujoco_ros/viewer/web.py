"""MuJoCo Studio's web viewer, on loopback only: it has no authentication."""

from mujoco.studio import launch_web, messages, plugin, sim, viewer_protocol
from mujoco.studio.app import plugins as app

from mujoco_ros.viewer.mirror import Mirror
from mujoco_ros.viewer.protocol import Input, Snapshot

_RUNNING, _PAUSED = sim.PauseState.UNPAUSED, sim.PauseState.NORMAL_PAUSED
_takes_over = messages.handler(priority=messages.Priority.CRITICAL)


class _Controls(plugin.SimPlugin):
    """Stands where Studio's own stepping would. A handler that returns True ends the message."""

    def __init__(self) -> None:
        self.inputs: list[Input] = []
        self.shown = messages.StepControlSnapshot(speed=0.0)

    @_takes_over  # type: ignore[untyped-decorator]
    def _on_step_control(self, wanted: messages.StepControlSnapshot) -> bool:
        if wanted.pause_state != self.shown.pause_state:
            self.inputs.append(("pause", (wanted.pause_state != _RUNNING,)))
        if abs(wanted.speed - self.shown.speed) > 1e-3:
            self.inputs.append(("speed", (wanted.speed / 100,)))
        self.shown = wanted
        return True

    @_takes_over  # type: ignore[untyped-decorator]
    def _on_pause(self, event: messages.RequestPauseEvent) -> bool:
        self.inputs.append(("pause", (event.pause_state != _RUNNING,)))
        return True

    @_takes_over  # type: ignore[untyped-decorator]
    def _on_single_step(self, event: messages.SingleStepEvent) -> bool:
        self.inputs.append(("step", ()))
        return True

    @_takes_over  # type: ignore[untyped-decorator]
    def _on_reset(self, event: messages.ResetEvent) -> bool:
        self.inputs.append(("reset", ()))
        return True

    @_takes_over  # type: ignore[untyped-decorator]
    def _on_load(self, event: messages.LoadModelEvent) -> bool:
        self.inputs.append(("reload", (None,)))  # Never a path that the page names.
        return True


class WebPage:
    """MuJoCo Studio, served on a loopback port."""

    def __init__(self, port: int) -> None:
        self._controls = _Controls()
        config = viewer_protocol.ViewerConfig(
            title="mujoco_ros", gfx="web", private=True, http_port=port
        )
        self._handle = launch_web.launch(config, plugins=[app.App(), self._controls])

    def sync(self, mirror: Mirror, snapshot: Snapshot) -> list[Input]:
        if not self._handle.is_running():
            return [("quit", ())]
        controls = self._controls
        speed = 100 * snapshot.target_factor if snapshot.target_factor > 0 else 100.0
        real = messages.StepControlSnapshot(
            pause_state=_RUNNING if snapshot.running else _PAUSED,
            speed=speed,
            speed_measured=round(100 * snapshot.measured_factor) * snapshot.running,
        )
        if real != controls.shown:
            controls.shown = real
            self._handle.send_to_viewer(real)
        self._handle.sync(mirror.model, mirror.data)
        inputs, controls.inputs = controls.inputs, []
        return inputs
