"""The settings of `laser`."""

import math
from typing import Annotated, Literal

from pydantic import Field, model_validator

from mujoco_ros import limits
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, Positive, setting


class LaserSettings(PluginSettings):
    """Where a laser sits, the rays that it casts, and its topic."""

    site_attached: str = setting(
        "", "The site that it sits at. It scans about z, with x at angle 0."
    )
    body: str = setting("", "A body to sit at, in place of a site.")
    pose: tuple[float, ...] = setting(
        (), "In that body: `x y z`, then `roll pitch yaw` or `qw qx qy qz`."
    )
    output: Literal["auto", "scan", "points", "range"] = setting(
        "auto", "`scan` (the middle ring), `points`, `range` (the nearest hit), or by its rings."
    )
    topic: str = setting("", "`scan`, `points` or `range`, as its output is.")
    points_topic: str = setting("", "A topic for its points, beside that output.")
    radiation: Literal["infrared", "ultrasound"] = setting("infrared", "As a `range` states it.")
    update_rate: Positive = setting(10.0, "Hz.")
    min_angle: float = setting(-math.pi, "rad.")
    max_angle: float = setting(math.radians(179), "rad.")
    angular_resolution: Positive = setting(math.radians(1), "rad between two rays.")
    elevations: tuple[float, ...] = setting(
        (0.0,), "rad above the plane, one for each ring.", min_length=1
    )
    min_range: NotNegative = setting(0.05, "m. Something nearer reads -inf.")
    max_range: Positive = setting(30.0, "m. Nothing within it reads +inf.")
    sensor_std: NotNegative = setting(0.0, "m of noise.")
    sensor_mean: float = setting(0.0, "m that are added to each range.")
    see_past_own_parts: bool = setting(False, "Its robot blocks no ray within `min_range`.")
    geom_groups: tuple[Annotated[int, Field(ge=0, le=5)], ...] = setting(
        (0, 1, 2), "Those that it sees."
    )
    frame_id: str = setting("", "The site or body unless given; with a `pose`, `<plugin>_frame`.")
    publish_tf: bool = setting(True, "Send body -> laser frame.")

    @property
    def rays_in_a_ring(self) -> int:
        return math.floor((self.max_angle - self.min_angle) / self.angular_resolution + 1e-6) + 1

    @model_validator(mode="after")
    def _check(self) -> "LaserSettings":
        if bool(self.site_attached) == bool(self.body):
            raise ValueError("needs either site_attached or body")
        if self.pose and not self.body:
            raise ValueError("a pose needs a body; a site has its own")
        if len(self.pose) not in (0, 3, 6, 7) or (len(self.pose) == 7 and not any(self.pose[3:])):
            raise ValueError("pose must be `x y z`, `x y z roll pitch yaw` or `x y z qw qx qy qz`")
        if self.min_angle > self.max_angle or self.min_range >= self.max_range:
            raise ValueError("min_angle and min_range must lie below max_angle and max_range")
        if self.rays_in_a_ring * len(self.elevations) > limits.LASER_RAYS:
            raise ValueError(f"more than {limits.LASER_RAYS} rays")
        return self
