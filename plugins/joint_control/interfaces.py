"""Which interfaces each joint has, by the settings or else by the file's <ros2_control> blocks."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from mujoco_ros import ConfigError, PluginContext, RequestError, limits
from mujoco_ros_plugins.joint_control.settings import JointControlSettings
from mujoco_ros_plugins.joint_state_topic import FIELDS

Values = dict[str, dict[str, float]]  # By joint, and then by interface.


@dataclass(frozen=True)
class Declared:
    """The interfaces in the file, by joint. `followers` are its mimic joints of the older form,
    which have command interfaces although the model moves them."""

    commands: dict[str, Collection[str]] = field(default_factory=dict)
    states: dict[str, Collection[str]] = field(default_factory=dict)
    followers: Collection[str] = ()


def read_declared(context: PluginContext) -> Declared:
    """In a plugin's `__init__`. It takes the model's own file, which has been expanded already."""
    urdf = context.read_urdf(beside=False)
    if urdf is None or "<ros2_control" not in urdf:
        return Declared()
    # Here, because every server starts this plugin, and most have no use for that package.
    from mujoco_ros_plugins.ros2_control.blocks import Blocks

    try:
        joints = Blocks(urdf).joints
    except ConfigError as error:
        context.logger.warning("it takes no interfaces from the file: %s", error)
        return Declared()
    commands: dict[str, Collection[str]] = {}
    states: dict[str, Collection[str]] = {}
    for joint in joints:  # One may be in several blocks.
        commands[joint.name] = {*commands.get(joint.name, ()), *joint.commands}
        states[joint.name] = {*states.get(joint.name, ()), *joint.states}
    followers = {joint.name for joint in joints if "mimic" in joint.parameters}
    return Declared(commands, states, followers)


class Interfaces:
    """Says what the states carry, and which joint each value of a command is for."""

    def __init__(
        self, context: PluginContext, config: JointControlSettings, declared: Declared
    ) -> None:
        for key in ("command_interfaces", "state_interfaces"):
            for joint in getattr(config, key):
                context.names.find_scalar_joint(joint, key)
        self._log = context.logger
        self._commands = {**declared.commands, **config.command_interfaces}
        self._states = {**declared.states, **config.state_interfaces}
        self._by_the_file = declared.commands.keys() - config.command_interfaces.keys()
        self._followers = self._by_the_file & set(declared.followers)
        self._states_of_others = set().union(*declared.states.values()) or set(FIELDS)
        self._warned_of: set[tuple[str, str]] = set()

    def has_state(self, joint: str, interface: str) -> bool:
        """A joint that a block does not list has those that any other has there."""
        return interface in self._states.get(joint, self._states_of_others)

    def declares_commands(self, joints: Sequence[str]) -> bool:
        return any(joint in self._commands for joint in joints)

    def unpack(self, message: Any) -> Values:
        """The commands in a JointState. Joints without any are left out, and so is NaN."""
        names = message.name
        limits.check_size("number of joints", len(names))
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise RequestError(f"joint '{twice}' is named twice")
        values: Values = {}
        for interface in FIELDS:
            if array := getattr(message, interface):
                owners = self._owners(names, interface, len(array))
                for joint, value in zip(owners, array, strict=True):
                    if not math.isnan(value):
                        values.setdefault(joint, {})[interface] = value
        taken = {joint: self._taken(joint, parts) for joint, parts in values.items()}
        return {joint: parts for joint, parts in taken.items() if parts}

    def _owners(self, names: Sequence[str], interface: str, count: int) -> Sequence[str]:
        """The hardware lists every joint, but gives values only for those with that interface.
        A joint of which nothing is known has a position, or else no interface at all."""
        if count == len(names):
            return names
        for unknown in (("position",), ()):
            owners = [name for name in names if interface in self._commands.get(name, unknown)]
            if len(owners) == count:
                return owners
        raise RequestError(
            f"{interface} has {count} values for {len(names)} joints, of which"
            f" command_interfaces gives {len(owners)} that interface; set command_interfaces as"
            " in the hardware's <ros2_control> block"
        )

    def _taken(self, joint: str, parts: dict[str, float]) -> dict[str, float]:
        """A command that has none of the file's interfaces is not its hardware's, and acts."""
        own = self._commands.get(joint, FIELDS)
        if joint in self._followers:
            return {}
        if own and joint in self._by_the_file and parts.keys().isdisjoint(own):
            return parts
        for interface in parts.keys() - own:
            if (joint, interface) not in self._warned_of:
                self._warned_of.add((joint, interface))
                self._log.warning(
                    f"joint '{joint}' has no command interface for its {interface}, so those values"
                    f" are ignored; to use them, list it in command_interfaces.{joint}"
                )
        return {interface: value for interface, value in parts.items() if interface in own}
