"""The settings of `ros2_control`."""

from pathlib import Path

from pydantic import field_validator

from mujoco_ros_plugins.settings import DrivingSettings, Positive, setting


class Ros2ControlSettings(DrivingSettings):
    """The settings of `ros2_control`."""

    namespace: str = setting("", "Of the manager and its controllers, within that of the entity.")
    parameters: tuple[Path, ...] = setting((), "The manager's and the controllers' YAML files.")
    spawn: tuple[str, ...] = setting((), "Controllers that are active before the first step.")
    description: Path | None = setting(
        None, "A URDF or xacro file with the `<ros2_control>` block, if the model is not one."
    )
    remappings: tuple[str, ...] = setting((), "Each as `old:=new`, for all of its nodes.")
    timeout: Positive = setting(10.0, "Seconds of wall time for one cycle; then physics pauses.")
    executable: Path | None = setting(None, "Started in place of ours, as for a debugger's script.")

    def node_name(self) -> str:
        """The manager's, which a remapping may change."""
        for rule in self.remappings:
            old, _, new = rule.partition(":=")
            if old in ("__node", "controller_manager:__node"):
                return new
        return "controller_manager"

    @field_validator("spawn")
    @classmethod
    def _each_once(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not (name.isascii() and name.isidentifier()):
                raise ValueError(f"'{name}' is no name of a node; use letters, digits and _")
            if names.count(name) > 1:
                raise ValueError(f"'{name}' is named twice")
        return names

    @field_validator("remappings")
    @classmethod
    def _are_rules(cls, rules: tuple[str, ...]) -> tuple[str, ...]:
        for rule in rules:
            old, _, new = rule.partition(":=")
            if not (old and new):
                raise ValueError(f"'{rule}' is not of the form old:=new")
        return rules
