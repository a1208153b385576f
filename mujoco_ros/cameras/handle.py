"""What Python programs and plugins get of a camera."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.access import Access
from mujoco_ros.cameras import frames, geometry
from mujoco_ros.cameras.camera import layout
from mujoco_ros.cameras.camera_set import CameraSet
from mujoco_ros.cameras.frames import DEPTH, RGB, SEGMENT, Frame
from mujoco_ros.config import values
from mujoco_ros.config.settings import PLANES
from mujoco_ros.errors import FrameError, FrameStatusCode, RequestError, nearest
from mujoco_ros.world.world import Floats


class CameraHost(Protocol):
    """How a handle reaches the simulation."""

    def run(self, access: Access, what: str, admin_hash: str, function: Callable[[], Any]) -> Any:
        """Calls `function` where the live model may be used, and waits for its result."""

    @property
    def at_rest(self) -> bool: ...

    def in_hook(self) -> bool: ...

    def resize(self, camera: str, width: int, height: int) -> None: ...


def _visual_flag(flag: object) -> int:
    members = mujoco.mjtVisFlag.__members__.items()
    flags = {name[6:].lower(): int(at) for name, at in members if name.startswith("mjVIS_")}
    if isinstance(flag, str):
        found = flags.get(flag.lower().removeprefix("mjvis_"))
    else:
        found = int(flag) if isinstance(flag, int | mujoco.mjtVisFlag) else None
    if found is None or found not in flags.values():
        raise RequestError(f"no visual flag {flag!r}; the nearest are {nearest(str(flag), flags)}")
    return found


class CameraHandle:
    """Any thread. It lasts until the model is replaced; after that every call raises."""

    def __init__(self, rig: CameraSet, name: str, host: CameraHost) -> None:
        self._rig, self._camera, self._host = rig, rig.find(name), host
        self.name = name

    def _run(self, function: Callable[[], Any], changes: str = "", admin_hash: str = "") -> Any:
        def checked() -> Any:
            if self._rig.retired:
                message = f"camera '{self.name}': the model was replaced; get a new handle"
                raise FrameError(FrameStatusCode.kStaleGeneration, message)
            return function()

        access = Access.CHANGE if changes else Access.OPEN
        return self._host.run(access, changes, admin_hash, checked)

    def _borrow(self, plane: int) -> Frame:
        # A hook cannot wait for a slot: it is the physics thread that would try again.
        capture = self._camera.try_capture if self._host.in_hook() else self._camera.capture_now
        return frames.lease(self._run(lambda: capture(1 << plane)), plane)

    def borrow_latest_rgb(self) -> Frame:
        """The present state's frame, without a copy. It is captured now if it has not been."""
        return self._borrow(RGB)

    def borrow_latest_depth(self) -> Frame:
        """Metres along the optical axis; +inf where nothing is hit."""
        return self._borrow(DEPTH)

    def borrow_latest_segment(self) -> Frame:
        """`R + 256 G + 65536 B` is the geom's id + 1, and 0 is background."""
        return self._borrow(SEGMENT)

    def copy_rgb(self) -> NDArray[np.uint8]:
        return np.array(self._borrow(RGB))

    def copy_depth(self) -> NDArray[np.float32]:
        return np.array(self._borrow(DEPTH))

    def copy_segment(self) -> NDArray[np.uint8]:
        return np.array(self._borrow(SEGMENT))

    def enable_frames(self, history_depth: int = 1) -> None:
        """Captures now and at the camera's frequency, and keeps the last `history_depth` captures.
        0 stops that."""
        if not (isinstance(history_depth, Integral) and 0 <= history_depth < 2**20):
            raise RequestError(f"history_depth must be from 0 to {2**20 - 1}, not {history_depth}")
        self._rig.renderer.require()
        self._run(lambda: self._rig.reconfigure({}, {self.name: history_depth}))

    def history(self, plane: str, n: int) -> list[Frame]:
        """The last `n` frames of `rgb`, `depth` or `segment`, oldest first, as borrowed views."""
        if plane not in PLANES or n < 1:
            raise RequestError(f"history needs one of {', '.join(PLANES)}, and n of 1 or more")
        camera, index = self._camera, PLANES.index(plane)

        def newest() -> Any:
            camera.check_planes(1 << index)
            captures = camera.history.consumer.captures() if camera.history else []
            if len(captures) < n:
                raise FrameError(
                    FrameStatusCode.kNoFrame,
                    f"camera '{self.name}' has {len(captures)} frames, not {n};"
                    f" enable_frames keeps up to {camera.history_depth}",
                )
            return captures[-n:]

        return [frames.lease(capture, index) for capture in self._run(newest)]

    def set_geom_group(self, group: int, visible: bool, *, admin_hash: str = "") -> None:
        """For every consumer of this camera. Groups 0 to 2 are visible at first."""
        if group not in range(mujoco.mjNGROUP):
            raise RequestError(f"geom groups run from 0 to {mujoco.mjNGROUP - 1}, not {group}")
        self._set_view(self._camera.geom_groups, int(group), visible, admin_hash)

    def set_visual_flag(
        self, flag: "mujoco.mjtVisFlag | str", on: bool, *, admin_hash: str = ""
    ) -> None:
        """`flag` is a `mujoco.mjtVisFlag` or its name, such as `contactpoint`."""
        self._set_view(self._camera.visual_flags, _visual_flag(flag), on, admin_hash)

    def _set_view(self, table: dict[int, bool], key: int, value: bool, admin_hash: str) -> None:
        def change() -> None:
            table[key] = values.as_bool(value)
            self._camera.apply_view()
            if self._host.at_rest:
                self._camera.resend()

        self._run(change, "changing what a camera shows", admin_hash)

    def resize(self, width: int, height: int, *, admin_hash: str = "") -> None:
        """Starts a new frame generation and a new history. Borrowed views keep their pixels."""
        self._run(lambda: self._host.resize(self.name, width, height), "resize", admin_hash)

    @property
    def intrinsics(self) -> Floats:
        """K, 3x3, in pixels. The centre of the top left pixel is (0, 0)."""
        camera, model = self._camera, self._rig.world.model
        return geometry.matrix(
            self._run(lambda: layout(camera.settings, camera.id, 1).intrinsics(model._address))
        )
