"""Decides how an episode ends."""

from mujoco_ros.config.conditions import Condition
from mujoco_ros.config.scenario import Scenario
from mujoco_ros.errors import StateError
from mujoco_ros.scenario.checks import make_check
from mujoco_ros.sim.episode import Score
from mujoco_ros.sim.schedule import Stage
from mujoco_ros.world.world import World


class Referee:
    """A scenario's conditions in one world. All that it remembers is in the episode's score."""

    def __init__(self, world: World, scenario: Scenario) -> None:
        self.rate = scenario.settings.control_rate
        self._timeout_ns = round(scenario.settings.timeout * 1e9)
        endings = {
            "failure": scenario.failure,
            "success": scenario.success,
        }  # Failure counts first.
        self._endings = {outcome: top for outcome, top in endings.items() if top is not None}
        tests = [part for top in self._endings.values() for part in top.walk() if not part.parts]
        self._checks = {test.path: make_check(world, test) for test in tests}
        runs_code = any(test.kind == "python" for test in tests)
        self.stage = Stage.FORCES if runs_code else Stage.MOTION

    def judge(self, score: Score, now_ns: int) -> None:
        """The first outcome stands until the next reset."""
        if score.has_ended:
            return
        try:
            met = [name for name, top in self._endings.items() if self._counts(top, score, now_ns)]
        except StateError as error:
            score.end("error", now_ns, str(error))
            return
        if met:
            score.end(met[0], now_ns)
        elif now_ns >= self._timeout_ns:
            score.end("timeout", now_ns)

    def _counts(self, condition: Condition, score: Score, now_ns: int) -> bool:
        is_true = self._is_true(condition, score, now_ns)
        if not condition.hold:
            return is_true
        if not is_true:
            score.true_since.pop(condition.path, None)
            return False
        since_ns = score.true_since.setdefault(condition.path, now_ns)
        return now_ns - since_ns >= round(condition.hold * 1e9)

    def _is_true(self, condition: Condition, score: Score, now_ns: int) -> bool:
        if not condition.parts:
            try:
                return self._checks[condition.path]()
            except (Exception, SystemExit) as error:
                raise StateError(f"{condition.place} raised {error!r}") from None
        # Every part is looked at, since it may be timing a `hold`.
        parts = [self._counts(part, score, now_ns) for part in condition.parts]
        if condition.kind == "not":
            return not parts[0]
        return all(parts) if condition.kind == "all" else any(parts)
