"""The sections `randomize` and `scenario`, with their names looked up in one world."""

from dataclasses import dataclass

from mujoco_ros.config.config import Config
from mujoco_ros.config.layers import SCENARIO
from mujoco_ros.config.scenario import ScenarioSettings
from mujoco_ros.errors import ConfigError
from mujoco_ros.scenario.actions import ActionNames, find_action
from mujoco_ros.scenario.randomizer import Randomizer
from mujoco_ros.scenario.referee import Referee
from mujoco_ros.world.world import World


@dataclass(frozen=True)
class Rules:
    """How the episodes of one world start and end. A part is None if the config lacks it."""

    randomizer: Randomizer | None = None
    referee: Referee | None = None
    settings: ScenarioSettings | None = None
    action: ActionNames | None = None

    @classmethod
    def resolve(cls, world: World, config: Config) -> "Rules":
        randomizer = Randomizer(world, config.randomize) if config.randomize else None
        if config.scenario is None:
            return cls(randomizer)
        settings, action = config.scenario.settings, None
        for camera in settings.cameras:
            world.names.find("camera", camera, config.place(f"{SCENARIO}.cameras"))
        if settings.action is not None:
            action = find_action(world, settings.action, config.place(f"{SCENARIO}.action"))
        return cls(randomizer, Referee(world, config.scenario), settings, action)


def check_control_rate(world: World, config: Config) -> None:
    steps_a_second = 1 / world.model.opt.timestep
    if config.scenario and config.scenario.settings.control_rate > steps_a_second * (1 + 1e-9):
        raise ConfigError(
            f"{config.place(f'{SCENARIO}.control_rate')}: there are only {steps_a_second:g} steps"
            " a second; lower it, or the timestep"
        )
