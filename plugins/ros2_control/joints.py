"""Which joint of the model stands for each joint of the <ros2_control> blocks."""

from typing import Any

import mujoco

from mujoco_ros import ConfigError, PluginContext
from mujoco_ros_plugins.joint_limits import overshoot_of
from mujoco_ros_plugins.ros2_control.blocks import Blocks, Component, Transmission

_PARTS = ("position", "velocity", "effort")
_SYNONYMS = {"torque": "effort", "force": "effort"}
_ON_JOINT = (int(mujoco.mjtTrn.mjTRN_JOINT), int(mujoco.mjtTrn.mjTRN_JOINTINPARENT))


class JointWiring:
    """`states` and `commands` are as `link_controller` takes them. `left_out` names the interfaces
    that are not simulated.

    A joint is simulated under its own name. If the model lacks it, it may have the actuators of
    its transmission, as joints or as actuators on joints.
    """

    def __init__(self, blocks: Blocks, context: PluginContext, model: mujoco.MjModel) -> None:
        self._context = context
        self._model = model
        self._direct: list[Component] = []
        self.states: dict[str, tuple[str, Any, float]] = {}
        self.commands: dict[str, str] = {}
        self.left_out: list[str] = []
        for joint in blocks.joints:
            transmission = next((t for t in blocks.transmissions if joint.name in t.joints), None)
            if transmission is None or not self._add_through(transmission, joint):
                self._add(joint)

    def place_at_start(self, data: mujoco.MjData) -> None:
        """Gives the joints their `initial_value`, unless something else has placed them."""
        model, ids = self._model, self._context.names.scalar_joints()
        addresses = model.jnt_qposadr[[ids[joint.name] for joint in self._direct]]
        is_untouched = (data.qpos[addresses] == model.qpos0[addresses]).all()
        for joint in self._direct:
            own = data.joint(ids[joint.name])
            if (position := joint.initial_number("position")) is not None and is_untouched:
                own.qpos = position
            if (velocity := joint.initial_number("velocity")) is not None and not own.qvel.any():
                own.qvel = velocity

    def _add(self, joint: Component) -> None:
        self._context.names.find_scalar_joint(joint.name, "<ros2_control>")
        self._direct.append(joint)
        self._add_state(joint.name, joint.name, "position")
        for state in joint.states:
            quantity = _SYNONYMS.get(state, state)
            if quantity in (*_PARTS, "acceleration"):
                self._add_state(joint.name, joint.name, quantity)
            else:
                self.left_out.append(f"{joint.name}/{state}")
        self._add_commands(joint, {joint.name: joint.name})

    def _add_through(self, transmission: Transmission, joint: Component) -> bool:
        """False if the model has the joint itself, or lacks the actuators."""
        simulated = {name: self._joint_of_actuator(name) for name in transmission.actuators}
        has_joint = transmission.joints[0] in self._context.names.scalar_joints()
        if has_joint or not simulated or not all(simulated.values()):
            return False
        for actuator, model_joint in simulated.items():
            for quantity in _PARTS:
                self._add_state(actuator, model_joint, quantity)
        others = [state for state in joint.states if _SYNONYMS.get(state, state) not in _PARTS]
        self.left_out += [f"{joint.name}/{state}" for state in others]
        self._add_commands(joint, simulated)
        return True

    def _add_commands(self, joint: Component, simulated: dict[str, str]) -> None:
        for command in joint.commands:
            if _SYNONYMS.get(command, command) in _PARTS:
                self.commands |= simulated
            else:
                self.left_out.append(f"{joint.name}/{command}")

    def _joint_of_actuator(self, name: str) -> str:
        names = self._context.names
        if name in names.scalar_joints():
            return name
        actuator = names.ids("actuator").get(name)
        if actuator is None or self._model.actuator_trntype[actuator] not in _ON_JOINT:
            return ""
        return names.name("joint", self._model.actuator_trnid[actuator, 0])

    def _add_state(self, name: str, model_joint: str, quantity: str) -> None:
        joint = self._context.names.find_scalar_joint(model_joint)
        if model_joint not in self._context.open_joints():
            raise ConfigError(
                f"<ros2_control> lists joint '{model_joint}', which is no part of a robot. In"
                " evaluation mode its state is ground truth; take it out of the block"
            )
        self.states[f"{name}/{quantity}"] = (
            model_joint,
            quantity,
            overshoot_of(self._model, joint),
        )
