"""Starts the server. `ros2 launch mujoco_ros sim.launch.py --show-args` lists the arguments."""

from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from mujoco_ros.arguments import ARGUMENTS


def _end_launch(event: Any, context: LaunchContext) -> Shutdown:
    if event.returncode != 0 and not context.is_shutdown:
        raise RuntimeError(f"mujoco_server ended with status {event.returncode}")
    return Shutdown(reason="mujoco_server ended")


def _start_server(context: LaunchContext) -> list[Node]:
    # Values go as text, so that launch cannot guess a type for them.
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    namespace = given.pop("namespace")
    server = Node(
        package="mujoco_ros",
        executable="mujoco_node",
        name="mujoco_server",
        namespace=namespace or None,
        arguments=[f"{name}:={value}" for name, value in given.items() if value],
        output="screen",
        on_exit=_end_launch,
    )
    return [server]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_start_server)])
