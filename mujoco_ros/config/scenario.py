"""The `scenario` section: what a policy is told, does and sees, and how an episode ends."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field, model_validator

from mujoco_ros import limits
from mujoco_ros.config import layers, schema
from mujoco_ros.config.conditions import HOLD, Condition, read_condition
from mujoco_ros.config.layers import SCENARIO, Layer
from mujoco_ros.config.schema import Section
from mujoco_ros.errors import ConfigError

ENDINGS = ("success", "failure")


class EndEffectorSettings(Section):
    """An action that is the pose of a hand."""

    frame: str = Field("", description="Or the pose of this body or site, and then of `gripper`.")
    gripper: tuple[str, ...] = Field((), description="Joints whose position targets follow it.")
    joints: tuple[str, ...] = Field(
        (), description="Those that move it; by default, the driven ones that carry it."
    )


class ActionSettings(Section):
    """What the numbers of an action mean."""

    joints: tuple[str, ...] = Field((), description="An action is these joints' position targets.")
    actuators: tuple[str, ...] = Field((), description="Or these actuators' controls.")
    end_effector: EndEffectorSettings | None = None

    @model_validator(mode="after")
    def _check(self) -> "ActionSettings":
        if sum(map(bool, (self.joints, self.actuators, self.end_effector))) != 1:
            raise ValueError("needs one of joints, actuators and end_effector")
        hand = self.end_effector
        if hand and not hand.frame:
            raise ValueError("end_effector needs a `frame`: the body or the site to move")
        names = (*self.joints, *self.actuators, *((*hand.joints, *hand.gripper) if hand else ()))
        if len(set(names)) < len(names):
            twice = next(name for index, name in enumerate(names) if name in names[:index])
            raise ValueError(f"'{twice}' stands twice")
        return self


class ScenarioSettings(Section):
    """All of a scenario but its conditions. A policy may know these."""

    instruction: str = Field("", description="The task in words.")
    control_rate: float = Field(
        20.0, gt=0, description="Actions, and checks of the conditions, a simulated second."
    )
    timeout: float = Field(
        30.0,
        gt=0,
        le=limits.TIME_SECONDS,
        description="Simulated seconds that an episode may last.",
    )
    action: ActionSettings | None = None
    cameras: tuple[str, ...] = Field((), description="Those whose images are observed.")


@dataclass(frozen=True)
class Scenario:
    settings: ScenarioSettings
    success: Condition | None
    failure: Condition | None


def _condition(section: Layer, ending: str) -> Condition | None:
    """Its dotted keys are put together again."""
    own = {key: entry for key, entry in section.items() if key.partition(".")[0] == ending}
    own = {key: entry for key, entry in own.items() if (key, entry.value) != (ending, None)}
    if not own:
        return None
    tree: dict[str, Any] = {}
    for key, entry in own.items():
        *above, last = key.split(".")
        node = tree
        for part in above:
            node = node.setdefault(part, {})
            if not isinstance(node, dict):
                raise ConfigError(
                    f"{entry.place(f'{SCENARIO}.{key}')}: '{part}' has a value already"
                )
        node[last] = entry.value
    source = next((own[key] for key in own if key != f"{ending}.{HOLD}"), entry)
    return read_condition(tree[ending], f"{SCENARIO}.{ending}", source.place(""), source.folder)


def read_scenario(layer: Layer) -> Scenario | None:
    if (whole := layer.get(SCENARIO)) is not None and whole.value is not None:
        raise ConfigError(f"{whole.place(SCENARIO)}: is a section; give the keys below it")
    section = layers.below(layer, SCENARIO)
    if not section:
        return None
    plain = {key: entry for key, entry in section.items() if key.partition(".")[0] not in ENDINGS}
    settings = schema.build(ScenarioSettings, plain, f"{SCENARIO}.", also=ENDINGS)
    return Scenario(settings, _condition(section, "success"), _condition(section, "failure"))
