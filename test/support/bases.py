"""A car and a holonomic base as URDF, and a way to drive any base without ROS."""

import math

import numpy as np

from mujoco_ros_plugins.mobile_base import MobileBase
from mujoco_ros_plugins.motion import Motion
from support.models import qpos_of
from support.robots import joint, link, urdf, wheel

WHEELBASE = 0.4
CORNERS = {
    "front_left": (1, 1),
    "front_right": (1, -1),
    "rear_left": (-1, 1),
    "rear_right": (-1, -1),
}


def _steered(side, sign):
    """The right joint's axis points down, and each wheel is 3 cm outside its kingpin."""
    knuckle = f"{side}_knuckle"
    limit = {"lower": -0.7, "upper": 0.7, "effort": 10, "velocity": 10}
    at = f"{WHEELBASE / 2} {0.12 * sign} 0"
    steering = joint(f"steer_{side}", "base_link", knuckle, at=at, axis=f"0 0 {sign}", **limit)
    tyre = wheel(f"front_{side}", 0, 0.03 * sign).replace("base_link", knuckle)
    return link(knuckle, 0.1, 1e-4) + steering + tyre


def car(*more):
    """`base_link` is half way between the axles. Its box is in the way of a wheel that steers."""
    rear = wheel("rear_left", -WHEELBASE / 2, 0.15) + wheel("rear_right", -WHEELBASE / 2, -0.15)
    chassis = link("base_link", 8, 0.1, shape='<box size="0.5 0.255 0.04"/>')
    return urdf(chassis, _steered("left", 1), _steered("right", -1), rear, *more)


def trolley(*more):
    """Four wheels, under a tall box whose mass lies off its middle."""
    box = {"shape": '<box size="0.4 0.25 0.4"/>', "at": "0 0 0.2"}
    wheels = [wheel(name, 0.12 * x, 0.15 * y) for name, (x, y) in CORNERS.items()]
    return urdf(link("base_link", 10, 0.2, "0.04 0.02 0.15", **box), *wheels, *more)


class Driver:
    """Commands the base's plugin, as `cmd_vel` would. The base has the model's first joint."""

    def __init__(self, env):
        self.env = env
        plugins = [hosted.plugin for hosted in env._server.loader.scene.host.plugins]
        self.plugin = next(plugin for plugin in plugins if isinstance(plugin, MobileBase))

    def command(self, *velocity):
        self.plugin.context.submit(lambda *_: self.plugin.command(Motion(*velocity))).result()

    def drive(self, seconds, *velocity):
        """The true place at the end, as a complex number, and the angle that it has turned."""
        self.command(*velocity)
        yaws = [self.pose()[1]]
        for _ in range(round(2 * seconds)):
            self.env.step(250)
            yaws.append(self.pose()[1])
        return self.pose()[0], np.unwrap(yaws)[-1] - yaws[0]

    def pose(self):
        x, y, _, w, _, _, z = qpos_of(self.env)[:7]
        return complex(x, y), 2 * math.atan2(z, w)

    def odometry(self):
        return complex(*self.plugin.odometry_transform().position[:2])


def plugin_tag(file, **values):
    """A <gazebo> block with one plugin. A list stands for an element that is repeated."""
    lists = {key: value if isinstance(value, list) else [value] for key, value in values.items()}
    text = "".join(f"<{key}>{value}</{key}>" for key, each in lists.items() for value in each)
    return f'<gazebo><plugin name="plugin" filename="{file}">{text}</plugin></gazebo>'
