"""The name of every `name:=value` argument: each setting but `admin_hash`, and a few more.

The launch file imports this under ROS's own Python, where the definitions of the settings cannot be
imported. So the names stand here a second time, and a test holds them to those definitions.
"""

import re

GENERAL = {
    "config": "Config files, comma-separated; later ones win.",
    "namespace": "ROS namespace of the node.",
    "modelfile": "MJCF, MJB, URDF, SDF, xacro or USD file.",
    "keyframe": "Keyframe to start from.",
    "unpause": "Start running (default true).",
    "running": "The same as unpause.",
    "realtime": "Target real-time factor; -1 is unbounded (default 1).",
    "num_steps": "Exit after this many steps.",
    "clock_rate": "/clock in Hz of simulated time; 0 is every step, -1 is off (default 200).",
    "seed": "Seed of the noise.",
    "load_timeout": "Ends a load that takes longer, in seconds (default 300).",
    "viewer": "none, window, web or auto (default auto).",
    "viewer_port": "Loopback port of the web viewer (default 8080).",
    "headless": "true means viewer:=none.",
    "render_offscreen": "false turns cameras off.",
    "render_backend": "any, fastest, cpu, egl or osmesa.",
    "render_backpressure_policy": "drop or wait_for_slot.",
    "render_budget.slots": "Most frames alive at once.",
    "render_budget.bytes": "Most bytes in those frames.",
    "record": "MCAP file to record the run to.",
    "record_topics": "Topics to record as well: globs, comma-separated.",
    "record_overwrite": "true lets record replace an existing file.",
    "eval_mode": "Close whatever changes the world or reads ground truth.",
    "admin_hash_file": "File with one admin hash on each line.",
    "eval_allow_step": "Let the policy under evaluation step.",
    "eval_mocap_bodies": "Mocap bodies that count as robot commands, comma-separated.",
    "model.topic": "Take the URDF from this latched topic.",
    "model.world": "An MJCF or SDF world to put the robot in.",
    "model.base": "fixed, floating, or model (as written; a URDF floats if a plugin drives it).",
    "model.pose": "Where the robot goes: 'x y z', then 'roll pitch yaw' or 'qw qx qy qz'.",
    "model.drives": "For URDF: motor (default) or servo.",
    "model.scale": "Uniform scale, at constant density.",
    "model.skip_planes": "Leave out the robot's plane geoms.",
    "model.self_collision": "false turns off contacts within the robot.",
    "model.decompose": "Links or meshes that collide as convex parts: globs, comma-separated.",
    "model.gain_scale": "Multiplies actuator gains and force ranges.",
    "model.package_paths": "More folders to find package:// in, comma-separated.",
    "model.gazebo": "Whether the file's Gazebo sensors and plugins are honoured.",
    "randomize": "off leaves out the config's `randomize`.",
    "MujocoPlugins.names": "The plugins to load, comma-separated.",
}

RUNTIME_OPTIONS = (
    *("integrator", "cone", "jacobian", "solver", "timestep", "impratio"),
    *("iterations", "ls_iterations", "ccd_iterations", "noslip_iterations", "sdf_iterations"),
    *("sdf_initpoints", "tolerance", "ls_tolerance", "noslip_tolerance", "ccd_tolerance"),
    *("density", "viscosity", "gravity", "wind", "magnetic"),
    *("override_contacts", "margin", "solimp", "solref", "friction"),
    *("constraint_disabled", "equality_disabled", "frictionloss_disabled", "limit_disabled"),
    *("contact_disabled", "passive_disabled", "gravity_disabled", "clampctrl_disabled"),
    *("warmstart_disabled", "filterparent_disabled", "actuation_disabled", "refsafe_disabled"),
    *("sensor_disabled", "midphase_disabled", "eulerdamp_disabled"),
    *("energy", "fwd_inv", "inv_discrete", "multiccd", "island"),
    # The short names.
    *("ls_iter", "ls_tol", "noslip_iter", "noslip_tol", "ccd_iter", "ccd_tol"),
    *("sdf_iter", "sdf_init"),
)

_CAMERA_SETTINGS = (
    *("stream_type", "frequency", "width", "height", "use_segid", "near", "far", "quality"),
    *("topic", "name_rgb", "name_depth", "name_segment", "frame_id", "publish_tf", "qos"),
    *("image_topic", "info_topic", "depth_topic", "depth_info_topic", "points_topic"),
    *("min_depth", "max_depth", "forward_axis"),
    *("fog", "distortion", "noise", "depth_noise", "depth_encoding"),
)

_SENSOR_SETTINGS = ("type", "body", "pose", "look_at", "noise")

_JOINT_SETTINGS = (
    *("effort", "velocity", "damping", "friction", "armature"),
    *("passive", "delay", "interpolate"),
)

# What stands in angle brackets is the user's to choose, and may hold dots.
PATTERNS = (
    "model.xacro_args.<name>",
    *(f"model.cameras.<name>.{setting}" for setting in ("body", "pose", "look_at", "fovy")),
    *(f"model.sensors.<name>.{setting}" for setting in _SENSOR_SETTINGS),
    *(f"model.joints.<name>.{setting}" for setting in _JOINT_SETTINGS),
    *(f"cam_config.<name>.{setting}" for setting in _CAMERA_SETTINGS),
    "initial_joint_positions.joint_map.<name>",
    "initial_joint_velocities.joint_map.<name>",
    "MujocoPlugins.<name>.<setting>",
    "entities.<name>.<setting>",
    "scenario.<setting>",
)

ALL_NAMES = (*GENERAL, *RUNTIME_OPTIONS, *PATTERNS)


def is_argument(name: str) -> bool:
    """Whether the server takes an argument of this name."""
    expressions = (re.sub(r"<\w+>", ".+", re.escape(known)) for known in ALL_NAMES)
    return any(re.fullmatch(expression, name) for expression in expressions)
