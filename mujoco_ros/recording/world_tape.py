"""The native tape of one world, set up to watch all that a step depends on."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import mujoco
import numpy as np

from mujoco_ros import limits
from mujoco_ros.native import stepper
from mujoco_ros.recording.assets import Assets, assets_of
from mujoco_ros.recording.fields import MOMENT, Fields, Level, fields_of, level_of
from mujoco_ros.recording.format import DRIVE_TABLES, Field, Moment
from mujoco_ros.world.world import World

# Comparing all meshes and textures takes milliseconds. It may have this share of the time, and
# save up this many seconds.
_ASSET_SHARE = 0.01
_ASSET_SAVINGS = 0.1
_SMALLEST_ASSET_BYTES = 4096
_EMPTY_LEAF = {"model.bvh_aabb": 0, "model.bvh_child": -1, "model.bvh_nodeid": 0}
_EMPTY_LEAF |= {"model.bvh_depth": 0}


class Snapshot(NamedTuple):
    """A world as its tape began, and that tape. The `contents` include those of the `assets`."""

    fields: list[Field]
    contents: list[bytes]
    assets: Assets
    tape: stepper.Tape
    settings: dict[str, Any]
    cameras: dict[str, dict[str, Any]]


def _colliding_vertices(model: mujoco.MjModel) -> Iterator[slice]:
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    collides[model.pair_geom1] = collides[model.pair_geom2] = True
    collides &= model.geom_type == int(mujoco.mjtGeom.mjGEOM_MESH)
    for mesh in np.unique(model.geom_dataid[collides]):
        yield slice(model.mesh_vertadr[mesh], model.mesh_vertadr[mesh] + model.mesh_vertnum[mesh])


def _reads_mesh_trees(model: mujoco.MjModel) -> bool:
    """Whether a step may cast rays at meshes, or collide them with more than their hulls."""
    casts_rays = (model.sensor_type == int(mujoco.mjtSensor.mjSENS_RANGEFINDER)).any()
    return bool(casts_rays or model.nplugin or model.noct or model.nflex)


def _cut_mesh_trees(model: mujoco.MjModel, fields: Fields) -> Fields:
    """The fields with the bodies' trees of bounds alone, if no step needs those of the meshes.
    They follow the bodies', and would be most of a robot's recording."""
    starts = model.mesh_bvhadr[model.mesh_bvhadr >= 0]
    if _reads_mesh_trees(model) or not starts.size:
        return fields
    return fields | {name: fields[name][: starts.min()] for name in _EMPTY_LEAF}


def _with_empty_mesh_trees(fields: Fields) -> Fields:
    """If their trees were cut off, the meshes share one empty leaf."""
    if "model.bvh_depth" not in fields:
        return fields
    nodes = len(fields["model.bvh_depth"])
    if nodes == fields["size.nbvh"].item():
        return fields
    changed = {
        name: np.pad(fields[name], ((0, 1), (0, 0)), constant_values=value)
        for name, value in _EMPTY_LEAF.items()
    }
    for name in ("size.nbvh", "size.nbvhstatic"):
        changed[name] = np.full_like(fields[name], nodes + 1)
    changed["model.mesh_bvhadr"] = fields["model.mesh_bvhadr"].clip(max=nodes)
    changed["model.mesh_bvhnum"] = fields["model.mesh_bvhnum"].clip(max=1)
    return fields | changed


class WorldTape:
    """Records one world from now on. Physics thread.

    With `has_user_hooks`, code that runs between any two steps may reshape terrain and meshes.
    `earlier` are the assets of the tape before.
    """

    def __init__(self, world: World, moment: Moment, has_user_hooks: bool, earlier: Assets) -> None:
        self.world = world
        self._moment = np.array([moment], np.int64)
        fields = {MOMENT: self._moment} | fields_of(world.model, world.data)
        fields = {name: array for name, array in fields.items() if array.size}
        self._fields = _cut_mesh_trees(world.model, fields)
        large = {
            name: array
            for name, array in self._fields.items()
            if array.nbytes >= _SMALLEST_ASSET_BYTES and level_of(name) is Level.ASSET
        }
        self.assets = assets_of(large, earlier)
        self._unwatched = dict(self.assets)
        self._numbers = {
            name: number for number, name in enumerate(self._fields, len(DRIVE_TABLES))
        }
        self._tape = stepper.Tape(
            world.model._address, world.data._address, limits.RECORDING_BACKLOG_BYTES
        )
        self._assets_are_due = False
        self._assets_paid_until = 0.0
        self._watch_all(has_user_hooks)
        world.stepper.set_tape(self._tape)
        self._tape.note_writes(world.stepper)

    def _watch_all(self, has_user_hooks: bool) -> None:
        model = self.world.model
        of_shapes = Level.STATE if has_user_hooks else Level.MODEL
        for name in self._fields:
            level = of_shapes if name == "model.hfield_data" else level_of(name)
            if level is not None and name not in self.assets:
                self._watch(name, slice(0, None), level)
        for vertices in _colliding_vertices(model):
            self._watch("model.mesh_vert", vertices, of_shapes)
        if body_nodes := int((model.body_bvhadr + model.body_bvhnum).max(initial=0)):
            self._watch("model.bvh_aabb", slice(0, body_nodes), Level.MODEL)

    def _watch(self, name: str, rows: slice, level: Level) -> None:
        array = self._fields[name]
        self._tape.watch(self._numbers[name], int(rows.start) * array[0].nbytes, array[rows], level)

    def snapshot(self, settings: dict[str, Any], cameras: dict[str, dict[str, Any]]) -> Snapshot:
        """To be taken before anything else happens to the world."""
        arrays = _with_empty_mesh_trees(self._fields)
        fields = [
            Field(name, array.dtype.str, *array.shape, False)  # type: ignore[arg-type, call-arg]
            for name, array in arrays.items()
        ]
        assets = {
            name: one for name, one in self.assets.items() if arrays[name] is self._fields[name]
        }
        contents = [
            assets[name].content if name in assets else array.tobytes()
            for name, array in arrays.items()
        ]
        return Snapshot(fields, contents, assets, self._tape, settings, cameras)

    def follow(self, moment: Moment) -> None:
        """After a change of the clocks or the model."""
        self._moment[0] = moment
        self._tape.expect(Level.MODEL)

    def expect_any_edit(self) -> None:
        """After a user's code has had the world."""
        self._tape.expect(Level.MODEL)
        self._assets_are_due = True

    def catch_up(self, steps_follow: bool) -> None:
        """Outside any change of the world. A step would note most writes by itself."""
        if self._assets_are_due and (start := time.monotonic()) >= self._assets_paid_until:
            self._compare_assets()
            earliest = max(self._assets_paid_until, start - _ASSET_SAVINGS / _ASSET_SHARE)
            self._assets_paid_until = earliest + (time.monotonic() - start) / _ASSET_SHARE
        elif not steps_follow:
            self._tape.note_writes(self.world.stepper)

    def _compare_assets(self) -> None:
        self._assets_are_due = False
        self._watch_edited_assets()
        self._tape.expect(Level.ASSET)
        self._tape.note_writes(self.world.stepper)

    def _watch_edited_assets(self) -> None:
        """The tape copies what it watches, so it gets an asset only once that has been edited. For
        that moment, the array holds again what the recording has."""
        for name, asset in list(self._unwatched.items()):
            if not asset.equals(live := self._fields[name]):
                edited = live.copy()
                live[:] = np.frombuffer(asset.content, live.dtype).reshape(live.shape)
                self._watch(name, slice(0, None), Level.ASSET)
                live[:] = edited
                del self._unwatched[name]

    def close(self) -> None:
        self._tape.note_writes(self.world.stepper)
        self.world.stepper.set_tape(None)
