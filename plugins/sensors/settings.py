"""The settings of `sensors`."""

from pydantic import model_validator

from mujoco_ros_plugins.sensors.compound import CompoundType
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, Section, setting


class TopicSettings(Section):
    """The name and the rate of one topic."""

    topic: str = setting("", "`~/<name>` unless given.")
    update_rate: NotNegative | None = setting(None, "Hz; the plugin's if unset.")


class SensorSettings(TopicSettings):
    """The topic and the noise of one sensor."""

    mean: tuple[float, ...] = setting((), "Of the noise: one value, or one for each component.")
    std: tuple[NotNegative, ...] = setting((), "Likewise; the sensor's `noise` attribute if unset.")


class CompoundSettings(TopicSettings):
    """A standard message, and the sensors that fill it."""

    type: CompoundType = setting(
        ..., "`imu`, `wrench`, `pose`, `twist`, `accel`, `odometry`, `magnetic_field`, `contacts`."
    )
    sensors: tuple[str, ...] = setting((), "In any order; if empty, those at the site of its name.")
    frame_id: str = setting("", "Another name for the frame of its values.")
    publish_tf: bool = setting(True, "Send that frame, unless it is a body.")
    negate: bool = setting(False, "For a `wrench`: what the body exerts on its parent.")
    from_start: bool = setting(False, "For an `imu`: the orientation is zero where it is placed.")

    @model_validator(mode="after")
    def _check(self) -> "CompoundSettings":
        if (self.negate and self.type != "wrench") or (self.from_start and self.type != "imu"):
            raise ValueError("`negate` is for a wrench, and `from_start` for an imu")
        return self


class SensorsSettings(PluginSettings):
    """Which sensors are published, and how."""

    update_rate: NotNegative = setting(100.0, "Hz; 0 is every step.")
    only: tuple[str, ...] = setting((), "The sensors to publish; all named ones if empty.")
    sensors: dict[str, SensorSettings] = setting({}, "By sensor.")
    compound: dict[str, CompoundSettings] = setting({}, "By a name of your choice.")
    publish_tf: bool = setting(True, "Send body -> site for the frames that messages name.")
