"""How the present episode of a scenario stands."""

from dataclasses import dataclass

from mujoco_ros.access import Access
from mujoco_ros.core.server import Server, operation
from mujoco_ros.errors import StateError


@dataclass(frozen=True)
class Outcome:
    """`outcome` is `running`, `success`, `failure`, `timeout` or `error`, which has a `reason`.

    `time` is the simulated seconds from the reset to that outcome, or to now while it is running.
    `episode` counts the resets since `seed` was given. `drawn` has keys such as `body.cube.x`.
    """

    outcome: str
    time: float
    reason: str
    seed: int
    episode: int
    drawn: dict[str, float]


@operation(Access.GROUND_TRUTH)
def get_outcome(server: Server) -> Outcome:
    scene = server.loader.current()
    sim, rules = scene.sim, scene.parts.rules
    if rules.referee is None and rules.randomizer is None:
        raise StateError("there is no outcome: the config has no `scenario` and no `randomize`")
    episode, score = sim.episode, sim.episode.score
    outcome, reason = score.outcome, score.reason
    if sim.diverged is not None and not score.has_ended:
        outcome, reason = "error", str(sim.diverged)
    time_ns = score.end_ns if score.has_ended else sim.schedule.now_ns
    return Outcome(outcome, time_ns / 1e9, reason, episode.seed, episode.number, dict(score.drawn))
