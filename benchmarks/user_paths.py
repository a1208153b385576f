"""What a policy loop, a trajectory and an edit of a large world cost, beside plain MuJoCo."""

import itertools
import statistics
import time
from collections.abc import Iterator

import mujoco
import numpy as np
from control_msgs.action import FollowJointTrajectory
from harness import WINDOW_SECONDS, Row, alternate, ratio, seconds, server
from mujoco_ros_msgs import srv
from robots import stock_robots
from support.control import trajectory
from support.models import mjcf

from mujoco_ros import MujocoEnv, Pose

ARM = [f"panda_joint{number}" for number in range(1, 8)]
READY = np.array([0, -0.6, 0, -2.2, 0, 1.7, 0.8])
START = {"initial_joint_positions": {"joint_map": dict(zip(ARM, READY.tolist(), strict=True))}}
_CALLS = 300


def _panda():
    return next(path for path in stock_robots() if path.name == "panda.urdf")


def policy() -> Iterator[Row]:
    """With servos, which plain MuJoCo can drive too. Both observe the state that they reach."""
    config = {"model": {"drives": "servo"}, "render_offscreen": False, **START}
    poses = READY + 0.2 * np.sin(np.linspace(0, 2 * np.pi, _CALLS))[:, None]
    with MujocoEnv(_panda(), config=config) as env:
        with env.locked() as (live_model, live_data):
            model = live_model.__copy__()
            data = mujoco.MjData(model)
            mujoco.mj_copyData(data, model, live_data)
        controls = [model.actuator(name).id for name in ARM]

        def ours() -> None:
            for pose in poses:
                env.step_and_observe(10, joints=dict(zip(ARM, pose, strict=True)))

        def plain() -> None:
            for pose in poses:
                data.ctrl[controls] = pose
                mujoco.mj_step(model, data, 10)
                mujoco.mj_forward(model, data)
                _ = data.qpos.copy(), data.qvel.copy(), data.qfrc_actuator.copy()

        bare, served = alternate(lambda: seconds(plain), lambda: seconds(ours))
    bare_us, served_us = (statistics.median(times) / _CALLS * 1e6 for times in (bare, served))
    yield Row(
        "Panda, step_and_observe(10) with 7 targets from Python, share of plain MuJoCo",
        ratio(bare, served),
        0.7,
        detail=f"{served_us:.0f} against {bare_us:.0f} us",
    )


def following() -> Iterator[Row]:
    """The trajectory is an action's goal, with its feedback."""
    plugins = [{"type": "joint_trajectory", "name": "arm", "joints": ARM}]
    settings = {"unpause": False, "realtime": -1, "MujocoPlugins": plugins, **START}
    swings = [READY + 0.2 * (-1) ** second for second in range(200)]
    with server(_panda(), render_offscreen=False, **settings) as client:
        client.wait_for_model()

        def speed() -> float:
            start = client.now(), time.perf_counter()
            client.ok(srv.SetPause, "set_pause", paused=False)
            time.sleep(WINDOW_SECONDS)
            client.ok(srv.SetPause, "set_pause", paused=True)
            return (client.now() - start[0]) / 1e9 / (time.perf_counter() - start[1])

        def moving() -> float:
            name = "/arm/follow_joint_trajectory"
            goal = client.goal(FollowJointTrajectory, name, trajectory=trajectory(ARM, *swings))
            measured = speed()
            client.result(goal.cancel_goal_async())
            client.outcome(goal)
            return measured

        busy, idle = alternate(moving, speed, repeats=15)
    yield Row(
        "Panda, unbounded during a trajectory, share of the idle speed",
        ratio(busy, idle),
        0.6,
        detail=f"{statistics.median(busy):.0f} against {statistics.median(idle):.0f} x real time",
    )


def edits() -> Iterator[Row]:
    ball = '<body name="b{}" pos="{} {} 1"><freejoint/><geom size="0.1"/></body>'
    crowd = mjcf("".join(ball.format(index, *divmod(index, 32)) for index in range(1000)))
    spec, numbers = mujoco.MjSpec.from_string(crowd), itertools.count(1)
    model = spec.compile()
    data = mujoco.MjData(model)
    with MujocoEnv(config={"render_offscreen": False}) as env:
        env.load_from_string(crowd)

        def spawn() -> None:
            number = next(numbers)
            env.spawn(mjcf(ball.format("", 0, 0)), f"new{number}", pose=Pose((0, 0, number)))

        spawns, compiles = alternate(
            lambda: seconds(spawn), lambda: seconds(spec.compile), repeats=7
        )
        env.load_from_string(crowd)
        masses, constants = alternate(
            lambda: seconds(lambda: env.set_body_state("b3", mass=next(numbers))),
            lambda: seconds(lambda: mujoco.mj_setConst(model, data)),
            repeats=11,
        )
    for what, ours, bare, most in (
        ("one spawn among 1,000 bodies, times MuJoCo's compile", spawns, compiles, 1.5),
        ("one mass edit among 1,000 bodies, times mj_setConst", masses, constants, 1.2),
    ):
        detail = f"{1e3 * statistics.median(ours):.0f} ms"
        yield Row(what, ratio(ours, bare), at_most=most, detail=detail)
