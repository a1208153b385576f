"""Which arrays of a world a recording holds, and when each is looked at."""

import enum
from typing import Any

import mujoco
from numpy.typing import NDArray

from mujoco_ros.native import stepper
from mujoco_ros.sim.saved.saved_state import STATE_FIELDS

Fields = dict[str, NDArray[Any]]


class Level(enum.IntEnum):
    """The native Tape::Level."""

    COMMAND = 0
    STATE = 1
    MODEL = 2
    ASSET = 3
    DERIVED = 4


MOMENT = "moment"
_COMMANDS = {MOMENT, "data.ctrl", "data.qfrc_applied", "data.xfrc_applied"}
_STATE = {f"data.{name}" for name in (*STATE_FIELDS, "time", "tree_asleep")}
_ASSETS = tuple(f"model.{start}" for start in ("mesh_", "tex_data", "bvh_", "oct_", "skin_"))
# The sizes that mj_setConst writes. The others never change.
_LIVE_SIZES = {"size.ngravcomp", "size.npolygonmax", "size.nmeshdegmax"}


def level_of(name: str) -> Level | None:
    """None for a field that is never written to."""
    if name in _COMMANDS:
        return Level.COMMAND
    if name.startswith("data."):
        return Level.STATE if name in _STATE else Level.DERIVED
    if name.startswith("size.") and name not in _LIVE_SIZES:
        return None
    return Level.ASSET if name.startswith(_ASSETS) else Level.MODEL


def fields_of(model: mujoco.MjModel, data: mujoco.MjData) -> Fields:
    """Views by name. The data's pointers and working indices are left out."""
    of_data = {
        name: array
        for name, array in stepper.data_fields(model, data).items()
        if name in _STATE or array.dtype.kind == "f" or "_awake" in name
    }
    return stepper.model_fields(model) | of_data
