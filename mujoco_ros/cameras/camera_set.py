"""The cameras of one compiled model, and changes to their layouts."""

from collections.abc import Mapping

from mujoco_ros import limits
from mujoco_ros.cameras.camera import Camera
from mujoco_ros.cameras.frames import check
from mujoco_ros.cameras.optics import Optics, complete
from mujoco_ros.cameras.renderer import Renderer
from mujoco_ros.config.config import Config
from mujoco_ros.config.settings import CameraSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.native import render
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.world.world import World

SettingsByCamera = Mapping[str, CameraSettings]


def _in_its_scope(settings: CameraSettings, world: World, camera: str) -> CameraSettings:
    frame = settings.frame_id or f"{world.served_name('camera', camera)}_optical_frame"
    return settings.model_copy(update={"frame_id": world.scope_of("camera", camera).frame(frame)})


class CameraSet:
    """The named cameras of one world. Until `set_live`, it leaves the render core alone."""

    def __init__(self, sim: Simulation, world: World, renderer: Renderer, config: Config) -> None:
        self.world = world
        self.renderer = renderer
        self.live = False
        self.retired = False
        ids = world.names.ids("camera")
        self.by_name = {
            name: Camera(
                sim, renderer, name, index, ids[name], Optics(settings, world.model, ids[name])
            )
            for index, (name, settings) in enumerate(self.resolve(config).items())
        }
        if self.by_name:
            renderer.start()

    @property
    def settings(self) -> SettingsByCamera:
        return {name: camera.settings for name, camera in self.by_name.items()}

    def resolve(self, config: Config) -> SettingsByCamera:
        """Complete settings for every named camera."""
        given, names = config.settings.cam_config, self.world.names
        for name in given:
            names.find("camera", name, config.place(f"cam_config.{name}"))
        resolved = {}
        for name in names.ids("camera"):
            place = config.place(f"cam_config.{name}")
            own = _in_its_scope(given.get(name) or CameraSettings(), self.world, name)
            settings = complete(own, self.world.model, name, place)
            if max(settings.width or 0, settings.height or 0) > limits.IMAGE_SIDE:
                raise ConfigError(f"{place}: set a width and a height up to {limits.IMAGE_SIDE}")
            resolved[name] = settings
        return resolved

    def find(self, name: str) -> Camera:
        self.world.names.find("camera", name)
        return self.by_name[name]

    def _optics(self, settings: SettingsByCamera) -> dict[str, Optics]:
        return {
            name: camera.optics
            if settings[name] == camera.settings
            else Optics(settings[name], self.world.model, camera.id)
            for name, camera in self.by_name.items()
        }

    def _layouts(
        self, optics: Mapping[str, Optics], depths: Mapping[str, int]
    ) -> list[render.CameraLayout]:
        return [
            optics[name].layout(depths.get(name, camera.history_depth))
            for name, camera in self.by_name.items()
        ]

    def inherit(self, other: "CameraSet") -> None:
        for name in self.by_name.keys() & other.by_name.keys():
            self.by_name[name].inherit(other.by_name[name])

    def claim_budget(self) -> None:
        """Starts this set's frame generation. It is the last thing that can refuse a model."""
        if self.renderer.core is not None:
            check(self.renderer.core.load(self._layouts(self._optics(self.settings), {})))

    def set_live(self, live: bool) -> None:
        self.live = live
        self.retired = not live
        for camera in self.by_name.values():
            camera.set_live(live)

    def reconfigure(self, settings: SettingsByCamera, depths: Mapping[str, int]) -> None:
        """All or nothing. `depths` are new history depths; 0 removes the history."""
        optics = self._optics(settings)
        if self.live and self.renderer.core is not None:
            check(self.renderer.core.reconfigure(self._layouts(optics, depths)))
        for name, camera in self.by_name.items():
            camera.reconfigure(optics[name], depths.get(name, camera.history_depth))
