"""The one context within which the world is changed, and all that follows from a change."""

import contextlib
import enum
import logging
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from mujoco_ros.errors import ConfigError, RequestError
from mujoco_ros.futures import Event
from mujoco_ros.sim.edits import geoms
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.throttle import ThrottledWarnings
from mujoco_ros.world import derived
from mujoco_ros.world.runtime_options import timestep_problem
from mujoco_ros.world.world import MOCAP, STATE


class Maker(enum.Enum):
    """Who makes a change. It decides what becomes of one that goes wrong."""

    OPERATION = "operation"  # If it raises, or cannot be taken up, all of it is undone.
    LOAN = "loan"  # If it raises, its edits stay. If they cannot be taken up, they are refused.
    PLUGIN = "plugin"  # Likewise, but nobody is there to refuse: a warning says what was undone.
    STEPPING_PLUGIN = "stepping plugin"  # Between steps, where a mocap pose is just a command.


class Change:
    """One change of the world. Its maker may say what cannot be seen from the arrays."""

    def __init__(self, sim: Simulation, maker: Maker) -> None:
        self._sim = sim
        self.maker = maker
        self.is_stamped = False
        self.patches_options = False
        self.wants_stamp = False
        self.notices: list[str] = []  # Why it may not do what its maker expects.
        self.difference: dict[str, NDArray[Any]] = {}  # Of a loan: what it wrote, by field.

    def restamp(self, rewind: bool = False) -> None:
        """Gives the state its new stamp now, and whether or not it differs from the old one."""
        if rewind or not self.is_stamped:
            self._sim.new_stamp(rewind)
        self.is_stamped = True

    def count_as_patch(self) -> None:
        """The options' epoch grows, even if they have the values that they had."""
        self.patches_options = True

    def stamp_anyway(self) -> None:
        """If the change is taken up, it gets a new stamp even if nothing differs."""
        self.wants_stamp = True

    def note(self, notice: str) -> None:
        self.notices.append(notice)

    def record_difference(self) -> None:
        world = self._sim.world
        for prefix, tracker in (("model", world.model_edits), ("data", world.data_edits)):
            for name in tracker.edited():
                self.difference[f"{prefix}.{name}"] = tracker.live[name].copy()


