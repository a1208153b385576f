"""Carries state, edits and options from one world to another that has some of the same elements."""

from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model.assembly import Ids
from mujoco_ros.model.placement import share_options
from mujoco_ros.world import derived, references
from mujoco_ros.world.model_arrays import edited_arrays
from mujoco_ros.world.world import World

Indices = NDArray[np.intp]
Rows = tuple[Indices, Indices]  # Matching indices in the old and the new world.


class _Space(NamedTuple):
    """An array of which each element of one kind has a range."""

    kind: str
    addresses: str  # The model's field that says where each range starts.
    size: str
    shared_with: str = ""  # The addresses of other elements that have ranges in it too.


_SPACES = {
    "qpos": _Space("joints", "jnt_qposadr", "nq"),
    "dofs": _Space("joints", "jnt_dofadr", "nv"),
    "mocap": _Space("bodies", "body_mocapid", "nmocap"),
    "ctrl": _Space("actuators", "actuator_ctrladr", "nu"),
    "outputs": _Space("actuators", "actuator_outadr", "nout"),
    "act": _Space("actuators", "actuator_actadr", "na"),
    "wraps": _Space("tendons", "tendon_adr", "nwrap"),
    "numbers": _Space("numerics", "numeric_adr", "nnumericdata"),
    "heights": _Space("hfields", "hfield_adr", "nhfielddata"),
}
_ASSET_DATA = {
    "tex_data": _Space("textures", "tex_adr", "ntexdata"),
    "mesh_vert": _Space("meshes", "mesh_vertadr", "nmeshvert"),
}
_HISTORIES = (
    _Space("actuators", "actuator_historyadr", "nhistory", "sensor_historyadr"),
    _Space("sensors", "sensor_historyadr", "nhistory", "actuator_historyadr"),
)
_STATE = {
    "qpos": "qpos",
    "qvel": "dofs",
    "qacc_warmstart": "dofs",
    "qfrc_applied": "dofs",
    "xfrc_applied": "bodies",
    "mocap_pos": "mocap",
    "mocap_quat": "mocap",
    "ctrl": "ctrl",
    "act": "act",
    "eq_active": "equalities",
}
# State in which that of spawned parts comes last.
_APPENDED = ("userdata", "plugin_state", "plastic", "flexvert_lambda", "flexvert_conage")
_KEYFRAME = {
    "key_qpos": "qpos",
    "key_qvel": "qvel",
    "key_mpos": "mocap_pos",
    "key_mquat": "mocap_quat",
    "key_ctrl": "ctrl",
    "key_act": "act",
}
# What the rows of a model array belong to, by the start of its name; the first match counts.
_PROPERTIES = {
    **dict.fromkeys(["actuator_ctrlrange", "actuator_ctrllimited"], "ctrl"),
    **dict.fromkeys(["actuator_gear", "actuator_acc0", "actuator_length"], "outputs"),
    "actuator_": "actuators",
    "qpos": "qpos",
    "dof_": "dofs",
    "jnt_": "joints",
    "body_": "bodies",
    "geom_": "geoms",
    "site_": "sites",
    "cam_": "cameras",
    "light_": "lights",
    "eq_": "equalities",
    "tendon_": "tendons",
    "wrap_": "wraps",
    "sensor_": "sensors",
    "pair_": "pairs",
    "mat_": "materials",
    "numeric_data": "numbers",
    "hfield_data": "heights",
    "hfield_": "hfields",
    "flex_": "flexes",
}
# These are derived anew, and mean something in one model only.
_NOT_CARRIED = ("adr", "num", "treeid", "actuatorid")


def _shares(model: mujoco.MjModel, space: _Space) -> tuple[Indices, Indices]:
    """The start and the length of each element's range, which ends where the next one starts."""
    starts = getattr(model, space.addresses).astype(np.intp)
    others = getattr(model, space.shared_with or space.addresses)
    edges = np.unique(np.concatenate([starts, others, [getattr(model, space.size)]]))
    ends = edges[np.minimum(np.searchsorted(edges, starts, side="right"), len(edges) - 1)]
    return starts, np.where(starts >= 0, ends - starts, 0)


