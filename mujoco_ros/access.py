"""The one gate of evaluation mode."""

import enum
import hashlib
import hmac
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from mujoco_ros.errors import AccessError


class Access(enum.Enum):
    """What an operation or a ROS endpoint does, which decides whether evaluation mode closes it."""

    OPEN = "open"
    CHANGE = "state-changing"
    STEP = "state-changing, but open with eval_allow_step"
    GROUND_TRUTH = "ground truth"


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


class Gate:
    """Decides who may do what. Evaluation mode is on exactly when there are hashes. Any thread."""

    def __init__(
        self, hashes: Iterable[str] = (), allow_step: bool = False, mocap_bodies: Iterable[str] = ()
    ) -> None:
        self._digests = [_digest(each) for each in hashes]
        self._open = {Access.OPEN, Access.STEP} if allow_step else {Access.OPEN}
        self._mocap_bodies = frozenset(mocap_bodies)
        self.eval_mode = bool(self._digests)

    def allows(self, access: Access | None, admin_hash: str = "") -> bool:
        """What declares no class is closed."""
        if not self.eval_mode or access in self._open:
            return True
        given = _digest(admin_hash) if isinstance(admin_hash, str) else b""
        return sum(hmac.compare_digest(given, digest) for digest in self._digests) > 0

    def check(self, access: Access | None, what: str, admin_hash: str = "") -> None:
        if not self.allows(access, admin_hash):
            raise AccessError(f"{what}: closed in evaluation mode without a matching admin_hash")

    def check_mocap(self, poses: Mapping[str, Sequence[Any]], admin_hash: str = "") -> None:
        """For Pose targets by body. A pose in another body's frame would give that body away."""
        for body, pose in poses.items():
            for name in (body, *(frame for frame in pose[2:] if frame not in ("", "world"))):
                if name not in self._mocap_bodies:
                    what = f"body '{name!s:.200}', which is not in eval_mocap_bodies"
                    self.check(Access.CHANGE, what, admin_hash)

    def check_joints(
        self, joints: Iterable[str], passive: Container[str], admin_hash: str = ""
    ) -> None:
        """Closes those of `joints` that are among `passive`."""
        for joint in joints:
            if joint in passive:
                what = f"joint '{joint}', where no actuator could carry out that command"
                self.check(Access.CHANGE, what, admin_hash)
