"""The TF frames of one load. It sees to it that none has two parents."""

from collections.abc import Iterable
from dataclasses import dataclass

from mujoco_ros.errors import ConfigError
from mujoco_ros.plugin.endpoints import Transform


@dataclass(frozen=True)
class Claim:
    """That `owner` sends the frame `child` under `parent`; on /tf_static if it is `static`."""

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
    """The claims on frames, by child."""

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
        for child, claims in list(self._by_child.items()):
            claims[:] = [claim for claim in claims if claim.owner != owner]
            if not claims:
                del self._by_child[child]

    def parent(self, child: str) -> str | None:
        return self._by_child[child][0].parent if child in self._by_child else None

    def static_transforms(self) -> list[Transform]:
        return [claims[0].static for claims in self._by_child.values() if claims[0].static]
