"""The named frames of one model or world: where each lies, and which link carries it."""

from typing import NamedTuple

from mujoco_ros.errors import nearest
from mujoco_ros.model.sdf.poses import ORIGIN, Placed, Pose

MODEL = "__model__"
WORLD = "world"
SCOPE = "::"  # Between a nested model's name and a name within it.


class _Frame(NamedTuple):
    placed: Placed
    attached_to: str  # Another frame. A link is attached to itself.


class _Nested(NamedTuple):
    frame: str  # Where the nested model lies.
    prefix: str  # Of its names. A merged model has none.
    frames: "Frames"


class Frames:
    """Frames may be added in any order, and refer to each other. `root` is MODEL or WORLD."""

    def __init__(self, root: str) -> None:
        self.canonical = ""  # The link, or nested model, that carries the root.
        self._root = root
        self._frames: dict[str, _Frame] = {}
        self._nested: dict[str, _Nested] = {}
        self._merged: list[_Nested] = []
        self._poses: dict[str, Pose] = {root: ORIGIN}
        self._links: dict[str, str] = {}
        self._lacked: set[str] = set()  # Or models that are merged many times would each be asked.

    def add(self, name: str, placed: Placed, attached_to: str) -> None:
        """Before version 1.7, a joint could have a link's name. The first one counts."""
        self._frames.setdefault(name, _Frame(placed, attached_to))

    def nest(self, name: str, placed: Placed, frames: "Frames", is_merged: bool) -> None:
        self.add(name, placed, name + SCOPE + MODEL)
        self._nested[name] = _Nested(name, name + SCOPE, frames)
        if is_merged:
            self._nested[name] = _Nested(name, "", frames)
            self._merged.append(self._nested[name])

    def has(self, name: str) -> bool:
        return name == self._root or name in self._frames or self._holder(name) is not None

    def pose(self, name: str) -> Pose:
        """In the root's frame."""
        steps: dict[str, Pose] = {}
        while name not in self._poses:
            if name in steps:
                raise ValueError(f"the pose of '{name}' is relative to itself; break the cycle")
            if name in self._frames:
                steps[name], outer = self._frames[name].placed
            else:
                nested, inner = self._require_holder(name)
                steps[name], outer = nested.frames.pose(inner), nested.frame
            name = outer or self._root
        pose = self._poses[name]
        for step, local in reversed(steps.items()):
            pose = self._poses[step] = pose @ local
        return pose

    def resolve(self, placed: Placed, usual: Pose = ORIGIN) -> Pose:
        """In the root's frame. `usual` is the frame that counts if it names none."""
        return (self.pose(placed.relative_to) if placed.relative_to else usual) @ placed.pose

    def link(self, name: str) -> str:
        """The link that carries a frame, or WORLD."""
        passed: dict[str, None] = {}
        while name not in self._links:
            if name in passed:
                raise ValueError(f"'{name}' is attached to itself; attach it to a link")
            passed[name] = None
            if name == MODEL:
                name = self.canonical or WORLD
            elif name in self._frames and self._frames[name].attached_to != name:
                name = self._frames[name].attached_to
            elif name in self._frames or name == WORLD:
                self._links[name] = name
            else:
                nested, inner = self._require_holder(name)
                link = nested.frames.link(inner)
                self._links[name] = link if link == WORLD else nested.prefix + link
        self._links |= dict.fromkeys(passed, self._links[name])
        return self._links[name]

    def _holder(self, name: str) -> tuple[_Nested, str] | None:
        """The nested model that has it, and its name in there."""
        if name in self._lacked:
            return None
        outer, _, inner = name.partition(SCOPE)
        if outer in self._nested and self._nested[outer].frames.has(inner):
            return self._nested[outer], inner
        for nested in self._merged:
            if nested.frames.has(name):
                return nested, name
        self._lacked.add(name)
        return None

    def _require_holder(self, name: str) -> tuple[_Nested, str]:
        if (found := self._holder(name)) is None:
            known = nearest(name, [self._root, *self._frames])
            raise ValueError(f"there is no link or frame '{name[:200]}'; there are {known}")
        return found