class Editor:
    """Finds out what a change did to one simulation's world, and does all that follows from it:
    constants, bounds, sleeping bodies, a new stamp, fresh images, and telling the listeners.

    Until it is `live`, it leaves the clock alone, which belongs to the model that is running.
    """

    def __init__(self, sim: Simulation, log: logging.Logger) -> None:
        self._sim = sim
        self._log = log
        self._warnings = ThrottledWarnings(log)
        self._open: Change | None = None
        self._live = False
        self._has_unchecked_bulk = False
        self._overridden: set[str] = set()  # The geoms whose friction has been warned of.
        self.edit_count = 0  # Of the model's properties. Viewers go by it.
        self.model_edited = Event()
        self.options_edited = Event()

    @property
    def is_changing(self) -> bool:
        return self._open is not None

    def go_live(self) -> None:
        self._live = True

    def close(self) -> None:
        self.model_edited = self.options_edited = Event()

    @contextlib.contextmanager
    def changing(self, maker: Maker = Maker.OPERATION) -> Iterator[Change]:
        """Changes within another are part of it, so several edits cost one update."""
        outer = self._open
        change = outer or self._begin(maker)
        refused = False
        try:
            yield change
        except BaseException:
            refused = maker is Maker.OPERATION and not change.is_stamped
            raise
        finally:
            if maker is not Maker.OPERATION:
                self._sim.note_loan()
            if outer is None:
                self._end(change, refused)

    def take_up_step_hook(self) -> None:
        """The cheap path, after plugin code that runs between steps. The next step gives the stamp,
        and plugins are not told, since they would set themselves up again at every step."""
        sim = self._sim
        sim.note_loan()
        self._has_unchecked_bulk = True
        if edited := sim.world.model_edits.edited(quickly=True):
            self._take_up(Change(sim, Maker.STEPPING_PLUGIN), edited)

    def take_up_as_given(self) -> None:
        """Within a change: takes up now a model whose arrays came with their derived values, which
        stay to the last bit."""
        world = self._sim.world
        if edited := world.model_edits.edited():
            derived.update_around(world, edited)
            self._accept(edited)
            self._tell(edited)

    def _begin(self, maker: Maker) -> Change:
        world = self._sim.world
        if self._has_unchecked_bulk:
            self._has_unchecked_bulk = False
            self._take_up(Change(self._sim, Maker.STEPPING_PLUGIN), world.model_edits.edited())
        world.data_edits.accept()
        self._open = Change(self._sim, maker)
        return self._open

    def _end(self, change: Change, refused: bool) -> None:
        try:
            if refused:
                self._undo()
                return
            self._follow(change)
        finally:
            self._open = None
        if change.is_stamped:
            self._sim.publish()

    def _undo(self) -> None:
        world = self._sim.world
        world.model_edits.undo()
        world.data_edits.undo()
        world.stepper.invalidate()

    def _follow(self, change: Change) -> None:
        sim, world = self._sim, self._sim.world
        if change.maker is Maker.LOAN:
            change.record_difference()
        edited = self._take_up(change, world.model_edits.edited())
        if change.patches_options and "opt" not in edited:
            self.options_edited.emit()
        if world.data_edits.edited() & MOCAP:
            derived.wake(world)
        stamped_fields = STATE if change.maker is Maker.STEPPING_PLUGIN else STATE | MOCAP
        differs = edited - {"opt"} or world.data_edits.edited() & stamped_fields
        if self._live and (differs or change.wants_stamp):
            change.restamp()
        self._tell(edited)
        if change.is_stamped:
            sim.outdate()

    def _tell(self, edited: set[str]) -> None:
        if edited - {"opt"}:
            self.model_edited.emit()
            by_listeners = self._sim.world.model_edits.edited()
            self._take_up(Change(self._sim, Maker.PLUGIN), by_listeners)

    def _take_up(self, change: Change, edited: set[str]) -> set[str]:
        """Updates what follows from these model arrays. Returns those that stay edited."""
        if not edited:
            return edited
        world = self._sim.world
        try:
            self._derive(change, edited)
        except (ConfigError, RequestError) as error:
            if change.maker in (Maker.OPERATION, Maker.LOAN):
                change.difference.clear()
                self._undo()
                raise
            world.model_edits.undo()
            self._warnings.warn(f"a plugin's edit of the model was undone: {error}")
            return set()
        if "geom_friction" in edited:
            self._check_friction(change)
        self._accept(edited)
        return edited

    def _accept(self, edited: set[str]) -> None:
        sim, world = self._sim, self._sim.world
        world.model_edits.accept()
        if derived.changes_motion(edited):
            derived.wake(world)
            sim.take_up_model()
        sim.outdate()
        sim.changed.emit()
        if edited != {"opt"}:
            self.edit_count += 1
        if "opt" in edited:
            self.options_edited.emit()

    def _derive(self, change: Change, edited: set[str]) -> None:
        world = self._sim.world
        if "opt" in edited and (problem := timestep_problem(world)):
            raise ConfigError(problem)
        try:
            derived.update(world, edited)
        except derived.SimpleBodyError as error:
            change.note(f"part of the edit was undone: {error}")
            self._warnings.warn(change.notices[-1])
            derived.undo_for_simple_bodies(world, error.bodies)
            derived.update(world, edited)

    def _check_friction(self, change: Change) -> None:
        """A plugin may lower it at every reset, so the log has it once for each geom."""
        world = self._sim.world
        sliding_before = world.model_edits.before["geom_friction"][:, 0]
        for geom in (world.model.geom_friction[:, 0] < sliding_before).nonzero()[0]:
            if notice := geoms.overridden_friction(world, geom):
                change.note(notice)
                if (name := world.names.label("geom", geom)) not in self._overridden:
                    self._overridden.add(name)
                    self._log.warning("%s", notice)
                return
