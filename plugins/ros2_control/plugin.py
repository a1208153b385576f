"""The plugin itself."""

import math
from typing import Any

import mujoco

from mujoco_ros import ControlLink, MujocoRosError, Plugin, limits
from mujoco_ros_plugins.ros2_control import sensors
from mujoco_ros_plugins.ros2_control.blocks import Blocks
from mujoco_ros_plugins.ros2_control.joints import JointWiring
from mujoco_ros_plugins.ros2_control.parameter_files import ParameterFile
from mujoco_ros_plugins.ros2_control.process import ManagerProcess
from mujoco_ros_plugins.ros2_control.settings import Ros2ControlSettings

_LIVE_SETTINGS = {"timeout", "gains"}


class Ros2Control(Plugin):
    """Runs ros2_control's controller manager on the robot's URDF, in lockstep with the physics."""

    Config = Ros2ControlSettings
    config: Ros2ControlSettings
    _link: ControlLink

    def __init__(self) -> None:
        self._last_config = self.config
        self._process = ManagerProcess(self.config, self._namespace())
        self._files: list[ParameterFile] = []
        self._blocks: Blocks | None = None
        self._refusal: MujocoRosError | None = None
        try:
            urdf = self.context.read_urdf(self.config.description)
            self._blocks = Blocks(urdf or self._process.read_description())
            self._files = [ParameterFile(path) for path in self.config.parameters]
        except MujocoRosError as error:
            # Raised in on_load, where a plugin that only a tag has asked for is left out for it.
            self._refusal = error.with_traceback(None)

    def driven_wheels(self) -> list[str]:
        joints = self._blocks.joints if self._blocks else []
        commanded = {joint.name for joint in joints if joint.commands}
        return [wheel for file in self._files for wheel in file.wheels() if wheel in commanded]

    def edit_spec(self, spec: mujoco.MjSpec) -> None:
        if self._blocks is not None:
            sensors.add_missing(spec, self._blocks)

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        context, process, blocks = self.context, self._process, self._blocks
        if self._refusal is not None:
            raise self._refusal
        assert blocks is not None
        joints = JointWiring(blocks, context, model)
        of_sensors, left_out = sensors.wire_sensors(blocks, context.names, model)
        self._link = context.link_controller(
            process, blocks.urdf, joints.states, of_sensors, joints.commands
        )
        process.run(self._link.descriptor, self._files)
        self.config.apply_gains(context)
        joints.place_at_start(data)
        self._link.start()
        process.note_started()
        self._warn_of(joints.left_out + left_out)
        self._fit_timestep(model, self._link.rate)
        context.logger.info("%s runs in lockstep at %d Hz", process.name, self._link.rate)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        assert self._blocks is not None
        JointWiring(self._blocks, self.context, model).place_at_start(data)
        self._link.restart(limits.MANAGER_RESTART_SECONDS)

    def restore_state(self, state: Any) -> None:
        self._link.restart(limits.MANAGER_RESTART_SECONDS)

    def on_model_changed(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._link.connect()
        if self.config == self._last_config:
            return
        self.config.apply_gains(self.context)
        self._process.timeout = self.config.timeout
        old, self._last_config = self._last_config, self.config
        if old.model_dump(exclude=_LIVE_SETTINGS) != self.config.model_dump(exclude=_LIVE_SETTINGS):
            self.context.logger.warning("its new settings count from the next reload")

    def close(self) -> None:
        self._process.stop()

    def _namespace(self) -> str:
        node = self.context.node
        of_entity, own = self.context.ros.namespace, self.config.namespace.strip("/")
        # A file may have put the entity's namespace there itself.
        parts = (node.get_namespace() if node else "", of_entity, "" if own == of_entity else own)
        return "/" + "/".join(filter(None, (part.strip("/") for part in parts)))

    def _warn_of(self, left_out: list[str]) -> None:
        if left_out:
            self.context.logger.warning(
                "not simulated, so they hold their initial or last written value: %s. An IMU or a"
                " force-torque sensor needs a place; give it one as model.sensors.<its name>",
                ", ".join(dict.fromkeys(left_out)),
            )

    def _fit_timestep(self, model: mujoco.MjModel, rate: int) -> None:
        steps = 1 / rate / model.opt.timestep
        if math.isclose(steps, round(steps)):
            return
        if steps < 1:
            self.context.logger.warning(
                f"the timestep is lowered from {model.opt.timestep:g} s to {1 / rate:g} s, as"
                f" update_rate is {rate} Hz"
            )
            model.opt.timestep = 1 / rate
        else:
            self.context.logger.warning(
                f"at an update_rate of {rate} Hz, cycles are {math.floor(steps)} or"
                f" {math.ceil(steps)} steps apart; for an even period, set timestep to"
                f" {1 / rate / math.ceil(steps):.9g}"
            )
