"""`laser`: a planar scanner, or one with several rings."""

import array
import math
from typing import Annotated, Any

import mujoco
import numpy as np
from pydantic import Field, model_validator

from mujoco_ros import Access, Transform, messages
from mujoco_ros_plugins.frames import Frame, frame_of
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, Positive, setting

_MAX_RAYS = 1_000_000
_LARGEST_HOUSING = 0.5  # Half its size, m.


class LaserSettings(PluginSettings):
    site_attached: str = setting(
        "", "The site that it sits at. It scans about z, with x at angle 0."
    )
    body: str = setting("", "A body to sit at, in place of a site.")
    topic: str = setting("", "`scan`, or `points` with several rings.")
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
    geom_groups: tuple[Annotated[int, Field(ge=0, le=5)], ...] = setting(
        (0, 1, 2), "Those that it sees."
    )
    frame_id: str = setting("", "The name of the site or body unless given.")
    publish_tf: bool = setting(True, "Send body -> laser frame.")

    @property
    def rays_in_a_ring(self) -> int:
        return math.floor((self.max_angle - self.min_angle) / self.angular_resolution + 1e-6) + 1

    @model_validator(mode="after")
    def _check(self) -> "LaserSettings":
        if bool(self.site_attached) == bool(self.body):
            raise ValueError("needs either site_attached or body")
        if self.min_angle > self.max_angle or self.min_range >= self.max_range:
            raise ValueError("min_angle and min_range must lie below max_angle and max_range")
        if self.rays_in_a_ring * len(self.elevations) > _MAX_RAYS:
            raise ValueError(f"more than {_MAX_RAYS} rays")
        return self


class Laser(RebindingPlugin):
    """It sees neither the body that carries it, unless that is the world, nor its housing."""

    Config = LaserSettings
    config: LaserSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        self._settings, self._model, self._data = config, model, data
        self._frame = self._mount(model, data)
        self._housing = self._find_housing(model, data)
        if config.publish_tf and self._frame.transform:
            context.ros.static_transform(self._frame.transform)
        azimuth = config.min_angle + config.angular_resolution * np.arange(config.rays_in_a_ring)
        azimuth, elevation = np.meshgrid(azimuth, config.elevations)
        level = np.cos(elevation)
        self._rays = np.stack(
            [level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1
        )
        self._groups = np.isin(np.arange(mujoco.mjNGROUP), config.geom_groups).astype(np.uint8)
        planar = config.elevations == (0.0,)
        kind, topic = ("LaserScan", "scan") if planar else ("PointCloud2", "points")
        topic = config.resolve(config.topic or topic)
        self._publisher = context.ros.publisher(
            f"sensor_msgs/msg/{kind}", topic, access=Access.OPEN
        )
        publish = self._publish_scan if planar else self._publish_cloud
        context.every(config.update_rate, publish, publishes=[self._publisher])

    def _mount(self, model: mujoco.MjModel, data: mujoco.MjData) -> Frame:
        config, names = self.config, self.context.names
        if config.site_attached:
            site = names.find("site", config.site_attached, "site_attached")
            self._body, self._origin, self._axes = (
                model.site_bodyid[site],
                data.site_xpos[site],
                data.site_xmat[site],
            )
            frame = frame_of(model, names, mujoco.mjtObj.mjOBJ_SITE, site)
        else:
            self._body = names.find("body", config.body, "body")
            self._origin, self._axes = data.xpos[self._body], data.xmat[self._body]
            frame = Frame(config.body)
        if config.frame_id in ("", frame.name):
            return frame
        mount = frame.transform or Transform(frame.name, "", (0, 0, 0), (1, 0, 0, 0))
        return Frame(config.frame_id, mount._replace(child=config.frame_id))

    def _find_housing(self, model: mujoco.MjModel, data: mujoco.MjData) -> Any:
        """The geoms that move with it, and in whose bounding box it sits. A room is too large."""
        axes = data.geom_xmat.reshape(-1, 3, 3)
        local = np.einsum("gji,gj->gi", axes, self._origin - data.geom_xpos)
        inside = (np.abs(local - model.geom_aabb[:, :3]) <= model.geom_aabb[:, 3:]).all(axis=1)
        attached = model.body_weldid[model.geom_bodyid] == model.body_weldid[self._body]
        small = model.geom_aabb[:, 3:].max(axis=1) < _LARGEST_HOUSING
        return (inside & attached & small).nonzero()[0]

    def _ranges(self) -> Any:
        """Shape (rings, rays)."""
        config, directions = self._settings, self._rays @ self._axes.reshape(3, 3).T
        count = directions.size // 3
        geoms, ranges = np.empty(count, np.int32), np.empty(count)
        # MuJoCo's cutoff goes by the centres of geoms, so it would lose a long wall.
        model, housing = self._model, self._housing
        scene = (model, self._data, self._origin, directions.ravel(), self._groups, True)
        looks = model.geom_rgba[housing], model.geom_matid[housing]
        model.geom_rgba[housing], model.geom_matid[housing] = 0, -1  # Rays pass the invisible.
        try:
            mujoco.mj_multiRay(
                *scene, self._body or -1, geoms, ranges, None, count, mujoco.mjMAXVAL
            )
        finally:
            model.geom_rgba[housing], model.geom_matid[housing] = looks
        ranges[ranges < 0] = math.inf
        if config.sensor_std:
            ranges += config.sensor_std * self.context.gaussian("ranges", count)
        ranges[ranges > config.max_range] = math.inf
        ranges[ranges < config.min_range] = -math.inf
        return ranges.reshape(self._rays.shape[:2])

    def _publish_scan(self) -> None:
        config, scan = self._settings, self._publisher.message()
        messages.set_header(scan.header, self.context.time_ns, self._frame.name)
        scan.angle_min, scan.angle_increment = config.min_angle, config.angular_resolution
        scan.angle_max = config.min_angle + config.angular_resolution * (config.rays_in_a_ring - 1)
        scan.scan_time = 1 / config.update_rate
        scan.range_min, scan.range_max = config.min_range, config.max_range
        scan.ranges = array.array("f", self._ranges().astype(np.float32).tobytes())
        self._publisher.publish(scan)

    def _publish_cloud(self) -> None:
        ranges, cloud = self._ranges()[..., None], self._publisher.message()
        points = (self._rays * np.where(np.isfinite(ranges), ranges, math.nan)).astype(np.float32)
        messages.set_header(cloud.header, self.context.time_ns, self._frame.name)
        messages.set_cloud_layout(cloud, *points.shape[:2])
        cloud.data = array.array("B", points.tobytes())
        self._publisher.publish(cloud)
