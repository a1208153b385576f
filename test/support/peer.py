"""The tiny other end of a control link, in control/test/peer.cc, and robots to link it to."""

import math
import subprocess

from support.models import ROOT

START, SHOW, TICK = 0, 1, 2
STATES = "".join(f'<state_interface name="{name}"/>' for name in ("position", "velocity", "effort"))
COMMANDS = STATES.replace("state_", "command_")


def compile_peer(folder):
    exchange, program = ROOT / "control/exchange", folder / "peer"
    sources = [ROOT / "control/test/peer.cc", exchange / "exchange.cc"]
    subprocess.run(
        ["c++", "-std=c++17", "-pthread", f"-I{exchange}", *sources, "-o", program], check=True
    )
    return program


def block(*joints, more="", interfaces=COMMANDS + STATES):
    listed = "".join(f'<joint name="{name}">{interfaces}</joint>' for name in joints)
    hardware = "<hardware><plugin>maker/RealRobot</plugin></hardware>"
    return f'<ros2_control name="robot" type="system">{hardware}{listed}{more}</ros2_control>'


def sensor_block(name, link="", **axes):
    states = [f'<state_interface name="{part}.{axis}"/>' for part in axes for axis in axes[part]]
    place = f'<param name="frame_id">{link}</param>' if link else ""
    return f'<sensor name="{name}">{place}{"".join(states)}</sensor>'


def imu_block(name, link=""):
    return sensor_block(
        name, link, orientation="xyzw", angular_velocity="xyz", linear_acceleration="xyz"
    )


class Peer:
    def __init__(self, program, folder, rate=100):
        folder.mkdir()
        self._folder = folder
        (folder / "peer").symlink_to(program)
        (folder / "rate").write_text(str(rate))
        self.tell()

    def plugin(self, **settings):
        return {"type": "ros2_control", "executable": str(self._folder / "peer"), **settings}

    def tell(self, manner="answer", **first_joint):
        """Each part of the command is a value, or a value and its growth per tick."""
        parts = (first_joint.get(part, math.nan) for part in ("position", "velocity", "effort"))
        numbers = [x for part in parts for x in (part if isinstance(part, tuple) else (part, 0))]
        draft = self._folder / "draft"
        draft.write_text(" ".join([manner, *map(repr, numbers)]))
        draft.replace(self._folder / "law")

    @property
    def pid(self):
        return int((self._folder / "pid").read_text())

    def requests(self, kind):
        names, *lines = (self._folder / "requests").read_text().split("\n")[:-1]
        rows = [dict(zip(names.split(), map(float, line.split()), strict=True)) for line in lines]
        return [row for row in rows if row["request"] == kind]
