"""Tells the commands that a controller means from those that the hardware only repeats.

The topic hardware sends the last value of every interface, whether or not a controller has claimed
it, and knows of no reset. So only a change of a value shows that a controller is behind it.
"""

import math

from mujoco_ros_plugins.joint_control.interfaces import Values

# The hardware does not send a command that is within its threshold of the state: 1e-5 by default.
_UNSENT = 1e-4


def _in_use(before: set[str], changed: set[str], values: dict[str, float]) -> set[str]:
    """Which of one joint's interfaces count, after a message in which some have changed."""
    before = before & values.keys()
    if changed - before:
        return changed
    if changed == {"velocity"} and values["velocity"]:
        return before - {"position"}  # One that stands still fits only a velocity of zero.
    return before or set(values)


class Repeats:
    """What one sender has sent so far."""

    def __init__(self) -> None:
        self.has_repeated = False  # Whether it has ever sent the same twice in an episode.
        self._messages = 0
        self._previous: Values | None = None
        self._last: Values = {}
        self._in_use: dict[str, set[str]] = {}
        # By joint and interface, the number of the message with its first value. Those that began
        # together belong to one controller.
        self._controller: dict[tuple[str, str], int] = {}
        self._outdated: Values = {}  # The joints whose commands are, with their states at the time.

    def outdate(self, states: Values) -> None:
        """After a reset or a restored state. `states` are the last that were sent before it."""
        self._previous = None
        if self._messages:
            self._outdated = {
                joint: self._outdated.get(joint, own) for joint, own in states.items()
            }

    def uses_position(self, joint: str) -> bool:
        return "position" in self._in_use.get(joint, ())

    def is_outdated(self, joint: str) -> bool:
        """A repeated stop is not, as it takes the robot nowhere."""
        is_stop = self._in_use.get(joint) == {"velocity"} and not self._last[joint].get("velocity")
        return joint in self._outdated and not is_stop

    def take(self, message: Values) -> Values:
        """Returns the values that a controller means now."""
        self._messages += 1
        self.has_repeated |= message == self._previous
        self._previous = message
        at_work: set[int] = set()
        for joint, values in message.items():
            changed = self._note(joint, values)
            self._in_use[joint] = _in_use(self._in_use.get(joint, set()), changed, values)
            at_work.update(self._controller[joint, interface] for interface in changed)
        for joint in self._outdated.keys() & message.keys():
            if any(self._controller[joint, own] in at_work for own in self._in_use[joint]):
                del self._outdated[joint]
        return {
            joint: {interface: values[interface] for interface in self._in_use[joint]}
            for joint, values in message.items()
            if not self.is_outdated(joint)
        }

    def _note(self, joint: str, values: dict[str, float]) -> set[str]:
        """Returns the interfaces that have a new value."""
        last, self._last[joint] = self._last.get(joint, {}), values
        for interface in values.keys() - last.keys():
            self._controller[joint, interface] = self._messages
        old_state = self._outdated.get(joint, {})
        return {
            interface
            for interface, value in values.items()
            if value != last.get(interface)
            and not abs(value - old_state.get(interface, math.nan)) < _UNSENT
        }
