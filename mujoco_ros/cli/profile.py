"""`mujoco-ros profile`: why is my scene slower than real time?"""

import argparse
import dataclasses
import json
import textwrap

from mujoco_ros.config.config import Sources
from mujoco_ros.config.layers import flatten
from mujoco_ros.native import stepper
from mujoco_ros.tools import stages
from mujoco_ros.tools.offline import loaded


def _table(profile: stages.Profile) -> str:
    total = sum(profile.stage_us.values())
    lines = [f"{'stage':14}{'us/step':>10}{'share':>8}"]
    lines += [f"{name:14}{us:10.1f}{us / total:8.0%}" for name, us in profile.stage_us.items()]
    lines += [
        f"{'whole step':14}{profile.step_us:10.1f}   (medians of {profile.steps} steps)",
        "",
        f"contacts {profile.contacts:.1f}, constraint rows {profile.constraint_rows:.1f},"
        f" solver iterations {profile.solver_iterations:.1f}",
        f"reachable real-time factor {profile.real_time_factor:.3g}"
        f" at a timestep of {profile.timestep:g} s",
    ]
    for name, saving in profile.forward_skip_saving_us.items():
        lines.append(
            f"mj_forwardSkip without {name} saves {saving:.1f} of {profile.forward_us:.1f} us"
        )
    return "\n".join(lines)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mujoco-ros profile", description="Shows where a step's time goes."
    )
    parser.add_argument("file", help="a model")
    parser.add_argument("--config", help="a config, for its options and its initial state")
    parser.add_argument("--steps", type=int, default=1000, help="how many steps to measure")
    parser.add_argument(
        "--fields", action="store_true", help="show which mjData fields each stage writes"
    )
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args(arguments)
    stepper.collect_warnings()
    sources = dataclasses.replace(
        Sources.from_argument(given.config), overrides=flatten({"modelfile": given.file})
    )
    with loaded(sources.read().layer) as scene, scene.origin.source.blamed():
        model, data = scene.sim.world.model, scene.sim.world.data
        profile = stages.measure(model, data, given.steps)
        warnings = stepper.take_warnings()
        fields = stages.written_fields(model, data) if given.fields else {}
    if given.json:
        print(
            json.dumps(
                dataclasses.asdict(profile)
                | {"warnings": warnings}
                | ({"fields": fields} if fields else {})
            )
        )
        return 0
    print(_table(profile), *(f"warning: {warning}" for warning in set(warnings)), sep="\n")
    for stage, names in fields.items():
        title = "no stage writes" if stage == "none" else f"{stage} writes"
        print(
            f"\n{title}:\n"
            + textwrap.fill(
                ", ".join(names) or "nothing", 100, initial_indent="  ", subsequent_indent="  "
            )
        )
    return 0
