"""`laser`: a planar scanner, or one with several rings."""

import array
import math
from typing import Annotated, Any, NamedTuple

import mujoco
import numpy as np
from pydantic import Field, model_validator

from mujoco_ros import Access, Names, PluginContext, Publisher, Transform, limits, messages
from mujoco_ros_plugins.frames import TfFrame, frame_of
from mujoco_ros_plugins.rays import cast_rays
from mujoco_ros_plugins.rebinding import RebindingPlugin
from mujoco_ros_plugins.settings import NotNegative, PluginSettings, Positive, setting

_LARGEST_HOUSING = 0.5  # Half its size, m.


class LaserSettings(PluginSettings):
    """Where a laser sits, the rays that it casts, and its topic."""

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
        if self.rays_in_a_ring * len(self.elevations) > limits.LASER_RAYS:
            raise ValueError(f"more than {limits.LASER_RAYS} rays")
        return self


class _Mount(NamedTuple):
    """Where a laser sits. The arrays are views of the data, so they follow the simulation."""

    body: int
    origin: Any  # Shape (3,), in the world frame.
    axes: Any  # Shape (3, 3), from the laser's frame to the world's.
    frame: TfFrame


def _find_mount(
    model: mujoco.MjModel, data: mujoco.MjData, names: Names, settings: LaserSettings
) -> _Mount:
    if settings.site_attached:
        site = names.find("site", settings.site_attached, "site_attached")
        body = int(model.site_bodyid[site])
        origin, axes = data.site_xpos[site], data.site_xmat[site]
        frame = frame_of(model, names, mujoco.mjtObj.mjOBJ_SITE, site)
    else:
        body = names.find("body", settings.body, "body")
        origin, axes = data.xpos[body], data.xmat[body]
        frame = TfFrame(settings.body)
    if settings.frame_id not in ("", frame.name):
        transform = frame.transform or Transform(frame.name, "", (0, 0, 0), (1, 0, 0, 0))
        frame = TfFrame(settings.frame_id, transform._replace(child=settings.frame_id))
    return _Mount(body, origin, axes.reshape(3, 3), frame)


def _find_housing(model: mujoco.MjModel, data: mujoco.MjData, mount: _Mount) -> Any:
    """The geoms that move with a laser, and in whose bounding box it sits. A room is too large."""
    axes = data.geom_xmat.reshape(-1, 3, 3)
    origin_in_geom = np.einsum("gji,gj->gi", axes, mount.origin - data.geom_xpos)
    centres, half_sizes = model.geom_aabb[:, :3], model.geom_aabb[:, 3:]
    inside = (np.abs(origin_in_geom - centres) <= half_sizes).all(axis=1)
    attached = model.body_weldid[model.geom_bodyid] == model.body_weldid[mount.body]
    small = half_sizes.max(axis=1) < _LARGEST_HOUSING
    return np.flatnonzero(inside & attached & small)


def _ray_directions(settings: LaserSettings) -> Any:
    """Unit vectors in the laser's frame, shape (rings, rays, 3)."""
    angles = settings.min_angle + settings.angular_resolution * np.arange(settings.rays_in_a_ring)
    azimuth, elevation = np.meshgrid(angles, settings.elevations)
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1)


class _Scanner:
    """A laser in one model. Only its timed callback holds it, so the model goes when that ends."""

    def __init__(
        self,
        context: PluginContext,
        settings: LaserSettings,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        mount: _Mount,
        publisher: Publisher,
    ) -> None:
        self._context = context
        self._settings = settings
        self._model = model
        self._data = data
        self._mount = mount
        self._frame = context.ros.frame(mount.frame.name)
        self._publisher = publisher
        self._housing = _find_housing(model, data, mount)
        self._rays = _ray_directions(settings)
        self._groups = np.isin(np.arange(mujoco.mjNGROUP), settings.geom_groups).astype(np.uint8)

    def _ranges(self) -> Any:
        """Distances in m, shape (rings, rays)."""
        settings, mount = self._settings, self._mount
        ranges = cast_rays(
            self._model,
            self._data,
            mount.origin,
            self._rays.reshape(-1, 3) @ mount.axes.T,
            groups=self._groups,
            ignored_body=mount.body if mount.body > 0 else -1,
            ignored_geoms=self._housing,
        )
        if settings.sensor_std:
            ranges += settings.sensor_std * self._context.gaussian("ranges", len(ranges))
        ranges[ranges > settings.max_range] = math.inf
        ranges[ranges < settings.min_range] = -math.inf
        return ranges.reshape(self._rays.shape[:2])

    def publish_scan(self) -> None:
        settings = self._settings
        scan = self._publisher.message()
        messages.set_header(scan.header, self._context.time_ns, self._frame)
        sweep = settings.angular_resolution * (settings.rays_in_a_ring - 1)
        scan.angle_min = settings.min_angle
        scan.angle_max = settings.min_angle + sweep
        scan.angle_increment = settings.angular_resolution
        scan.scan_time = 1 / settings.update_rate
        scan.range_min = settings.min_range
        scan.range_max = settings.max_range
        scan.ranges = array.array("f", self._ranges().astype(np.float32).tobytes())
        self._publisher.publish(scan)

    def publish_cloud(self) -> None:
        ranges = self._ranges()[..., None]
        points = (self._rays * np.where(np.isfinite(ranges), ranges, math.nan)).astype(np.float32)
        cloud = self._publisher.message()
        messages.set_header(cloud.header, self._context.time_ns, self._frame)
        messages.set_cloud_layout(cloud, *points.shape[:2])
        cloud.data = array.array("B", points.tobytes())
        self._publisher.publish(cloud)


class Laser(RebindingPlugin):
    """Publishes a LaserScan, or a PointCloud2 if it has more than one level ring.

    It sees neither the body that carries it, unless that is the world, nor its housing.
    """

    Config = LaserSettings
    config: LaserSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        mount = _find_mount(model, data, context.names, config)
        if config.publish_tf and mount.frame.transform:
            context.ros.static_transform(mount.frame.transform)
        planar = config.elevations == (0.0,)
        kind, topic = ("LaserScan", "scan") if planar else ("PointCloud2", "points")
        publisher = context.ros.publisher(
            f"sensor_msgs/msg/{kind}", config.resolve(config.topic or topic), access=Access.OPEN
        )
        scanner = _Scanner(context, config, model, data, mount, publisher)
        publish = scanner.publish_scan if planar else scanner.publish_cloud
        context.every(config.update_rate, publish, publishes=[publisher])
