"""The cameras of one compiled model, and changes to their layouts."""

from collections.abc import Mapping

from mujoco_ros import limits
from mujoco_ros.cameras.camera import Camera, Demand, complete, layout
from mujoco_ros.cameras.frames import check
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.config import Config
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.native import render
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import World

SettingsByCamera = Mapping[str, CameraSettings]


class CameraSet:
    """Built before its world is active; until `activate`, it leaves the render core alone."""

    def __init__(self, sim: Simulation, world: World, renderer: Renderer, config: Config) -> None:
        self.world, self.renderer = world, renderer
        self.live = False
        self.retired = False
        ids = world.names.ids("camera")
        self.cameras = {
            name: Camera(sim, renderer, name, (index, ids[name]), settings)
            for index, (name, settings) in enumerate(self.resolve(config).items())
        }
        if self.cameras:
            renderer.start()

    def resolve(self, config: Config) -> SettingsByCamera:
        """Complete settings for every named camera."""
        given, names = config.settings.cam_config, self.world.names
        for name in given:
            names.find("camera", name, config.place(f"cam_config.{name}"))
        resolved = {}
        for name in names.ids("camera"):
            place = config.place(f"cam_config.{name}")
            settings = complete(given.get(name) or CameraSettings(), self.world.model, name, place)
            if max(settings.width or 0, settings.height or 0) > limits.IMAGE_SIDE:
                raise ConfigError(f"{place}: set a width and a height up to {limits.IMAGE_SIDE}")
            resolved[name] = settings
        return resolved

    def find(self, name: str) -> Camera:
        self.world.names.find("camera", name)
        return self.cameras[name]

    def _layouts(
        self, settings: SettingsByCamera, depths: Mapping[str, int]
    ) -> list[render.CameraLayout]:
        return [
            layout(settings.get(name, at.settings), at.id, depths.get(name, at.history_depth))
            for name, at in self.cameras.items()
        ]

    def inherit(self, other: "CameraSet") -> None:
        """Keeps what in-process consumers had asked of the cameras that both have."""
        for name in self.cameras.keys() & other.cameras.keys():
            new, old = self.cameras[name], other.cameras[name]
            new.geom_groups, new.visual_flags = dict(old.geom_groups), dict(old.visual_flags)
            new.history, new.history_depth, new.drops = old.history, old.history_depth, old.drops

    def claim_budget(self) -> None:
        """Starts this rig's frame generation. It is the last thing that can refuse a model."""
        if self.renderer.core is not None:
            check(self.renderer.core.load(self._layouts({}, {})))

    def set_live(self, live: bool) -> None:
        self.live, self.retired = live, not live
        for camera in self.cameras.values():
            camera.live = live
            camera.apply_view()
            camera.update()

    def reconfigure(
        self, settings: SettingsByCamera, depths: Mapping[str, int] | None = None
    ) -> None:
        """All or nothing. `depths` are new history depths; 0 removes the history."""
        depths = depths or {}
        if self.live and self.renderer.core is not None:
            check(self.renderer.core.reconfigure(self._layouts(settings, depths)))
        for name, camera in self.cameras.items():
            new = settings.get(name, camera.settings)
            depth = depths.get(name, camera.history_depth)
            shape = (new.width, new.height, new.stream_type)
            old_shape = (camera.settings.width, camera.settings.height, camera.settings.stream_type)
            if new == camera.settings and depth == camera.history_depth:
                continue
            restart = shape != old_shape or depth != camera.history_depth
            camera.settings, camera.history_depth = new, depth
            if restart:
                consumer = self.renderer.require().consumer(True, depth) if depth else None
                camera.history = Demand(consumer, new.stream_type) if consumer else None
            camera.update()
            if restart and camera.history is not None and self.live:
                camera.capture_due(camera.history)
