"""`./dev bench`: measures the server beside its baselines, and prints the table."""

import argparse
import dataclasses
import json
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))  # For its ROS client.
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", MUJOCO_GL="egl")
for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(variable, None)


def main() -> None:
    import cameras
    import evaluation
    import first_run
    import fleet
    import footprint
    import latency
    import manager
    import painters
    import physics
    import recording
    import user_paths

    measures = [physics.unobserved, physics.subscribed, latency.real_time, latency.lockstep]
    measures += [cameras.drawing, cameras.delivery, cameras.demo]
    measures += [painters.painters, painters.triangles, painters.two_cameras]
    measures += [footprint.start, physics.scaling, physics.viewers, fleet.fleet, manager.control]
    measures += [user_paths.policy, user_paths.following, user_paths.edits, physics.rover]
    measures += [recording.recording, evaluation.evaluation]
    groups = {at.__name__: at for at in measures}
    groups["growth"] = lambda: footprint.growth(given.minutes)
    by_default = list(groups)
    groups["first_run"] = first_run.first_run  # Two whole installations take ten minutes.
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", help=f"any of {', '.join(groups)}; by default all but first_run"
    )
    parser.add_argument("--minutes", type=float, default=0.5, help="for how long to watch memory")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.groups) - groups.keys():
        parser.error(f"no such group: {', '.join(unknown)}")
    rows = []
    if not given.json:
        print("| work | measured | target | |\n| --- | --- | --- | --- |")
    for row in (row for name in given.groups or by_default for row in groups[name]()):
        rows.append(dataclasses.asdict(row) | {"met": None if row.met is None else bool(row.met)})
        if not given.json:
            target = (
                ""
                if row.met is None
                else f"≥ {row.at_least}"
                if row.at_most is None
                else f"≤ {row.at_most}"
            )
            verdict = "" if row.met is None or row.met else " **missed**"
            print(
                f"| {row.work} | {row.value:.2f}{verdict} | {target} | {row.detail} |", flush=True
            )
    if given.json:
        print(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
