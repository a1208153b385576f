"""Actions that are the pose of a hand, which mink turns into the joints' position targets."""

import copy
import math

import mink
import mujoco
import numpy as np

from mujoco_ros.config.randomize import ORIENTATION, POSITION
from mujoco_ros.env import MujocoEnv
from mujoco_ros.episodes.controls import Commands, Controls, joint_limits
from mujoco_ros.model.names import JOINT_VELOCITIES
from mujoco_ros.scenario.actions import ActionNames, joints_above
from mujoco_ros.scenario.checks import find_thing
from mujoco_ros.world.world import Floats, World

_ITERATIONS = 20  # For one action.
_CONVERGED = 2e-3  # rad or m. The error that is left after such a step is about its square.
_LONGEST_STEP = 0.3  # Of one iteration, which takes the arm for linear.
_ORIENTATION_COST = 0.1  # A radian weighs as much as this many metres.
_POSTURE_COST = 1e-3  # It keeps spare joints near their start.


class _Corridor(mink.Limit):
    """Keeps the arm's joints between `low` and `high`, and each iteration short."""

    def __init__(self, model: mujoco.MjModel, joints: list[int]) -> None:
        self._addresses = model.jnt_qposadr[joints]
        selection = np.eye(model.nv)[model.jnt_dofadr[joints]]
        self._rows = np.vstack([selection, -selection])
        self.low = self.high = np.zeros(len(joints))

    def compute_qp_inequalities(self, configuration: mink.Configuration, dt: float) -> object:
        now = configuration.data.qpos[self._addresses]
        room = np.concatenate([self.high - now, now - self.low])
        return mink.Constraint(G=self._rows, h=room.clip(0.0, _LONGEST_STEP))


def _reach(world: World, frame: str, first_joint: int) -> tuple[Floats, float]:
    """The centre and the radius of a ball that holds all the points that the hand can get to."""
    model, thing = world.model, find_thing(world, frame, "")
    radius = 0.0 if thing.site is None else float(np.linalg.norm(model.site_pos[thing.site]))
    body, root = thing.body, model.jnt_bodyid[first_joint]
    while body != root:
        radius += float(np.linalg.norm(model.body_pos[body]))
        body = model.body_parentid[body]
    for joint in joints_above(model, thing.body):
        radius += 2 * float(np.linalg.norm(model.jnt_pos[joint]))
        if model.jnt_type[joint] == int(mujoco.mjtJoint.mjJNT_SLIDE):
            radius += float(np.ptp(model.jnt_range[joint])) or 1.0
    return world.data.xpos[root].copy(), radius


class EndEffectorControls(Controls):
    """`x y z roll pitch yaw` in the world's frame, and then the gripper's joints.

    Each action starts from the last targets, not from the measured joints, so that a load or a
    contact does not make the targets drift. No target passes a joint's range or speed limit.
    """

    def __init__(self, world: World, action: ActionNames, period: float) -> None:
        self._arm = action.joints[: len(action.joints) - len(action.gripper)]
        self._gripper = action.gripper
        ids = [world.names.find("joint", name) for name in self._arm]
        centre, radius = _reach(world, action.frame, min(ids))
        unlimited = np.tile([-math.inf, math.inf], (6, 1))
        nominal = np.tile([-math.pi, math.pi], (6 + len(self._gripper), 1))
        nominal[:3] = centre[:, None] + [-radius, radius]
        limits = np.vstack([unlimited, joint_limits(world, self._gripper)])
        super().__init__((*POSITION, *ORIENTATION, *self._gripper), limits, nominal)
        self._radius = radius
        self._ranges = joint_limits(world, self._arm)
        self._strides = np.array([world.drive.speed_limit(name) * period for name in self._arm])
        self._addresses = world.model.jnt_qposadr[ids]
        self._model = copy.copy(world.model)
        self._model.jnt_limited[:] = 0  # Or mink warns of each joint that has overshot a little.
        self._configuration = mink.Configuration(self._model)
        self._corridor = _Corridor(self._model, ids)
        hand = find_thing(world, action.frame, "")
        self._frame = (action.frame, "body" if hand.site is None else "site")
        self._pose = mink.FrameTask(*self._frame, 1.0, _ORIENTATION_COST, lm_damping=0.1)
        self._posture = mink.PostureTask(self._model, _POSTURE_COST)
        self._frozen = self._freeze(
            [j for j in joints_above(self._model, hand.body) if j not in ids]
        )

    def _freeze(self, joints: list[int]) -> list[mink.Task]:
        """Those that carry the hand and are not the action's, such as a mobile base's."""
        model = self._model
        dofs = [
            int(model.jnt_dofadr[joint]) + offset
            for joint in joints
            for offset in range(JOINT_VELOCITIES[model.jnt_type[joint]])
        ]
        return [mink.DofFreezingTask(model, dofs)] if dofs else []

    def _follow(self, env: MujocoEnv, targets: Floats | None) -> None:
        """Takes over the simulation's poses, and its arm's too unless there are `targets`."""
        own = self._configuration.data
        with env.locked() as (model, data):
            self._model.body_pos[:] = model.body_pos
            self._model.body_quat[:] = model.body_quat
            own.qpos[:] = data.qpos
            own.mocap_pos[:] = data.mocap_pos
            own.mocap_quat[:] = data.mocap_quat
        start = own.qpos[self._addresses] if targets is None else targets
        own.qpos[self._addresses] = start.clip(*self._ranges.T)
        self._configuration.update()

    def begin_episode(self, env: MujocoEnv) -> None:
        self._follow(env, None)
        self._posture.set_target_from_configuration(self._configuration)

    def _aim_at(self, position: Floats, angles: Floats) -> None:
        """A point far out of reach is brought nearer, which keeps the problem well posed."""
        hand = self._configuration.get_transform_frame_to_world(*self._frame).translation()
        way = (position - hand).clip(-mujoco.mjMAXVAL, mujoco.mjMAXVAL)
        if (distance := float(np.linalg.norm(way))) > 2 * self._radius:
            position = hand + way * (2 * self._radius / distance)
        quaternion = np.empty(4)
        mujoco.mju_euler2Quat(quaternion, angles, "XYZ")
        self._pose.set_target(mink.SE3(np.concatenate([quaternion, position])))

    def commands(self, action: Floats, env: MujocoEnv) -> Commands:
        configuration, corridor = self._configuration, self._corridor
        last = configuration.data.qpos[self._addresses]
        if self._frozen:
            self._follow(env, last)
        corridor.low = np.maximum(self._ranges[:, 0], last - self._strides)
        corridor.high = np.minimum(self._ranges[:, 1], last + self._strides)
        self._aim_at(action[:3], action[3:6])
        tasks = [self._pose, self._posture]
        for _ in range(_ITERATIONS):
            step = mink.solve_ik(
                configuration, tasks, 1.0, "daqp", 1e-6, limits=[corridor], constraints=self._frozen
            )
            configuration.integrate_inplace(step, 1.0)
            if np.abs(step).max() < _CONVERGED:
                break
        targets = configuration.data.qpos[self._addresses].clip(corridor.low, corridor.high)
        names, positions = (*self._arm, *self._gripper), (*targets.tolist(), *action[6:].tolist())
        return {"joints": dict(zip(names, positions, strict=True))}
