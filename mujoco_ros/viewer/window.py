"""MuJoCo's `simulate` window."""

import mujoco
import mujoco.viewer

from mujoco_ros.viewer.mirror import Mirror
from mujoco_ros.viewer.protocol import Input, Snapshot

_SPACE, _RIGHT = 32, 262  # GLFW's key codes.


class Window:
    """MuJoCo's own window, with keys for pausing and stepping."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._keys: list[int] = []
        # The right panel's sliders would move the private copy only.
        self._handle = mujoco.viewer.launch_passive(
            mirror.model, mirror.data, key_callback=self._keys.append, show_right_ui=False
        )

    def sync(self, mirror: Mirror, snapshot: Snapshot) -> list[Input]:
        if not self._handle.is_running():
            return [("quit", ())]
        if mirror is not self._mirror:
            # The passive viewer has no public way to change its model but to open a new window.
            self._handle._get_sim().load(mirror.model, mirror.data, "")
            self._mirror = mirror
        status = f"{snapshot.measured_factor:.2f} x real time" if snapshot.running else "paused"
        corner = (mujoco.mjtFontScale.mjFONTSCALE_100, mujoco.mjtGridPos.mjGRID_BOTTOMLEFT)
        self._handle.set_texts([(*corner, f"{status}   (space: pause, backspace: reset)", "")])
        self._handle.sync()
        meanings: dict[int, Input] = {_SPACE: ("pause", (snapshot.running,)), _RIGHT: ("step", ())}
        pressed = [self._keys.pop(0) for _ in range(len(self._keys))]
        return [meanings[key] for key in pressed if key in meanings]
