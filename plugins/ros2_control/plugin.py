"""The plugin itself."""

import math
from typing import Any

import mujoco

from mujoco_ros import ControlLink, Plugin, limits
from mujoco_ros_plugins.ros2_control import sensors
from mujoco_ros_plugins.ros2_control.blocks import Blocks
from mujoco_ros_plugins.ros2_control.joints import JointWiring
from mujoco_ros_plugins.ros2_control.parameter_files import ParameterFile
from mujoco_ros_plugins.ros2_control.process import ManagerProcess
from mujoco_ros_plugins.ros2_control.settings import Ros2ControlSettings


class Ros2Control(Plugin):
    """Runs ros2_control's controller manager on the robot's URDF, in lockstep with the physics."""

    Config = Ros2ControlSettings
    config: Ros2ControlSettings
    _process: ManagerProcess | None = None
    _link: ControlLink | None = None

    def __init__(self) -> None:
        self._started_with = self.config
        self._process = ManagerProcess(self.config, self._namespace())
        self._files = [ParameterFile(path) for path in self.config.parameters]
        urdf = self.context.read_urdf(self.config.description)
        self._blocks = Blocks(urdf or self._process.read_description())

    def _namespace(self) -> str:
        node, own = self.context.node, self.config.namespace
        parts = (node.get_namespace() if node else "", self.context.ros.namespace, own)
        return "/" + "/".join(filter(None, (part.strip("/") for part in parts)))

    def driven_wheels(self) -> list[str]:
        commanded = {joint.name for joint in self._blocks.joints if joint.commands}
        return [wheel for file in self._files for wheel in file.wheels() if wheel in commanded]

    def edit_spec(self, spec: mujoco.MjSpec) -> None:
        sensors.add_missing(spec, self._blocks)

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        context, process = self.context, self._process
        assert process is not None
        joints = JointWiring(self._blocks, context, model)
        of_sensors, left_out = sensors.wire_sensors(self._blocks, context.names, model)
        self._warn_of(joints.left_out + left_out)
        self.config.apply_gains(context)
        joints.place_at_start(data)
        self._link = context.link_controller(
            process, self._blocks.urdf, joints.states, of_sensors, joints.commands
        )
        process.run(self._link.descriptor, self._files)
        self._link.start()
        process.note_started()
        process.timeout = self.config.timeout
        self._fit_timestep(model, self._link.rate)
        context.logger.info("%s runs in lockstep at %d Hz", process.name, self._link.rate)

    def on_reset(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        JointWiring(self._blocks, self.context, model).place_at_start(data)
        self._restart()

    def restore_state(self, state: Any) -> None:
        self._restart()

    def on_model_changed(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        assert self._link is not None and self._process is not None
        self._link.connect()
        self.config.apply_gains(self.context)
        self._process.timeout = self.config.timeout
        live = {"timeout", "gains"}
        if self.config.model_dump(exclude=live) != self._started_with.model_dump(exclude=live):
            self._started_with = self.config
            self.context.logger.warning("its new settings count from the next reload")

    def close(self) -> None:
        if self._process is not None:
            self._process.stop()

    def _restart(self) -> None:
        assert self._link is not None
        self._link.restart(limits.MANAGER_RESTART_SECONDS)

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
                "the timestep is lowered from %g s to %g s, as update_rate is %d Hz",
                *(model.opt.timestep, 1 / rate, rate),
            )
            model.opt.timestep = 1 / rate
        else:
            self.context.logger.warning(
                "at an update_rate of %d Hz, cycles are %d or %d steps apart; for an even period,"
                " set timestep to %.9g",
                *(rate, math.floor(steps), math.ceil(steps), 1 / rate / math.ceil(steps)),
            )
