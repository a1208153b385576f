"""An entity's own names, within the names of the whole model."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mujoco_ros.model.names import Names


@dataclass(frozen=True)
class Scope:
    """Whom a plugin or a camera belongs to. Without an `entity`, that is the scene."""

    entity: str = ""
    namespace: str = ""

    def frame(self, name: str) -> str:
        """There is one `world` for all. A file may have put the namespace there itself."""
        if not self.namespace or name in ("", "world"):
            return name
        return f"{self.namespace}/{self.own_frame(name)}"

    def own_frame(self, frame: str) -> str:
        return frame.removeprefix(f"{self.namespace}/") if self.namespace else frame

    def label(self, name: str) -> str:
        """Tells one of its plugins from another entity's of the same name."""
        return f"{self.entity}/{name}" if self.entity else name


SCENE = Scope()


@dataclass(frozen=True)
class Belongings:
    """What one entity has in the whole model.

    `names` has, by kind, the whole model's name for each of the entity's own. `served` has the
    kinds and whole names of the cameras and sensors that are published in the entity's scope.
    """

    scope: Scope
    names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    served: frozenset[tuple[str, str]] = frozenset()


class EntityNames(Names):
    """One entity's names, without their prefix. Ids are those of the whole model, and what belongs
    to others has its whole name."""

    def __init__(self, whole: Names, own: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__(whole._model)
        self._whole = whole
        self._own = own
        self._by_id: dict[str, dict[int, str]] = {}

    def ids(self, kind: str) -> dict[str, int]:
        if kind not in self._ids:
            ids, own = self._whole.ids(kind), self._own.get(kind, {})
            found = sorted((ids[whole], name) for name, whole in own.items() if whole in ids)
            self._ids[kind] = {name: index for index, name in found}
        return self._ids[kind]

    def name(self, kind: str, index: int) -> str:
        if kind not in self._by_id:
            self._by_id[kind] = {index: name for name, index in self.ids(kind).items()}
        return self._by_id[kind].get(int(index)) or self._whole.name(kind, index)