class Transfer:
    """The elements that two worlds have in common, and the copying of what belongs to them."""

    def __init__(self, old: World, old_ids: Ids, new: World, new_ids: Ids) -> None:
        self._old = old
        self._new = new
        self._matches = {
            kind: {index: new_ids[kind][key] for key, index in ids.items() if key in new_ids[kind]}
            for kind, ids in old_ids.items()
        }
        self._known_rows: dict[str, Rows] = {}

    def keyframes(self) -> None:
        """MuJoCo 3.14 empties them when a body is deleted, and leaves out a spawned body's pose.
        Call this first, while the new data holds the defaults."""
        old, new = self._old.model, self._new.model
        for key in range(old.nkey):
            for name, field in _KEYFRAME.items():
                before, after = self._rows(_STATE[field])
                values = getattr(self._new.data, field).copy()
                shape = getattr(self._old.data, field).shape
                values[after] = getattr(old, name)[key].reshape(shape)[before]
                getattr(new, name)[new.key(old.key(key).name or key).id] = values.ravel()

    def run(self) -> None:
        old, new = self._old, self._new
        share_options(old.model.opt, new.model.opt)
        new.model_edits.live["vis"][...] = old.model_edits.live["vis"]
        new.model_edits.accept()
        self._copy_state()
        edits = edited_arrays(old.arrays, old.pristine)
        self._copy_edits(edits)
        if edited := new.model_edits.edited():
            # An edit of a deleted body has not come along, but what was derived from it may have.
            derived.update(new, edited | edits.keys())
            new.model_edits.accept()
        derived.wake(new)
        new.drive.take_over(old.drive)

    def _ranges(self, space: _Space) -> tuple[Indices, Indices, Indices]:
        """Of the ranges that both worlds have: the old starts, the new starts and the lengths."""
        before, after = self._rows(space.kind)
        old_starts, old_lengths = _shares(self._old.model, space)
        new_starts, new_lengths = _shares(self._new.model, space)
        kept = (old_lengths[before] == new_lengths[after]) & (old_lengths[before] > 0)
        return old_starts[before[kept]], new_starts[after[kept]], old_lengths[before[kept]]

    def _rows(self, space: str) -> Rows:
        if space not in self._known_rows:
            self._known_rows[space] = self._find_rows(space)
        return self._known_rows[space]

    def _find_rows(self, space: str) -> Rows:
        if (matches := self._matches.get(space)) is not None:
            return np.fromiter(matches, np.intp), np.fromiter(matches.values(), np.intp)
        old_starts, new_starts, lengths = self._ranges(_SPACES[space])
        within = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        return np.repeat(old_starts, lengths) + within, np.repeat(new_starts, lengths) + within

    def _copy_ranges(self, space: _Space, source: NDArray[Any], target: NDArray[Any]) -> None:
        for before, after, length in zip(*self._ranges(space), strict=True):
            target[after : after + length] = source[before : before + length]

    def _copy_state(self) -> None:
        old, new = self._old.data, self._new.data
        new.time = old.time
        for name, space in _STATE.items():
            before, after = self._rows(space)
            getattr(new, name)[after] = getattr(old, name)[before]
        for history in _HISTORIES:
            self._copy_ranges(history, old.history, new.history)
        for name in _APPENDED:
            if hasattr(old, name) and len(source := getattr(old, name)) <= len(getattr(new, name)):
                getattr(new, name)[: len(source)] = source

    def _space_of(self, name: str) -> str | None:
        spaces = (space for start, space in _PROPERTIES.items() if name.startswith(start))
        space = next(spaces, None)
        if space == "flexes" and len(self._old.arrays[name]) != self._old.model.nflex:
            return None  # Its rows are vertices or elements.
        return space if name in self._new.arrays and not name.endswith(_NOT_CARRIED) else None

    def _copy_edits(self, edits: dict[str, NDArray[Any]]) -> None:
        old, new = self._old, self._new
        for name, values in edits.items():
            if (space := self._space_of(name)) is None:
                continue
            before, after = self._rows(space)
            edited = (values != old.pristine[name]).reshape(len(values), -1).any(axis=1)[before]
            new.arrays[name][after[edited]] = values[before[edited]]
            if name in references.FIELDS:
                for old_row, new_row in zip(before[edited], after[edited], strict=True):
                    self._map_ids(name, old_row, new_row)
        for name, asset in _ASSET_DATA.items():
            self._copy_ranges(asset, getattr(old.model, name), getattr(new.model, name))

    def _map_ids(self, name: str, old_row: int, new_row: int) -> None:
        """A row that was pointed at other elements keeps them, as far as they still exist."""
        kind = references.kind_named_by(self._old.model, name, old_row)
        matches = {-1: -1, **self._matches.get(kind, {})}
        ids = self._old.arrays[name][old_row]
        if all(index in matches for index in np.ravel(ids)):
            self._new.arrays[name][new_row] = np.vectorize(matches.get)(ids)
            return
        self._new.arrays[name][new_row] = self._new.pristine[name][new_row]
        if name.startswith("eq_"):
            self._new.data.eq_active[new_row] = False
