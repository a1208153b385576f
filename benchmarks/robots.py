"""`./dev robots`: takes example-robot-data's URDFs, or the given ones, through the motor trials."""

import argparse
import importlib.metadata
import logging
import sys
import time
from pathlib import Path

from motor_trials import Trials

from mujoco_ros import MujocoEnv, MujocoRosError

# For each figure: its heading, and the most that passes.
BOUNDS = {
    "error": ("hold", 1e-4),
    "effort": ("effort", 0.02),
    "speed": ("speed", 1.02),
    "force": ("force", 1 + 1e-9),
    "overshoot": ("overshoot", 2e-3),
    "stops": ("stops", 2e-3),
    "mimic": ("mimic", 1e-3),
    "recovery": ("recovery", 2e-3),
    "inertia": ("inertia", 0.01),
    "delay": ("delay", 0),
}
CONFIG = {"contact_disabled": True, "render_offscreen": False}


def stock_robots():
    files = importlib.metadata.files("example-robot-data")
    return sorted((Path(file.locate()) for file in files if file.suffix == ".urdf"), key=str)


def try_robot(path):
    """Its line, and whether it passed. A robot that cannot lift itself moves without gravity."""
    with MujocoEnv(path, config=CONFIG) as env:
        trials = Trials(env, path)
        if not trials.joints:
            return "no driven joint", True
        figures = trials.holding()
        figures |= trials.coarse_commands(0 if figures["too_weak"] else 9.81)
        figures |= trials.overload() | trials.effort_command() | trials.delay()
    missed = [name for name, (_, most) in BOUNDS.items() if not figures.get(name, 0) <= most]
    cells = [f"{figures[name]:9.3g}" if name in figures else f"{'-':>9}" for name in BOUNDS]
    verdict = f"MISSED {', '.join(BOUNDS[name][0] for name in missed)}" if missed else "ok"
    weak = f"; {figures['too_weak']} too weak for gravity" if figures["too_weak"] else ""
    return f"{len(trials.joints):6} {' '.join(cells)}  {verdict}{weak}", not missed


def step_cost(path):
    """Of a driven robot under `motor` over that under `servo`: the median of rounds in turn."""
    ratios = []
    with MujocoEnv(path) as motor, MujocoEnv(path, config={"model.drives": "servo"}) as servo:
        names = motor.step_and_observe(0).joint_names[:7]
        for turn in range(21):
            targets = dict.fromkeys(names[:3], 0.6 * (-1) ** turn) | {names[3]: -1.5, names[5]: 1.5}
            seconds = []
            for env in (motor, servo):
                start = time.process_time()
                env.step_and_observe(500, joints=targets)
                seconds.append(time.process_time() - start)
            ratios.append(seconds[0] / seconds[1])
    return sorted(ratios)[len(ratios) // 2]


def main():
    parser = argparse.ArgumentParser(prog="./dev robots", description=__doc__)
    parser.add_argument("robots", nargs="*", help="URDF files, or parts of stock robots' names")
    wanted = parser.parse_args().robots
    logging.disable(logging.WARNING)
    stock = [
        path for path in stock_robots() if not wanted or any(part in path.name for part in wanted)
    ]
    paths = stock + [Path(name) for name in wanted if Path(name).is_file()]
    print(f"{'robot':34}motors {' '.join(f'{heading:>9}' for heading, _ in BOUNDS.values())}")
    passed = refused = 0
    for path in paths:
        try:
            line, has_passed = try_robot(path)
            passed += has_passed
        except MujocoRosError as error:
            line = f"not loaded: {str(error).removeprefix(f'{path}: ')[:110]}"
            refused += 1
        print(f"{path.stem[:33]:34}{line}", flush=True)
    print(f"{passed} of {len(paths) - refused} passed; {refused} not loaded")
    for path in (path for path in paths if path.name == "panda.urdf"):
        print(f"a step of the driven Panda takes {step_cost(path):.2f} times that with servos")
    return 0 if passed == len(paths) - refused else 1


if __name__ == "__main__":
    sys.exit(main())
