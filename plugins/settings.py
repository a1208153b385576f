"""What the settings of all built-in plugins share."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from mujoco_ros import PluginContext

Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]


def setting(default: Any, description: str, **rules: Any) -> Any:
    """A default of `...` makes it required."""
    return Field(default, description=description, **rules)


class Section(BaseModel):
    """Settings that are frozen, finite, and refuse an unknown key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class PluginSettings(Section):
    """What every built-in plugin takes."""

    namespace: str = setting(
        "", "Makes topic `x` into `<namespace>/x`, and `~/x` into `~/<namespace>/x`."
    )

    def resolve(self, topic: str) -> str:
        if not self.namespace.strip("/") or topic.startswith("/"):
            return topic
        if topic.startswith("~/"):
            return f"~/{self.namespace.strip('/')}/{topic[2:]}"
        return f"{self.namespace.rstrip('/')}/{topic}"


class Gains(Section):
    """One joint's gains, in N m/rad and N m s/rad, or N/m and N s/m."""

    p: NotNegative | None = setting(
        None, "Stiffness of the joint drive; from the inertia if unset."
    )
    d: NotNegative | None = setting(None, "Damping of the joint drive; from the inertia if unset.")


class DrivingSettings(PluginSettings):
    """What the plugins that command joints take."""

    gains: dict[str, Gains] = setting({}, "By joint.")

    def apply_gains(self, context: PluginContext) -> None:
        for joint, gains in self.gains.items():
            kp, kd = (math.nan if gain is None else gain for gain in (gains.p, gains.d))
            context.set_default_gains(joint, kp, kd)
