from collections.abc import Sequence
from typing import Any, ClassVar

MUJOCO_VERSION: int
WITH_GUI: bool

class FrameStatus:
    code: int
    message: str

class BackendInfo:
    status: FrameStatus
    name: str
    gl_renderer: str

class BackendChoice:
    __members__: ClassVar[dict[str, BackendChoice]]

def offers(choice: BackendChoice, /) -> bool: ...

class CameraLayout:
    fog: bool
    def __init__(
        self,
        camera_id: int,
        width: int,
        height: int,
        planes: int,
        history_depth: int,
        near: float,
        far: float,
        fast: bool,
        use_segid: bool,
    ) -> None: ...
    def intrinsics(self, model: int, /) -> tuple[float, float, float, float]: ...

class Capture:
    id: int
    generation: int
    stamp_ns: int
    width: int
    height: int
    planes: int
    intrinsics: tuple[float, float, float, float]
    def lease(self, plane: int, /) -> tuple[FrameStatus, Any]: ...

class Consumer:
    def pop(self) -> Capture | None: ...
    def captures(self) -> list[Capture]: ...

class Room:
    def release(self) -> None: ...

class RenderCore:
    def __init__(self, slots: int, bytes: int, choice: BackendChoice, /) -> None: ...
    def load(self, layouts: Sequence[CameraLayout], /) -> FrameStatus: ...
    def reconfigure(self, layouts: Sequence[CameraLayout], /) -> FrameStatus: ...
    def mark_model_edited(self) -> None: ...
    def submit(
        self,
        camera: int,
        planes: int,
        consumers: Sequence[tuple[Consumer, int]],
        stamp_ns: int,
        moment: int,
        model: int,
        data: int,
        /,
    ) -> tuple[FrameStatus, Capture]: ...
    def hold_room(self, cameras: Sequence[int], room: Room, /) -> FrameStatus: ...
    def stop(self) -> None: ...
    def backend(self) -> BackendInfo: ...
    def take_omissions(self) -> list[str]: ...
    def status(self) -> FrameStatus: ...
    def busy(self) -> bool: ...
    def planes_drawn(self) -> list[int]: ...
    def wait_for_capacity(self) -> bool: ...
    def consumer(self, history: bool, depth: int, /) -> Consumer: ...
    def set_intrinsics(self, camera: int, fx: float, fy: float, cx: float, cy: float) -> None: ...
    def set_geom_group(self, camera: int, group: int, visible: bool, /) -> None: ...
    def set_visual_flag(self, camera: int, flag: int, on: bool, /) -> None: ...
