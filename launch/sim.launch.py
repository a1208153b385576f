"""Starts the server. `ros2 launch mujoco_ros sim.launch.py --show-args` lists the arguments.

Those with a name of the user's choice in them, such as `model.xacro_args.ur_type` and
`cam_config.wrist.width`, cannot be declared, and are taken all the same.
"""

from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node

from mujoco_ros.argument_names import GENERAL, RUNTIME_OPTIONS
from mujoco_ros.arguments import pick_launch_arguments
from mujoco_ros.ros_release import require_jazzy_or_later


def _end_launch(event: Any, context: LaunchContext) -> Shutdown:
    if event.returncode != 0 and not context.is_shutdown:
        raise RuntimeError(f"mujoco_server ended with status {event.returncode}")
    return Shutdown(reason="mujoco_server ended")


def _start_server(context: LaunchContext) -> list[Node]:
    require_jazzy_or_later()
    given, warnings = pick_launch_arguments(context.launch_configurations)
    for warning in warnings:
        get_logger("mujoco_ros").warning(warning)
    namespace = given.pop("namespace", None)
    server = Node(
        package="mujoco_ros",
        executable="mujoco_node",
        name="mujoco_server",
        namespace=namespace,
        # Not as parameters: launch would guess a type for each value.
        arguments=[f"{name}:={value}" for name, value in given.items()],
        output="screen",
        on_exit=_end_launch,
    )
    return [server]


def generate_launch_description() -> LaunchDescription:
    general = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in GENERAL.items()
    ]
    options = [
        DeclareLaunchArgument(name, default_value="", description="A Runtime Option.")
        for name in RUNTIME_OPTIONS
    ]
    # Options have everyday names. Outside a group, their empty defaults would displace those that
    # an including launch file declares later for a `solver` or a `margin` of its own.
    return LaunchDescription(
        [*general, GroupAction(options), OpaqueFunction(function=_start_server)]
    )
