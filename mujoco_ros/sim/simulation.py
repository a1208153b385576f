"""A loaded model in time: the one step path, and what happens when state changes without it."""

from collections.abc import Callable
from dataclasses import dataclass

from mujoco_ros.errors import DivergenceError
from mujoco_ros.sim.backlog import Backlog
from mujoco_ros.sim.schedule import Schedule, Stage
from mujoco_ros.sim.sensors import Episode, Sensors
from mujoco_ros.sim.wrenches import Wrenches
from mujoco_ros.world.world import World

# A command cuts a native batch short, so this bounds only how stale the time seen by others is.
_BATCH_SECONDS = 0.01
_MOTION = int(Stage.MOTION)


@dataclass(slots=True)
class Clock:
    """ROS time. It outlasts resets and models."""

    time_ns: int = 0
    steps: int = 0


class Simulation:
    """Physics thread only, once it is active."""

    def __init__(self, world: World, clock: Clock, seed: int) -> None:
        self.clock = clock
        self.schedule = Schedule()
        self.episode = Episode(seed)
        self.backlog = Backlog()
        self.wrenches = Wrenches(self.schedule, lambda: self.world)
        self.world = world
        self.sensors = Sensors(world, {})
        self.step_ns = 1
        self.before_step: list[Callable[[], None]] = []
        self.after_step: list[Callable[[], None]] = []
        self.revision = 0  # Differs between any two states.
        self.foreign_access = False  # Others' code has had the model; it may have edited assets.
        self.diverged: DivergenceError | None = None
        self.fault: Exception | None = None  # Makes the physics loop pause.
        self.model_edited()

    def model_edited(self) -> None:
        """Takes up new options, edited properties, or a new world."""
        self.step_ns = max(1, round(self.world.model.opt.timestep * 1e9))
        self.sensors = Sensors(self.world, self.sensors.overrides)
        self.world.drive.hold(self.world.drive.held)

    def steps_to_due(self) -> int:
        return -((self.schedule.now_ns - self.schedule.next_ns) // self.step_ns)

    def advance(self, limit: int) -> int:
        """Takes at most `limit` steps, and none past the next task. Returns how many."""
        schedule, clock = self.schedule, self.clock
        steps = -((schedule.now_ns - schedule.next_ns) // self.step_ns)
        stage = schedule.next_stage
        hooked = self.before_step or self.after_step
        if hooked:
            steps, stage = 1, 0
            if not self._run_hooks(self.before_step):
                return 0
        elif limit < steps:
            steps, stage = limit, 0
        done = self.world.stepper.advance(steps, _BATCH_SECONDS, stage)
        failed = done < 0
        if failed:
            done = -done - 1
        elapsed = done * self.step_ns
        clock.time_ns += elapsed
        clock.steps += done
        schedule.now_ns += elapsed
        self.episode.steps += done
        self.revision += 1
        if failed:
            self._diverge()
        elif (
            not hooked or self._run_hooks(self.after_step)
        ) and schedule.now_ns >= schedule.next_ns:
            schedule.run_due(self.refresh)
        return done

    def _run_hooks(self, hooks: list[Callable[[], None]]) -> bool:
        if not hooks:
            return True
        # Sensors too, or what a hook reads of them would depend on who else has observed.
        if not self.refresh(self.sensors.stage_of_all):
            return False
        for hook in tuple(hooks):
            hook()
        self.foreign_access = True
        self.world.stepper.invalidate()
        return True

    def refresh(self, stage: int) -> bool:
        """Makes mjData describe the present state up to `stage`. False if that is not finite."""
        if self.world.stepper.refresh(stage):
            return True
        self._diverge()
        return False

    def require(self, stage: Stage) -> None:
        """Poses and velocities of the last finite state can still be read after a divergence."""
        if (not self.refresh(stage) or stage > Stage.MOTION) and self.diverged:
            raise self.diverged.with_traceback(None)

    def _diverge(self) -> None:
        if self.diverged is None:
            self.fault = self.diverged = self.world.divergence(self.clock.time_ns)

    def start_episode(self, episode: Episode, now_ns: int = 0) -> None:
        self.episode = episode
        self.fault = None if self.fault is self.diverged else self.fault
        self.diverged = None
        self.schedule.jump_to(now_ns)

    def state_changed(self, rewind: bool = False) -> None:
        """Gives a state that no step led to a stamp of its own, and publishes it."""
        self.clock.time_ns = 0 if rewind else self.clock.time_ns + 1
        self.revision += 1
        self.world.stepper.invalidate()
        self.publish()

    def publish(self) -> None:
        if self.diverged is None and self.refresh(_MOTION):
            for task in self.schedule.active:
                if task.observer and self.refresh(task.stage):
                    task.callback()
