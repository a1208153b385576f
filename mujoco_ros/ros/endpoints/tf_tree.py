"""The TF frames of one load. It sees to it that none has two parents."""

import functools
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.endpoints import Transform
from mujoco_ros.ros.topics.clock import LITTLE_ENDIAN_CDR

_STAMP = struct.Struct("<iI")
_POSE = struct.Struct("<7d")


@functools.lru_cache(maxsize=4096)
def _frame_names(parent: str, child: str, offset: int) -> bytes:
    """Two CDR strings at `offset`, and the padding up to the next double."""
    encoded = b""
    for name in (parent.encode(), child.encode()):
        encoded += bytes(-len(encoded) % 4) + struct.pack("<I", len(name) + 1) + name + b"\0"
    return encoded + bytes(-(offset + len(encoded)) % 8)


def tf_bytes(transforms: Sequence[Transform], time_ns: int) -> bytes:
    """A serialised tf2_msgs/TFMessage. Building the message itself takes ten times as long."""
    stamp = _STAMP.pack(time_ns // 10**9 % 2**31, time_ns % 10**9)
    parts, offset = [LITTLE_ENDIAN_CDR, struct.pack("<I", len(transforms))], 4
    for parent, child, position, (w, x, y, z) in transforms:
        parts += (stamp, _frame_names(parent, child, offset), _POSE.pack(*position, x, y, z, w))
        offset = 0
    return b"".join(parts)


@dataclass(frozen=True)
class Claim:
    owner: str
    parent: str
    child: str
    static: Transform | None = None

    @classmethod
    def fixed(cls, owner: str, transform: Transform) -> "Claim":
        parent, child, position, quaternion = transform
        frozen = Transform(
            parent, child, tuple(map(float, position)), tuple(map(float, quaternion))
        )
        return cls(owner, parent, child, frozen)


class TfTree:
    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self._by_child: dict[str, list[Claim]] = {}
        for claim in claims:
            self.add(claim)

    def claims(self) -> list[Claim]:
        return [claim for claims in self._by_child.values() for claim in claims]

    def add(self, claim: Claim) -> None:
        """Two owners may give the same static transform."""
        ancestor: str | None = claim.parent
        while ancestor is not None:
            if ancestor == claim.child:
                raise ConfigError(f"{claim.owner}: frame '{claim.child}' would be its own ancestor")
            ancestor = self.parent(ancestor)
        for other in self._by_child.get(claim.child, ()):
            if claim.static is None or claim.static != other.static:
                raise ConfigError(
                    f"frame '{claim.child}' would be sent by {other.owner} (under"
                    f" '{other.parent}') and by {claim.owner} (under '{claim.parent}');"
                    " rename it or switch one TF off"
                )
        self._by_child.setdefault(claim.child, []).append(claim)

    def remove(self, owner: str) -> None:
        kept = (
            (child, [at for at in claims if at.owner != owner])
            for child, claims in self._by_child.items()
        )
        self._by_child = {child: claims for child, claims in kept if claims}

    def parent(self, child: str) -> str | None:
        return self._by_child[child][0].parent if child in self._by_child else None

    def static_transforms(self) -> list[Transform]:
        return [claims[0].static for claims in self._by_child.values() if claims[0].static]
