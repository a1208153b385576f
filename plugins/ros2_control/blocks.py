"""What the <ros2_control> blocks of a URDF declare."""

import math
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mujoco_ros import ConfigError


@dataclass(frozen=True)
class Component:
    """A <joint> or a <sensor>. `initial` has the `initial_value` of those states that have one."""

    name: str
    states: list[str]
    commands: list[str]
    parameters: dict[str, str]
    initial: dict[str, str]

    def initial_number(self, state: str) -> float | None:
        if state not in self.initial:
            return None
        try:
            number = float(self.initial[state])
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ConfigError(
                f"<ros2_control> joint '{self.name}': the initial_value of its {state} is"
                f" '{self.initial[state]}'; it must be a finite number"
            )
        return number


@dataclass(frozen=True)
class Transmission:
    """The names of a <transmission>'s joints and actuators."""

    joints: list[str]
    actuators: list[str]


def _names(parent: Element, tag: str) -> list[str]:
    return [element.get("name", "") for element in parent.findall(tag)]


def _parameters(parent: Element) -> dict[str, str]:
    return {param.get("name", ""): (param.text or "").strip() for param in parent.findall("param")}


def _component(element: Element) -> Component:
    initial = {
        state.get("name", ""): value
        for state in element.findall("state_interface")
        if (value := _parameters(state).get("initial_value"))
    }
    return Component(
        name=element.get("name", ""),
        states=_names(element, "state_interface"),
        commands=_names(element, "command_interface"),
        parameters=_parameters(element),
        initial=initial,
    )


class Blocks:
    """All blocks of one description together."""

    def __init__(self, urdf: str) -> None:
        try:
            self.robot = ElementTree.fromstring(urdf)
        except ElementTree.ParseError as error:
            raise ConfigError(f"the robot's description is not XML: {error}") from None
        if self.robot.find("ros2_control") is None:
            raise ConfigError(
                "the robot's description has no <ros2_control> block; add one, set the xacro"
                " argument that brings it, or name another file as `description`"
            )
        self.urdf = urdf
        self.joints = list(map(_component, self.robot.findall("ros2_control/joint")))
        self.sensors = list(map(_component, self.robot.findall("ros2_control/sensor")))
        self.transmissions = [
            Transmission(_names(element, "joint"), _names(element, "actuator"))
            for element in self.robot.findall("ros2_control/transmission")
        ]
