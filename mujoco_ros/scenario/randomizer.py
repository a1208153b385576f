"""Draws the start of an episode from its seed."""

from collections.abc import Sequence

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.config.randomize import Term
from mujoco_ros.errors import RequestError
from mujoco_ros.scenario.spacing import Clash, Spacing
from mujoco_ros.scenario.variations import (
    POSE,
    Variation,
    find_variations,
    place_body,
    write_properties,
)
from mujoco_ros.sim.episode import Episode
from mujoco_ros.world.derived import without_sleep
from mujoco_ros.world.initial_state import InitialState, preview_positions, set_positions
from mujoco_ros.world.world import Floats, World

Drawn = dict[str, float]


def _draw(variation: Variation, episode: Episode, attempt: int) -> Drawn:
    """Each value has a stream of its own, so an entry more or less changes no other's values.
    Only those that place a body differ between attempts."""
    drawn = {}
    for key, (low, high) in variation.ranges.items():
        turn = attempt if key in POSE or key == "position" else 0
        share = episode.uniform(f"randomize/{variation.kind}/{variation.name}/{key}/{turn}")
        drawn[key] = min(low + share * (high - low), high)
    return drawn


def _can_differ(variation: Variation) -> bool:
    ranges = variation.ranges
    return any(ranges[key].low < ranges[key].high for key in ranges.keys() & {*POSE, "position"})


class Randomizer:
    """The `randomize` section in one world."""

    def __init__(self, world: World, terms: Sequence[Term]) -> None:
        self._world = world
        variations = find_variations(world, terms)
        movers = [one for one in variations if one.moves_a_body]
        self._movers = sorted(movers, key=_can_differ)  # Of two that clash, the later gives way.
        self._others = [one for one in variations if not one.moves_a_body]
        self._spacing = Spacing(world.model, self._movers)
        self._trial = mujoco.MjData(world.model) if movers else None

    def reset(self, initial: InitialState, keyframe: int, episode: Episode) -> None:
        """As `initial.reset`, with the episode's draws. It is for a change of the world, which
        undoes all that it did if it finds no room."""
        world = self._world
        with without_sleep(world.model):  # With it, MuJoCo would not see a fixed body move.
            placement = self._find_room(initial, keyframe, episode)
        draws = [*placement, *(_draw(one, episode, 0) for one in self._others)]
        for variation, values in zip((*self._movers, *self._others), draws, strict=True):
            write_properties(world, variation, values)
            for key, value in values.items():
                episode.score.drawn[f"{variation.kind}.{variation.name}.{key}"] = value
        initial.reset(world, keyframe)
        set_positions(world, self._place(world.data, placement))

    def _place(self, data: mujoco.MjData, placement: list[Drawn]) -> dict[int, Floats]:
        """Moves the bodies, and returns the positions that are left to set, by joint."""
        positions = {}
        for variation, values in zip(self._movers, placement, strict=True):
            if variation.kind == "body":
                place_body(self._world, data, variation.index, values)
            else:
                positions[variation.index] = np.array([values["position"]])
        return positions

    def _find_room(self, initial: InitialState, keyframe: int, episode: Episode) -> list[Drawn]:
        world, trial = self._world, self._trial
        if trial is None:
            return []
        fixed = [one.index for one in self._movers if one.kind == "body"]
        fixed = [body for body in fixed if not world.model.body_jntnum[body]]
        fixed = [body for body in fixed if world.model.body_mocapid[body] < 0]
        for field in ("body_pos", "body_quat"):
            world.arrays[field][fixed] = world.pristine[field][fixed]
        initial.preview(world, trial, keyframe)
        self._spacing.learn(trial)
        placement = [_draw(one, episode, 0) for one in self._movers]
        for attempt in range(1, limits.PLACEMENT_ATTEMPTS + 1):
            initial.preview(world, trial, keyframe)
            preview_positions(world, trial, self._place(trial, placement))
            if not (clashes := self._spacing.clashes(trial)):
                return placement
            again = {clash.mover for clash in clashes}
            # The others may be what leaves no room, or what carries the one that clashes.
            for mover in again if attempt % 10 else range(len(placement)):
                placement[mover] = _draw(self._movers[mover], episode, attempt)
        raise self._no_room(clashes[0])

    def _no_room(self, clash: Clash) -> RequestError:
        one, other = (self._world.names.label("body", body) for body in clash[1:])
        return RequestError(
            f"{self._movers[clash.mover].place}: after {limits.PLACEMENT_ATTEMPTS} draws, '{one}'"
            f" still starts within '{other}'; widen the ranges, or move one of the two"
        )
