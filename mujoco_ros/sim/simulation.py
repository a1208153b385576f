"""A loaded model in time: the one step path, and the stamps of states that no step led to."""

from collections.abc import Callable
from dataclasses import dataclass

from mujoco_ros import limits
from mujoco_ros.errors import DivergenceError, StateError
from mujoco_ros.futures import Event
from mujoco_ros.sim.backlog import Backlog
from mujoco_ros.sim.delays import DelayLine
from mujoco_ros.sim.episode import Episode
from mujoco_ros.sim.holds import Holds
from mujoco_ros.sim.links import Links, Moment
from mujoco_ros.sim.routines import Routines
from mujoco_ros.sim.schedule import Schedule, Stage, Task
from mujoco_ros.sim.sensors import NoiseModel, Sensors
from mujoco_ros.sim.wrenches import Wrenches
from mujoco_ros.world.world import World

# A command cuts a native batch short, so this bounds only how stale the time seen by others is.
_BATCH_SECONDS = 0.01
_MOTION = int(Stage.MOTION)
_END_NS = limits.TIME_SECONDS * 10**9


@dataclass(slots=True)
class Clock:
    """ROS time, and the steps taken. It outlasts resets and models."""

    time_ns: int = 0
    steps: int = 0

    def advance(self, steps: int, nanoseconds: int) -> None:
        self.steps += steps
        self.time_ns += nanoseconds

    def rewind(self) -> None:
        self.time_ns = 0


class Simulation:
    """A world with its episode, its schedule and its sensors. Physics thread only, once active."""

    def __init__(self, world: World, clock: Clock, seed: int) -> None:
        self.clock = clock
        self.schedule = Schedule()
        self.routines = Routines(self.schedule)
        self.episode = Episode(seed)
        self.backlog = Backlog()
        self.holds = Holds()
        self.wrenches = Wrenches(self.schedule, world)
        self.delays = DelayLine(self.schedule, world)
        self.links = Links(self, self._diverge)
        self.world = world
        self.sensors = Sensors(world, {})
        self.step_ns = 1
        self.before_step: list[Callable[[], None]] = []
        self.after_step: list[Callable[[], None]] = []
        self.revision = 0  # Differs between any two states.
        self.loans = 0  # How often others' code has had the model; it may have edited assets.
        self.diverged: DivergenceError | None = None
        self.fault: Exception | None = None  # Makes the physics loop pause.
        self.changed = Event()  # The model, the episode or the stamp has, other than by a step.
        self.take_up_model()

    def move_to(self, world: World, noise: dict[str, NoiseModel]) -> None:
        """Carries on in another assembly of the same scene."""
        self.world = world
        self.wrenches.move_to(world)
        self.delays.move_to(world)
        self.take_up_model(noise)

    def take_up_model(self, noise: dict[str, NoiseModel] | None = None) -> None:
        """After new options or edited properties. `noise` replaces the sensors' overrides."""
        self.step_ns = max(1, round(self.world.model.opt.timestep * 1e9))
        self.sensors = Sensors(self.world, self.sensors.overrides if noise is None else noise)
        self.world.drive.hold(self.world.drive.held)
        self.schedule.take_back_all()

    def moment(self) -> Moment:
        return Moment(self.schedule.now_ns, self.clock.time_ns, self.episode.steps, self.step_ns)

    def steps_to_due(self) -> int:
        return -((self.schedule.now_ns - self.schedule.next_of_all_ns()) // self.step_ns)

    def steps_left(self) -> int:
        """Until a stamp could no longer hold the time."""
        return max(0, (_END_NS - self.clock.time_ns) // self.step_ns)

    def advance(self, limit: int, seconds: float = _BATCH_SECONDS) -> int:
        """Takes at most `limit` steps, for about that much wall time at most, and none past the
        next task that needs Python. Returns how many."""
        schedule, clock = self.schedule, self.clock
        steps = -((schedule.now_ns - schedule.next_ns) // self.step_ns)
        stage = schedule.next_stage
        hooked = self.before_step or self.after_step
        links = self.links if self.links.open else None
        if hooked:
            steps, stage = 1, 0
            if links and not links.tick():  # Or the hooks would run again for the same step.
                return 0
            if not self._run_hooks(self.before_step):
                return 0
        elif limit < steps:
            steps, stage = limit, 0
        if clock.time_ns + steps * self.step_ns > _END_NS:
            steps, stage = self._last_steps(), 0
        if links:
            links.prepare()
        native, routines = self.world.stepper, self.routines if schedule.delegated else None
        if routines:
            routines.prepare(native, self.moment(), 0 if hooked else schedule.next_ns)
            done, diverged = native.advance(steps, seconds, stage, routines.native)
        else:
            done, diverged = native.advance(steps, seconds, stage)
        elapsed = done * self.step_ns
        clock.advance(done, elapsed)
        schedule.advance(elapsed)
        self.episode.advance(done)
        self.revision += 1
        is_due = routines.attend(self.step_ns) if routines else False
        if links:
            links.attend()
        if diverged:
            self._diverge()
        elif (not hooked or self._run_hooks(self.after_step)) and (
            is_due or schedule.now_ns >= schedule.next_ns
        ):
            schedule.run_due(self.refresh, self._run_routine)
        return done

    def _run_routine(self, task: Task) -> bool:
        return self.routines.run(self.world.stepper, self.moment(), task)

    def _last_steps(self) -> int:
        if not self.steps_left():
            raise StateError(
                f"the time has reached {limits.TIME_SECONDS} s, which is all that a stamp can"
                " hold; reset with rewind_clock"
            )
        return self.steps_left()

    def _run_hooks(self, hooks: list[Callable[[], None]]) -> bool:
        if not hooks:
            return True
        # Sensors too, or what a hook reads of them would depend on who else has observed.
        if not self.refresh(self.sensors.stage_of_all):
            return False
        for hook in tuple(hooks):
            hook()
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

    def report_fault(self, fault: Exception) -> None:
        self.fault = fault

    def take_fault(self) -> Exception:
        fault, self.fault = self.fault, None
        assert fault is not None
        return fault

    def start_episode(self, episode: Episode, now_ns: int = 0) -> None:
        self.episode = episode
        self.fault = None if self.fault is self.diverged else self.fault
        self.diverged = None
        self.schedule.take_back_all()
        self.schedule.jump_to(now_ns)
        self.delays.track([])
        self.changed.emit()

    def note_loan(self) -> None:
        """Others' code has had the model and the data, and may have written to them."""
        self.loans += 1
        self.world.stepper.invalidate()

    def outdate(self) -> None:
        """Nothing that was computed or drawn so far describes the present state."""
        self.revision += 1
        self.world.stepper.invalidate()

    def new_stamp(self, rewind: bool = False) -> None:
        """For a state that no step led to."""
        if rewind:
            self.clock.rewind()
        else:
            self.clock.advance(0, 1)
        self.outdate()
        self.changed.emit()

    def publish(self) -> None:
        if self.links.open and self.diverged is None:
            self.links.show()
        if self.diverged is None and self.refresh(_MOTION):
            for task in self.schedule.active:
                if task.observer and task.active and self.refresh(task.stage):
                    task.callback()

    def close(self) -> None:
        """Drops all that points back here, so that the world is freed at once."""
        self.schedule.clear()
        self.routines.close()
        self.links.close()
        self.fault = self.diverged = None
