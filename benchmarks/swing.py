"""A UR5 that swings under joint_trajectory_controller: its files, and its control law alone."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import yaml
from support import models

JOINTS = [f"{name}_joint" for name in ("shoulder_pan", "shoulder_lift", "elbow")]
JOINTS += [f"wrist_{number}_joint" for number in (1, 2, 3)]
STIFFNESS = np.array([4000.0, 4000, 4000, 500, 500, 500])
DAMPING = np.array([80.0, 80, 40, 10, 10, 10])
SWING = 0.5  # Radians of every joint, there in one second and back in the next.
SETTLING_SECONDS = 4


def desired(time: float) -> tuple[float, float]:
    """The position and the velocity, on the cubic between two poses of rest."""
    second, part = divmod(time, 1)
    way, speed = 3 * part**2 - 2 * part**3, 6 * part * (1 - part)
    return (SWING * (1 - way), -SWING * speed) if second % 2 else (SWING * way, SWING * speed)


@dataclass(frozen=True)
class Swing:
    """For a position `interface` the model has servos; else the controller has their gains."""

    interface: str
    rate: int
    pace: int = 1  # Times real time, as mujoco_ros2_control is asked to run.

    @property
    def timestep(self) -> float:
        return min(0.002, 1 / self.rate)

    def _robot(self) -> ElementTree.Element:
        robot = ElementTree.parse(models.stock_urdf("ur5_robot.urdf")).getroot()
        for parent in (robot, *robot.findall("link")):
            for child in list(parent):
                if child.tag not in ("link", "joint", "inertial"):
                    parent.remove(child)
        return robot

    def mjcf(self) -> str:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(self._robot(), encoding="unicode"))
        spec.option.timestep = self.timestep
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        for name, stiffness, damping in zip(JOINTS, STIFFNESS, DAMPING, strict=True):
            spec.joint(name).armature = 0.1
            actuator = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            if self.interface == "position":
                actuator.set_to_position(kp=stiffness, kv=damping)
        spec.compile()
        return str(spec.to_xml())

    def urdf(self, folder: Path) -> str:
        """Its hardware is that of mujoco_ros2_control, so both simulators get the same files."""
        given = {"mujoco_model": folder / "ur5.xml", "headless": "true"}
        given["sim_speed_factor"] = self.pace
        hardware = "<plugin>mujoco_ros2_control/MujocoSystemInterface</plugin>"
        hardware += "".join(f'<param name="{key}">{value}</param>' for key, value in given.items())
        interfaces = f'<command_interface name="{self.interface}"/>'
        interfaces += '<state_interface name="position"/><state_interface name="velocity"/>'
        joints = "".join(f'<joint name="{name}">{interfaces}</joint>' for name in JOINTS)
        block = f'<ros2_control name="ur5" type="system"><hardware>{hardware}</hardware>{joints}'
        robot = self._robot()
        robot.append(ElementTree.fromstring(f"{block}</ros2_control>"))
        return ElementTree.tostring(robot, encoding="unicode")

    def write(self, folder: Path) -> None:
        manager = {"update_rate": self.rate, "thread_priority": 0}
        manager["states"] = {"type": "joint_state_broadcaster/JointStateBroadcaster"}
        manager["arm"] = {"type": "joint_trajectory_controller/JointTrajectoryController"}
        arm = {"joints": JOINTS, "command_interfaces": [self.interface]}
        arm["state_interfaces"] = ["position", "velocity"]
        gains = zip(JOINTS, STIFFNESS.tolist(), DAMPING.tolist(), strict=True)
        arm["gains"] = {name: {"p": p, "d": d} for name, p, d in gains}
        nodes = {"controller_manager": manager, "arm": arm}
        parameters = {name: {"ros__parameters": values} for name, values in nodes.items()}
        (folder / "controllers.yaml").write_text(yaml.safe_dump(parameters))
        (folder / "ur5.xml").write_text(self.mjcf())
        (folder / "ur5.urdf").write_text(self.urdf(folder))

    def error_of_the_law(self) -> float:
        """The largest, in a plain MuJoCo loop. The controller commands the position of its next
        cycle, or an effort for the present errors."""
        model = mujoco.MjModel.from_xml_string(self.mjcf())
        data, errors = mujoco.MjData(model), []
        for cycle in range((SETTLING_SECONDS + 2) * self.rate):
            position, velocity = desired(cycle / self.rate)
            errors.append(np.abs(position - data.qpos).max())
            if self.interface == "position":
                data.ctrl[:] = desired((cycle + 1) / self.rate)[0]
            else:
                data.ctrl[:] = STIFFNESS * (position - data.qpos) + DAMPING * (velocity - data.qvel)
            mujoco.mj_step(model, data, round(1 / self.rate / self.timestep))
        return float(max(errors[SETTLING_SECONDS * self.rate :]))
