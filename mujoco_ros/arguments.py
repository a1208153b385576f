"""The `name:=value` arguments that the launch file and `mujoco-ros run` share.

The launch file imports this under ROS's own Python, so it needs the standard library only.
"""

from mujoco_ros.errors import ConfigError, nearest

ARGUMENTS = {
    "config": "Config files, comma-separated; later ones win.",
    "namespace": "ROS namespace of the node.",
    "modelfile": "MJCF, MJB, URDF, xacro or USD file.",
    "keyframe": "Keyframe to start from.",
    "unpause": "Start running (default true).",
    "running": "The same as unpause.",
    "realtime": "Target real-time factor; -1 is unbounded (default 1).",
    "num_steps": "Exit after this many steps.",
    "clock_rate": "/clock in Hz of simulated time; 0 is every step, -1 is off (default 200).",
    "seed": "Seed of the noise.",
    "viewer": "none, window, web or auto (default auto).",
    "viewer_port": "Loopback port of the web viewer (default 8080).",
    "headless": "true means viewer:=none.",
    "render_offscreen": "false turns cameras off.",
    "render_backend": "any, egl or osmesa.",
    "render_backpressure_policy": "drop or wait_for_slot.",
    "eval_mode": "Close whatever changes the world or reads ground truth.",
    "admin_hash_file": "File with one admin hash on each line.",
    "eval_allow_step": "Let the policy under evaluation step.",
}


def split_arguments(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The server's own `name:=value` arguments, and those for ROS."""
    own: dict[str, str] = {}
    ros: list[str] = []
    for_ros = False
    for argument in arguments:
        if for_ros or argument == "--ros-args":
            ros.append(argument)
            for_ros = argument != "--"
            continue
        name, assigned, value = argument.partition(":=")
        if name.startswith("admin_hash") and name != "admin_hash_file":
            raise ConfigError("admin_hash: every user can read a command line; use admin_hash_file")
        if not assigned:
            raise ConfigError(
                f"{argument}: arguments have the form name:=value, as in modelfile:=robot.urdf;"
                " those for ROS follow --ros-args"
            )
        if name not in ARGUMENTS and name != "use_sim_time":
            raise ConfigError(
                f"{name}: no such argument; the nearest are {nearest(name, ARGUMENTS, 3)}"
                " Other settings go into a file given as config:=FILE, or after --ros-args -p"
            )
        if value:
            own[name] = value
    return own, ros
