"""What the ROS layer offers to plugins, described without ROS."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from mujoco_ros.access import Access
from mujoco_ros.native import stepper

Qos = Literal["reliable", "sensor_data", "latched"]
Outcome = Literal["succeeded", "aborted", "canceled"]


class Transform(NamedTuple):
    """The pose of frame `child` in frame `parent`. The quaternion is w x y z."""

    parent: str
    child: str
    position: Any
    quaternion: Any


class Publisher:
    """A topic. This base class is the closed one: without ROS, or when evaluation mode hides the
    topic, it never has a subscriber."""

    subscribed = False

    def message(self) -> Any:
        """A new message of the topic's type."""
        raise RuntimeError("the topic is closed; publish only while `subscribed`")

    def serialize(self, message: Any) -> bytes:
        """The bytes of a message, which `publish` takes too."""
        raise RuntimeError("the topic is closed; publish only while `subscribed`")

    def publish(self, message: Any) -> None:
        """Takes a message, or its serialised bytes."""

    def watch(self, listener: Callable[[bool], None]) -> None:
        """Calls `listener(joined)` on the physics thread when subscribers come or go."""

    def _sink(self) -> stepper.Sink | None:
        """Where the native stepper can send its messages, if it can now."""
        return None


class Goal(Protocol):
    """An accepted goal of an action. Fill in `feedback` and `result`, then send them."""

    request: Any
    feedback: Any
    result: Any
    on_cancel: Callable[[], None]

    def send_feedback(self) -> None:
        """Sends `feedback` as it is now."""

    def finish(self, outcome: Outcome) -> None:
        """Sends `result`. Calls after the first do nothing."""


class Endpoints(Protocol):
    """One plugin's share of the node. Types are classes, or names like `std_msgs/msg/Bool`."""

    node: Any

    def publisher(self, kind: Any, topic: str, access: Access | None, qos: Qos) -> Publisher: ...

    # Each of these returns the name under which its input arrives, or None if it is closed.

    def subscription(
        self, kind: Any, topic: str, access: Access | None, qos: Qos
    ) -> str | None: ...

    def service(self, kind: Any, name: str, access: Access | None) -> str | None: ...

    def action(self, kind: Any, name: str, access: Access | None) -> str | None: ...

    def adopt(self, goal: Goal) -> None:
        """If the plugin ends before the goal does, the goal is aborted."""

    def claim_frame(self, parent: str, child: str) -> None: ...

    def frame_parent(self, child: str) -> str | None: ...

    def static_transform(self, transform: Transform) -> None: ...

    def send_transforms(self, publisher: Publisher, transforms: Sequence[Transform]) -> None: ...

    def clear(self) -> None: ...

    def close(self) -> None: ...
