"""Carries state, edits and options from one world to another that has some of the same elements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mujoco_ros.model.assembly import Ids
from mujoco_ros.model.placement import share_options
from mujoco_ros.world import derived
from mujoco_ros.world.model_arrays import edited_arrays
from mujoco_ros.world.world import World

Rows = tuple[NDArray[np.intp], NDArray[np.intp]]  # Matching indices in the old and the new world.

# Index spaces that elements have a share of: the kind, its addresses, and the size of the space.
_SPACES = {
    "qpos": ("joints", "jnt_qposadr", "nq"),
    "dofs": ("joints", "jnt_dofadr", "nv"),
    "mocap": ("bodies", "body_mocapid", "nmocap"),
    "ctrl": ("actuators", "actuator_ctrladr", "nu"),
    "outputs": ("actuators", "actuator_outadr", "nout"),
    "act": ("actuators", "actuator_actadr", "na"),
    "heights": ("hfields", "hfield_adr", "nhfielddata"),
    "texels": ("textures", "tex_adr", "ntexdata"),
}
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
# By the start of a model array's name; the first match counts.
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
    "sensor_": "sensors",
    "pair_": "pairs",
    "mat_": "materials",
    "hfield_data": "heights",
    "hfield_": "hfields",
}
_JOINED = {1: "bodies", 3: "joints", 6: "sites", 18: "tendons"}  # By mjtObj.


def _shares(addresses: NDArray[Any], all_starts: NDArray[Any], size: int) -> list[range]:
    """Each element's range, which ends where the next one's starts."""
    bounds = np.unique(np.append(all_starts, size))
    ends = bounds[np.minimum(np.searchsorted(bounds, addresses, side="right"), len(bounds) - 1)]
    return [
        range(start, end) if start >= 0 else range(0)
        for start, end in zip(addresses, ends, strict=True)
    ]


class Transfer:
    def __init__(self, old: World, old_ids: Ids, new: World, new_ids: Ids) -> None:
        self._old, self._new = old, new
        self._matches = {
            kind: {index: new_ids[kind][key] for key, index in ids.items() if key in new_ids[kind]}
            for kind, ids in old_ids.items()
        }

    def _ranges(
        self, kind: str, field: str, size: str, beside: str = ""
    ) -> Iterator[tuple[slice, slice]]:
        old, new = (
            _shares(
                getattr(at, field),
                np.append(getattr(at, field), getattr(at, beside or field)),
                getattr(at, size),
            )
            for at in (self._old.model, self._new.model)
        )
        for before, after in self._matches[kind].items():
            if len(old[before]) == len(new[after]):
                yield (
                    slice(old[before].start, old[before].stop),
                    slice(new[after].start, new[after].stop),
                )

    def _rows(self, space: str) -> Rows:
        if space in self._matches:
            pairs = list(self._matches[space].items())
        else:
            ranges = self._ranges(*_SPACES[space])
            pairs = [
                (at, to.start + at - fro.start)
                for fro, to in ranges
                for at in range(fro.start, fro.stop)
            ]
        before, after = np.array(pairs, np.intp).reshape(-1, 2).T
        return before, after

    def _edits(self) -> None:
        old, new = self._old, self._new
        edits = edited_arrays(old.arrays, old.pristine)
        aabb, ipos = new.model.geom_aabb.copy(), new.model.body_ipos.copy()
        for name, values in edits.items():
            space = next(
                (space for start, space in _PROPERTIES.items() if name.startswith(start)), None
            )
            if space is None or name not in new.arrays:
                continue
            before, after = self._rows(space)
            changed = (values != old.pristine[name]).reshape(len(values), -1).any(axis=1)[before]
            new.arrays[name][after[changed]] = values[before[changed]]
            if name in ("eq_obj1id", "eq_obj2id"):
                self._rejoin(name, before[changed], after[changed])
        for before_range, after_range in self._ranges(*_SPACES["texels"]):
            new.model.tex_data[after_range] = old.model.tex_data[before_range]
        if edits:
            derived.update_constants(new.model)
            derived.refit_changed(new.model, aabb, ipos)

    def _rejoin(self, field: str, before: NDArray[np.intp], after: NDArray[np.intp]) -> None:
        """A constraint that was given other elements keeps them, as far as they still exist."""
        model = self._new.model
        for old, new in zip(before, after, strict=True):
            kind = _JOINED.get(model.eq_objtype[new]) or (
                "joints" if model.eq_type[new] == 2 else "tendons"
            )
            target = self._matches[kind].get(self._old.arrays[field][old])
            self._new.arrays[field][new] = (
                self._new.pristine[field][new] if target is None else target
            )
            if target is None:
                self._new.data.eq_active[new] = False

    def _state(self) -> None:
        old, new = self._old.data, self._new.data
        new.time = old.time
        for name, space in _STATE.items():
            before, after = self._rows(space)
            getattr(new, name)[after] = getattr(old, name)[before]
        history = ("actuator_historyadr", "sensor_historyadr")
        for kind, fields in (("actuators", history), ("sensors", history[::-1])):
            for before_range, after_range in self._ranges(kind, fields[0], "nhistory", fields[1]):
                new.history[after_range] = old.history[before_range]
        for name in _APPENDED:
            if hasattr(old, name) and len(source := getattr(old, name)) <= len(getattr(new, name)):
                getattr(new, name)[: len(source)] = source

    def keyframes(self) -> None:
        """MuJoCo 3.14 empties them when a body is deleted, and leaves out a spawned body's pose.
        Call this first, while the new data holds the defaults."""
        old, new = self._old.model, self._new.model
        for name, field in _KEYFRAME.items():
            before, after = self._rows(_STATE[field])
            for key in range(old.nkey):
                values = getattr(self._new.data, field).copy()
                shape = getattr(self._old.data, field).shape
                values[after] = getattr(old, name)[key].reshape(shape)[before]
                getattr(new, name)[new.key(old.key(key).name or key).id] = values.ravel()

    def run(self) -> None:
        old, new = self._old, self._new
        share_options(old.model.opt, new.model.opt)
        self._state()
        self._edits()
        new.drive.gains = dict(old.drive.gains)
        new.drive.hold(old.drive.held)
