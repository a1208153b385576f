"""The real ros2_control, where it is installed, and a client's calls to its manager."""

from builtin_interfaces.msg import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mujoco_ros.config.paths import find_package


def missing(*packages):
    """Why something that needs these cannot run; empty if it can."""
    lacking = [name for name in ("controller_manager", *packages) if find_package(name) is None]
    return f"ros2_control is not installed: no package {', '.join(lacking)}" if lacking else ""


def program(package, name):
    return find_package(package).parents[1] / "lib" / package / name


def trajectory(joints, *poses):
    """It comes to rest at one pose each second."""
    points = [
        JointTrajectoryPoint(
            positions=list(map(float, pose)),
            velocities=[0.0] * len(joints),
            time_from_start=Duration(sec=second),
        )
        for second, pose in enumerate(poses, 1)
    ]
    return JointTrajectory(joint_names=joints, points=points)


class Manager:
    def __init__(self, client, namespace="", node="controller_manager"):
        from controller_manager_msgs import srv

        self._srv = srv
        self._client = client
        self.name = f"{namespace}/{node}"

    def states(self):
        listed = self._client.call(self._srv.ListControllers, f"{self.name}/list_controllers")
        return {controller.name: controller.state for controller in listed.controller}

    def load(self, name):
        srv, call = self._srv, self._client.call
        assert call(srv.LoadController, f"{self.name}/load_controller", name=name).ok
        assert call(srv.ConfigureController, f"{self.name}/configure_controller", name=name).ok

    def switch(self, start=(), stop=()):
        response = self._client.call(
            self._srv.SwitchController,
            f"{self.name}/switch_controller",
            activate_controllers=start,
            deactivate_controllers=stop,
            strictness=self._srv.SwitchController.Request.STRICT,
            timeout=Duration(sec=20),
        )
        assert response.ok, response
