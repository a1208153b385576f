"""The callbacks that the plugins of one load have for input from ROS, by the input's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mujoco_ros.access import Access
from mujoco_ros.plugin.topic_names import TopicUsers

Family = Literal["message", "request", "goal", "cancellation"]


@dataclass(frozen=True, eq=False)
class Receiver:
    """One plugin's callback for one topic, service or action."""

    family: Family
    name: str
    access: Access | None
    callback: Callable[..., None]


class Receivers:
    """A topic may have several, which are called in the order in which they were added."""

    def __init__(self) -> None:
        self.users = TopicUsers()
        self._by_family: dict[str, dict[str, tuple[Receiver, ...]]] = {}

    def of(self, family: str) -> dict[str, tuple[Receiver, ...]]:
        return self._by_family.setdefault(family, {})

    def add(self, receiver: Receiver) -> None:
        by_name = self.of(receiver.family)
        by_name[receiver.name] = (*by_name.get(receiver.name, ()), receiver)

    def remove(self, receiver: Receiver) -> None:
        by_name = self.of(receiver.family)
        if others := tuple(other for other in by_name.pop(receiver.name) if other is not receiver):
            by_name[receiver.name] = others
