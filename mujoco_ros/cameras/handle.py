"""What Python programs and plugins get of a camera."""

from numbers import Integral
from typing import Any, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros import limits
from mujoco_ros.cameras import geometry
from mujoco_ros.cameras.frames import DEPTH, RGB, SEGMENT, Frame
from mujoco_ros.cameras.shot import Shot
from mujoco_ros.config import values
from mujoco_ros.config.settings import PLANES
from mujoco_ros.errors import RequestError, nearest
from mujoco_ros.world.world import Floats


class CameraCaller(Protocol):
    """How a handle reaches its camera: by the name of a call, which it waits for."""

    def __call__(self, call: str, *arguments: Any, admin_hash: str = "") -> Any: ...


def _visual_flag(flag: object) -> int:
    members = mujoco.mjtVisFlag.__members__.items()
    flags = {name[6:].lower(): int(value) for name, value in members if name.startswith("mjVIS_")}
    if isinstance(flag, str):
        found = flags.get(flag.lower().removeprefix("mjvis_"))
    else:
        found = int(flag) if isinstance(flag, int | mujoco.mjtVisFlag) else None
    if found is None or found not in flags.values():
        raise RequestError(f"no visual flag {flag!r}; the nearest are {nearest(str(flag), flags)}")
    return found


class CameraHandle:
    """One camera, for any thread. It lasts until the model is replaced; then every call raises."""

    def __init__(self, name: str, call: CameraCaller) -> None:
        self.name = name
        self._call = call

    def _borrow(self, plane: int) -> Frame:
        shot: Shot = self._call("capture", plane)
        return shot.frame(plane)

    def borrow_latest_rgb(self) -> Frame:
        """The present state's frame, without a copy. It is captured now if it has not been."""
        return self._borrow(RGB)

    def borrow_latest_depth(self) -> Frame:
        """Metres along the optical axis, and +inf for no hit. For `16UC1`, millimetres and 0."""
        return self._borrow(DEPTH)

    def borrow_latest_segment(self) -> Frame:
        """`R + 256 G + 65536 B` is the geom's id + 1, and 0 is background."""
        return self._borrow(SEGMENT)

    def copy_rgb(self) -> NDArray[np.uint8]:
        """As `borrow_latest_rgb`, in an array of your own."""
        return np.array(self._borrow(RGB))

    def copy_depth(self) -> NDArray[Any]:
        """As `borrow_latest_depth`, in an array of your own."""
        return np.array(self._borrow(DEPTH))

    def copy_segment(self) -> NDArray[np.uint8]:
        """As `borrow_latest_segment`, in an array of your own."""
        return np.array(self._borrow(SEGMENT))

    def enable_frames(self, history_depth: int = 1) -> None:
        """Captures now and at the camera's frequency, and keeps the last `history_depth` captures.
        0 stops that."""
        if not (isinstance(history_depth, Integral) and 0 <= history_depth <= limits.HISTORY_DEPTH):
            raise RequestError(
                f"history_depth must be from 0 to {limits.HISTORY_DEPTH}, not {history_depth}"
            )
        self._call("enable_frames", history_depth)

    def history(self, plane: str, n: int) -> list[Frame]:
        """The last `n` frames of `rgb`, `depth` or `segment`, oldest first, as borrowed views."""
        if plane not in PLANES or n < 1:
            raise RequestError(f"history needs one of {', '.join(PLANES)}, and n of 1 or more")
        index = PLANES.index(plane)
        return [shot.frame(index) for shot in self._call("history", index, n)]

    def set_geom_group(self, group: int, visible: bool, *, admin_hash: str = "") -> None:
        """For every consumer of this camera. Groups 0 to 2 are visible at first."""
        if group not in range(mujoco.mjNGROUP):
            raise RequestError(f"geom groups run from 0 to {mujoco.mjNGROUP - 1}, not {group}")
        self._call("set_geom_group", int(group), values.as_bool(visible), admin_hash=admin_hash)

    def set_visual_flag(
        self, flag: "mujoco.mjtVisFlag | str", on: bool, *, admin_hash: str = ""
    ) -> None:
        """`flag` is a `mujoco.mjtVisFlag` or its name, such as `contactpoint`."""
        self._call("set_visual_flag", _visual_flag(flag), values.as_bool(on), admin_hash=admin_hash)

    def resize(self, width: int, height: int, *, admin_hash: str = "") -> None:
        """Starts a new frame generation and a new history. Borrowed views keep their pixels."""
        self._call("resize", width, height, admin_hash=admin_hash)

    @property
    def intrinsics(self) -> Floats:
        """K, 3x3, in pixels. The centre of the top left pixel is (0, 0)."""
        return geometry.matrix(self._call("intrinsics"))

    @property
    def distortion(self) -> Floats:
        """k1, k2, p1, p2 and k3, as OpenCV takes them."""
        return np.array(self._call("distortion"))
