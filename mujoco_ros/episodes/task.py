"""What a loaded scenario looks like to a policy."""

from dataclasses import dataclass, replace

import numpy as np

from mujoco_ros.config.config import ConfigArgument, Sources
from mujoco_ros.config.layers import flatten
from mujoco_ros.config.scenario import ScenarioSettings
from mujoco_ros.core.scene import Scene
from mujoco_ros.env import MujocoEnv
from mujoco_ros.episodes.controls import ActuatorControls, Controls, JointControls
from mujoco_ros.errors import ConfigError
from mujoco_ros.scenario.actions import ActionNames
from mujoco_ros.sim.saved import identity

_RGB = 1
_TOWARDS_OVERVIEW = np.array([0.9, -1.1, 0.7])


def scorers_sources(config: ConfigArgument | Sources) -> Sources:
    """For whoever scores: it needs no hash, and does not stop by itself.

    Unless the config names a backend, it draws as a replay does, so that a policy sees the images
    that its data set has.
    """
    sources = Sources.from_argument(config).with_overrides({"eval_mode": False, "num_steps": -1})
    return replace(sources, defaults=flatten({"render_backend": "fastest"}) | sources.defaults)


def unrecorded(sources: Sources) -> Sources:
    return sources.with_overrides({"record": ""})


def load_to_look(sources: Sources) -> MujocoEnv:
    """A simulation that starts no camera and writes no file."""
    return MujocoEnv(config=unrecorded(sources).with_overrides({"render_offscreen": False}))


@dataclass(frozen=True)
class Task:
    """Without a `scenario.action`, `action` has the robot's joints, and `controls` is None.

    `cameras` has the height and width of each that gives colour, and `sensors` each one's size.
    `model` is a digest that tells this model from others. `overview` has the settings that would
    give a camera to a model that has none.
    """

    settings: ScenarioSettings
    action: ActionNames
    controls: Controls | None
    cameras: dict[str, tuple[int, int]]
    sensors: dict[str, int]
    step_ns: int
    model: str
    overview: dict[str, str]

    @classmethod
    def of(cls, env: MujocoEnv) -> "Task":
        with env._server.locked() as scene:
            world, rules = scene.sim.world, scene.parts.rules
            if rules.settings is None:
                raise ConfigError(
                    "the config has no `scenario`; add one, with a `success` condition"
                )
            sensors = world.names.ids("sensor").items()
            return cls(
                settings=rules.settings,
                action=rules.action or ActionNames(tuple(world.robot_joints)),
                controls=_controls(scene, 1 / rules.settings.control_rate),
                cameras=_colour_cameras(scene, rules.settings),
                sensors={name: int(world.model.sensor_dim[index]) for name, index in sensors},
                step_ns=scene.sim.step_ns,
                model=identity.structure(world),
                overview=_overview(scene),
            )

    def require_controls(self) -> Controls:
        if self.controls is None:
            raise ConfigError("scenario.action: a Python policy needs one, such as {joints: [...]}")
        return self.controls


def _colour_cameras(scene: Scene, settings: ScenarioSettings) -> dict[str, tuple[int, int]]:
    cameras = scene.cameras.settings
    for name in settings.cameras:
        if not cameras[name].stream_type & _RGB:
            raise ConfigError(f"cam_config.{name}.stream_type: the scenario observes it; add rgb")
    return {
        name: (camera.height or 0, camera.width or 0)
        for name, camera in cameras.items()
        if camera.stream_type & _RGB
    }


def _overview(scene: Scene) -> dict[str, str]:
    model = scene.sim.world.model
    if scene.cameras.settings or scene.parts.description is None:
        return {}
    centre = model.stat.center
    points = {"pose": centre + model.stat.extent * _TOWARDS_OVERVIEW, "look_at": centre}
    return {f"model.cameras.overview.{key}": str(point.tolist()) for key, point in points.items()}


def _controls(scene: Scene, period: float) -> Controls | None:
    world, action = scene.sim.world, scene.parts.rules.action
    if action is None:
        return None
    if action.frame:
        from mujoco_ros.episodes.end_effector import EndEffectorControls  # mink is slow to import.

        return EndEffectorControls(world, action, period)
    if action.actuators:
        return ActuatorControls(world, action.actuators)
    return JointControls(world, action.joints)
