"""What a motor has to do, tried on one robot. Each trial gives figures that `robots.py` judges.

Contacts are off: the targets are random, and a robot that hits itself says nothing of its motors.
"""

import math
from dataclasses import dataclass
from xml.etree import ElementTree

import mujoco
import numpy as np

from mujoco_ros import JointTarget, MujocoEnv

STEP = 0.002


@dataclass
class Joint:
    """A driven joint, with its limits as the file has them."""

    name: str
    dof: int
    column: int  # In an observation.
    effort: float
    speed: float
    low: float
    high: float
    leads: bool


def _limit(element, quantity):
    limit = element.find("limit")
    return max(0.0, float(0 if limit is None else limit.get(quantity, 0))) or math.inf


class Trials:
    def __init__(self, env: MujocoEnv, urdf):
        self.env = env
        self.random = np.random.default_rng(0)
        robot = ElementTree.parse(urdf).getroot()
        leaders = {mimic.get("joint") for mimic in robot.findall("joint/mimic")}
        shown = env.step_and_observe(0).joint_names
        self.joints = []
        with env.locked() as (model, _):
            driven = {model.actuator(index).name for index in range(model.nactuator)}
            for element in robot.findall("joint"):
                if (name := element.get("name")) in driven:
                    joint = model.joint(name)
                    low, high = joint.range if joint.limited[0] else (-math.inf, math.inf)
                    limits = _limit(element, "effort"), _limit(element, "velocity"), low, high
                    self.joints.append(
                        Joint(name, joint.dofadr[0], shown.index(name), *limits, name in leaders)
                    )
        self.columns = [joint.column for joint in self.joints]
        self.efforts = np.array([joint.effort for joint in self.joints])
        self.speeds = np.array([joint.speed for joint in self.joints])

    def run(self, steps, joints=None, every=1):
        """Positions, velocities and efforts of the driven joints, each by sample and joint."""
        seen = [self.env.step_and_observe(every, joints=joints)]
        seen += [self.env.step_and_observe(every) for _ in range(steps // every - 1)]
        return np.array([(one.position, one.velocity, one.effort) for one in seen]).transpose(
            1, 0, 2
        )[..., self.columns]

    def start(self, gravity):
        self.env.reset()
        self.env.set_gravity((0, 0, -gravity))
        return self.run(1)[0, 0]

    def holding(self):
        """The largest error, and that of the reported effort, of the joints that can hold."""
        targets = self.start(9.81)
        position, _, effort = self.run(500, every=500)[:, 0]
        with self.env.locked() as (_, data):
            gravity = data.qfrc_bias[[joint.dof for joint in self.joints]]
            at_rest = np.abs(data.qvel).max() < 1e-3
        holds = np.abs(effort) < 0.999 * self.efforts
        free = [
            not joint.leads and joint.low + 1e-3 < at < joint.high - 1e-3
            for joint, at in zip(self.joints, position, strict=True)
        ]
        compared = holds & free & (np.abs(gravity) > 1e-3) & at_rest
        return {
            "too_weak": int((~holds).sum()),
            "error": np.abs(position - targets)[holds].max(initial=0),
            "effort": np.abs(effort[compared] / gravity[compared] - 1).max(initial=0),
        }

    def _targets(self, around):
        """Each within the range, and near enough to be reached within half a second."""
        reach = np.minimum(0.4 * self.speeds, 0.6) * self.random.uniform(-1, 1, len(around))
        return np.array(
            [
                np.clip(at, joint.low, joint.high)
                for joint, at in zip(self.joints, around + reach, strict=True)
            ]
        )

    def coarse_commands(self, gravity):
        """All joints at once: three jumps of their targets, and a velocity beyond the limit."""
        position, names = self.start(gravity), [joint.name for joint in self.joints]
        speed = force = overshoot = mimic = 0.0
        for _ in range(3):
            targets = self._targets(position)
            positions, velocities, efforts = self.run(350, dict(zip(names, targets, strict=True)))
            overshoot = max(overshoot, ((positions - targets) * np.sign(targets - position)).max())
            speed = max(speed, (np.abs(velocities) / self.speeds).max())
            force = max(force, (np.abs(efforts) / self.efforts).max())
            mimic = max(mimic, self._mimic_error())
            position = positions[-1]
        fastest = np.minimum(2 * self.speeds, 4) * self.random.choice([-1, 1], len(names))
        commands = {
            name: JointTarget(velocity=one) for name, one in zip(names, fastest, strict=True)
        }
        positions, velocities, efforts = self.run(300, commands)
        lows, highs = np.array([(joint.low, joint.high) for joint in self.joints]).T
        return {
            "speed": max(speed, (np.abs(velocities) / self.speeds).max()),
            "force": max(force, (np.abs(efforts) / self.efforts).max()),
            "overshoot": overshoot,
            "stops": max(0, (positions - highs).max(), (lows - positions).max()),
            "mimic": mimic,
        }

    def _mimic_error(self):
        with self.env.locked() as (_, data):
            return np.abs(data.efc_pos[: data.ne]).max(initial=0)

    def _roomiest(self, position):
        """A joint that leads no other, and the direction in which it can move the farthest."""
        rooms = [
            (min(room, 1), index, sign)
            for index, (joint, at) in enumerate(zip(self.joints, position, strict=True))
            for sign, room in ((1, joint.high - at), (-1, at - joint.low))
            if not joint.leads and joint.effort < math.inf
        ]
        return max(rooms, default=(0, None, 0))

    def _inertia_damping_friction(self, joint):
        with self.env.locked() as (model, data):
            unit, column = np.zeros(model.nv), np.zeros(model.nv)
            unit[joint.dof] = 1
            mujoco.mj_mulM(model, data, column, unit)
            own = model.dof_armature, model.dof_damping, model.dof_frictionloss
            armature, damping, friction = (values[joint.dof] for values in own)
        return column[joint.dof] - armature, damping, friction

    def overload(self):
        """A joint is pushed past its effort until it has given way. Then how near it comes back."""
        start = self.start(0)
        room, index, sign = self._roomiest(start)
        if index is None:
            return {}
        joint = self.joints[index]
        inertia, damping, friction = self._inertia_damping_friction(joint)
        distance = min(room / 4, 0.05)
        excess = 2 * distance * inertia / 0.1**2 + damping * distance / 0.1
        effort = min(joint.effort, 2000 * inertia)  # A placeholder would throw the whole robot.
        self.run(1, {joint.name: JointTarget(start[index], max_effort=effort)})
        with self.env.locked() as (_, data):
            data.qfrc_applied[joint.dof] = sign * (effort + friction + excess)
        gave_way = sign * (self.run(50, every=50)[0, 0, index] - start[index])
        with self.env.locked() as (_, data):
            data.qfrc_applied[:] = 0
        back = sign * (self.run(1500, every=5)[0, :, index] - start[index])
        return {
            "recovery": max(abs(back[-1]), -back.min()) if gave_way > distance / 10 else math.inf
        }

    def effort_command(self):
        """The velocity after 0.1 s, against the closed form with the file's inertia."""
        room, index, sign = self._roomiest(self.start(0))
        if index is None:
            return {}
        joint = self.joints[index]
        inertia, damping, friction = self._inertia_damping_friction(joint)
        net = min(room * inertia + room * damping, (joint.effort - friction) / 2)
        command = {joint.name: JointTarget(effort=sign * (net + friction))}
        velocity = sign * self.run(50, command, every=50)[1, 0, index]
        rate = damping / inertia
        expected = net / inertia * (-math.expm1(-rate * 50 * STEP) / rate if rate else 50 * STEP)
        return {"inertia": abs(velocity / expected - 1)}

    def delay(self):
        """With a delay of 50 ms: by how many steps the slowest kind of command is off."""
        self.env.set_parameters({"model.joints.*.delay": 0.05})
        self.env.reload()
        start = self.start(0)
        _, index, sign = self._roomiest(start)
        if index is None:
            return {}
        joint, off = self.joints[index], 0
        goal = start[index] + sign * 0.01
        force = sign * min(joint.effort, 0.1 + 2 * self._inertia_damping_friction(joint)[2])
        for target in (goal, JointTarget(velocity=sign), JointTarget(effort=force)):
            self.start(0)
            moves = np.abs(self.run(30, {joint.name: target})[1, :, index]) > 1e-6
            off = max(off, abs(int(moves.argmax()) - 25))
        return {"delay": off}
