"""`laser`: a planar scanner, or one with several rings."""

import array
import math
from functools import partial
from typing import Any, NamedTuple

import mujoco
import numpy as np

from mujoco_ros import Access, PluginContext, Publisher, Transform, messages
from mujoco_ros_plugins.frames import TfFrame, frame_of
from mujoco_ros_plugins.laser_settings import LaserSettings
from mujoco_ros_plugins.rays import cast_rays
from mujoco_ros_plugins.rebinding import RebindingPlugin

_LARGEST_HOUSING = 0.5  # Half its size, m.


class _Mount(NamedTuple):
    """Where a laser sits: at `position` and `turn` in a site or a body, whose arrays are views of
    the data, so that they follow the simulation."""

    body: int
    base_origin: Any  # Shape (3,), in the world frame.
    base_axes: Any  # Shape (3, 3), to the world's axes.
    position: Any
    turn: Any
    frame: TfFrame

    @property
    def origin(self) -> Any:
        return self.base_origin + self.base_axes @ self.position

    @property
    def axes(self) -> Any:
        return self.base_axes @ self.turn


def _quaternion(numbers: tuple[float, ...]) -> Any:
    """From none, from roll, pitch and yaw, or from a quaternion of any length."""
    quaternion = np.array(numbers if len(numbers) == 4 else (1, 0, 0, 0), float)
    if len(numbers) == 3:
        mujoco.mju_euler2Quat(quaternion, np.array(numbers), "XYZ")
    mujoco.mju_normalize4(quaternion)
    return quaternion


def _find_mount(
    model: mujoco.MjModel, data: mujoco.MjData, context: PluginContext, settings: LaserSettings
) -> _Mount:
    names = context.names
    position, quaternion = np.array(settings.pose[:3] or (0, 0, 0)), _quaternion(settings.pose[3:])
    if settings.site_attached:
        site = names.find("site", settings.site_attached, "site_attached")
        body = int(model.site_bodyid[site])
        origin, axes = data.site_xpos[site], data.site_xmat[site]
        frame = frame_of(model, names, mujoco.mjtObj.mjOBJ_SITE, site)
    else:
        body = names.find("body", settings.body, "body")
        origin, axes = data.xpos[body], data.xmat[body]
        frame = TfFrame(settings.body)
    if settings.pose:
        name = f"{context.name}_frame"
        frame = TfFrame(name, Transform(settings.body, name, position, quaternion))
    turn = np.empty((3, 3))
    mujoco.mju_quat2Mat(turn.reshape(9), quaternion)
    frame = frame.renamed(settings.frame_id)
    return _Mount(body, origin, axes.reshape(3, 3), position, turn, frame)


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
    ) -> None:
        self._context = context
        self._settings = settings
        self._model = model
        self._data = data
        self._mount = mount
        self._frame = context.ros.frame(mount.frame.name)
        self._housing = _find_housing(model, data, mount)
        self._rays = _ray_directions(settings)
        self._groups = np.isin(np.arange(mujoco.mjNGROUP), settings.geom_groups).astype(np.uint8)

    def _ranges(self, rings: slice = slice(None)) -> Any:
        """Distances in m, shape (rings, rays)."""
        settings, mount = self._settings, self._mount
        rays = self._rays[rings]
        ranges = cast_rays(
            self._model,
            self._data,
            mount.origin,
            rays.reshape(-1, 3) @ mount.axes.T,
            groups=self._groups,
            ignored_body=mount.body if mount.body > 0 else -1,
            ignored_geoms=self._housing,
            own_body=mount.body,
            clear_within=settings.min_range if settings.see_past_own_parts else 0.0,
        )
        ranges += settings.sensor_mean
        if settings.sensor_std:
            ranges += settings.sensor_std * self._context.gaussian("ranges", len(ranges))
        ranges[ranges > settings.max_range] = math.inf
        ranges[ranges < settings.min_range] = -math.inf
        return ranges.reshape(rays.shape[:2])

    def publish_scan(self, publisher: Publisher) -> None:
        settings = self._settings
        scan = publisher.message()
        messages.set_header(scan.header, self._context.time_ns, self._frame)
        sweep = settings.angular_resolution * (settings.rays_in_a_ring - 1)
        scan.angle_min = settings.min_angle
        scan.angle_max = settings.min_angle + sweep
        scan.angle_increment = settings.angular_resolution
        scan.scan_time = 1 / settings.update_rate
        scan.range_min = settings.min_range
        scan.range_max = settings.max_range
        middle = len(self._rays) // 2
        ranges = self._ranges(slice(middle, middle + 1))
        scan.ranges = array.array("f", ranges.astype(np.float32).tobytes())
        publisher.publish(scan)

    def publish_cloud(self, publisher: Publisher) -> None:
        ranges = self._ranges()[..., None]
        points = (self._rays * np.where(np.isfinite(ranges), ranges, math.nan)).astype(np.float32)
        cloud = publisher.message()
        messages.set_header(cloud.header, self._context.time_ns, self._frame)
        messages.set_cloud_layout(cloud, *points.shape[:2])
        cloud.data = array.array("B", points.tobytes())
        publisher.publish(cloud)

    def publish_range(self, publisher: Publisher) -> None:
        settings = self._settings
        reading = publisher.message()
        messages.set_header(reading.header, self._context.time_ns, self._frame)
        is_sonar = settings.radiation == "ultrasound"
        reading.radiation_type = reading.ULTRASOUND if is_sonar else reading.INFRARED
        height = float(np.ptp(settings.elevations))
        reading.field_of_view = max(settings.max_angle - settings.min_angle, height)
        reading.min_range = settings.min_range
        reading.max_range = settings.max_range
        reading.range = float(self._ranges().min())
        publisher.publish(reading)


# The message of each output, and what fills and sends it.
_OUTPUTS = {
    "scan": ("LaserScan", _Scanner.publish_scan),
    "points": ("PointCloud2", _Scanner.publish_cloud),
    "range": ("Range", _Scanner.publish_range),
}


class Laser(RebindingPlugin):
    """Publishes a LaserScan, a PointCloud2 or a Range.

    It sees neither the body that carries it, unless that is the world, nor its housing.
    """

    Config = LaserSettings
    config: LaserSettings

    def on_load(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        config, context = self.config, self.context
        mount = _find_mount(model, data, context, config)
        if config.publish_tf and mount.frame.transform:
            context.ros.static_transform(mount.frame.transform)
        by_rings = "scan" if config.elevations == (0.0,) else "points"
        output = by_rings if config.output == "auto" else config.output
        scanner = _Scanner(context, config, model, data, mount)
        self._offer(scanner, output, config.topic or output)
        if config.points_topic:
            self._offer(scanner, "points", config.points_topic)

    def _offer(self, scanner: _Scanner, output: str, topic: str) -> None:
        config, context = self.config, self.context
        kind, publish = _OUTPUTS[output]
        publisher = context.ros.publisher(
            f"sensor_msgs/msg/{kind}", config.resolve(topic), access=Access.OPEN
        )
        context.every(
            config.update_rate, partial(publish, scanner, publisher), publishes=[publisher]
        )
