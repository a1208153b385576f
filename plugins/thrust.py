"""Brings a floating base to a velocity in the plane, with bounded forces."""

import math

import mujoco
import numpy as np

_RESPONSE = 0.7  # The share of an error in velocity that one update makes up for.
_LEARNING = 0.2  # The share of a change in resistance that one update takes in.
_BLOCKED = 0.95  # The share of the bound from which a resistance counts as an obstacle.
# A new command is taken up this many times as briskly as the base pushes, for up to 1 m/s of it.
_SPURT = 5.0
_MOST_SPURT = 1.0


def _within(value: complex, bound: float) -> complex:
    return value if abs(value) <= bound else value * bound / abs(value)


class Servo:
    """Controls one velocity, which as a complex number may have two directions.

    It learns what resists, such as a slope or a load, from how the last acceleration fell short.
    Unlike an integral, that does not overshoot after a step of the command.
    """

    def __init__(self) -> None:
        self._velocity = 0j  # At the last update.
        self._acceleration = 0j  # Given since then.
        self._resistance = 0j
        self._spurt = 0.0  # The change of velocity that may still be made beyond the bound.

    @staticmethod
    def lag(seconds: float) -> float:
        """Behind a steadily changing velocity, with updates that far apart."""
        return seconds / _RESPONSE

    def note_command(self, change: float, bound: float) -> None:
        """What has stopped it for good is an obstacle, against which it need not go on leaning."""
        if change and abs(self._resistance) > _BLOCKED * bound:
            self._resistance = self._acceleration = 0j
        self._spurt = min(self._spurt + change, _MOST_SPURT)

    def update(self, velocity: complex, wanted: complex, seconds: float, bound: float) -> complex:
        """The acceleration to give for the next `seconds`, as long as those that have passed."""
        shortfall = self._acceleration - (velocity - self._velocity) / seconds
        learned = self._resistance + _LEARNING * (shortfall - self._resistance)
        self._resistance = _within(learned, bound)
        needed = _RESPONSE * (wanted - velocity) / seconds + self._resistance
        extra = min(self._spurt / seconds, (_SPURT - 1) * bound)
        self._spurt = max(self._spurt - extra * seconds, 0.0)
        self._velocity = velocity
        self._acceleration = _within(needed, bound + extra)
        return self._acceleration

    def save(self) -> list[float]:
        values = (self._velocity, self._acceleration, self._resistance)
        return [*(part for value in values for part in (value.real, value.imag)), self._spurt]

    def restore(self, saved: list[float]) -> None:
        self._velocity = complex(*saved[0:2])
        self._acceleration = complex(*saved[2:4])
        self._resistance = complex(*saved[4:6])
        self._spurt = saved[6]


class FloatingBase:
    """A body with a free joint, and all that it carries. Vectors in the world's plane are complex
    numbers."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, root: int) -> None:
        self._data = data
        self._root = root
        position = model.jnt_qposadr[model.body_jntadr[root]]
        dof = model.body_dofadr[root]
        self._quaternion = data.qpos[position + 3 : position + 7]
        self._velocity = data.qvel[dof : dof + 6]
        self._forces = data.qfrc_applied[dof : dof + 6]

    def heading(self) -> complex:
        """Its x axis, as a unit vector."""
        w, x, y, z = self._quaternion.tolist()
        ahead = complex(w * w + x * x - y * y - z * z, 2 * (x * y + w * z))
        return ahead / abs(ahead) if ahead else 1 + 0j

    def turn(self) -> float:
        """About the vertical, in rad/s."""
        in_world = np.empty(3)
        mujoco.mju_rotVecQuat(in_world, self._velocity[3:], self._quaternion)
        return float(in_world[2])

    def velocity(self) -> complex:
        """Of the body's origin."""
        return complex(self._velocity[0], self._velocity[1])

    def centre(self) -> complex:
        """From the body's origin to the centre of mass. This and the rest need Stage.MOTION."""
        return complex(*(self._data.subtree_com[self._root] - self._data.xpos[self._root])[:2])

    def centre_velocity(self) -> complex:
        return complex(*self._data.cvel[self._root, 3:5])

    def gyration(self) -> float:
        """The radius at which its mass would have its inertia about the vertical."""
        inertia = self._data.crb[self._root]
        return math.sqrt(inertia[2] / inertia[9])

    def accelerate(self, linear: complex, angular: float) -> None:
        """At the centre of mass, so that it does not tip."""
        data, root = self._data, self._root
        inertia, mass = data.crb[root, 2], data.crb[root, 9]
        force = np.array([mass * linear.real, mass * linear.imag, 0.0])
        torque = np.empty(3)
        mujoco.mju_cross(torque, data.subtree_com[root] - data.xpos[root], force)
        torque[2] += inertia * angular
        self._forces[:3] = force
        self._forces[3:] = torque @ data.xmat[root].reshape(3, 3)

    def let_go(self) -> None:
        self._forces[:] = 0
