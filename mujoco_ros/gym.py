"""Gymnasium. `gymnasium.make("mujoco_ros.gym:Scenario-v0", config=...)` makes a ScenarioEnv too."""

from mujoco_ros.episodes.extras import require_extra

require_extra("gym", "ScenarioEnv")

import gymnasium  # noqa: E402

from mujoco_ros.episodes.environment import ScenarioEnv  # noqa: E402

__all__ = ["ScenarioEnv"]

gymnasium.register("Scenario-v0", entry_point=f"{__name__}:ScenarioEnv")
