"""Makes a model of the arrays that a recording holds, for whichever MuJoCo is installed."""

import functools
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mujoco_ros.native import stepper
from mujoco_ros.recording.fields import Fields
from mujoco_ros.recording.format import Field
from mujoco_ros.recording.reader import StoredWorld

# An array that an earlier MuJoCo lacked is filled as this model's last row of it is.
_DEFAULTS = """<mujoco>
  <asset><texture name="t" builtin="flat" width="1" height="1"/><material name="m"/></asset>
  <worldbody><light/><camera/>
    <body name="b"><joint name="j"/><geom size="1"/><site/></body>
  </worldbody>
  <tendon><fixed><joint joint="j" coef="1"/></fixed></tendon>
  <equality><joint joint1="j"/></equality>
  <actuator><motor joint="j"/></actuator>
  <sensor><jointpos joint="j"/></sensor>
</mujoco>"""
_FILE = "recorded.mjb"


def array_of(field: Field, content: bytes | bytearray) -> NDArray[Any]:
    return np.frombuffer(content, field.dtype).reshape(field.rows, field.columns)


def stored_arrays(stored: StoredWorld) -> Fields:
    return {
        field.name: array_of(field, stored.contents[field.name]) for field in stored.head.fields
    }


def fill(target: NDArray[Any], source: NDArray[Any]) -> None:
    """As far as they overlap: another MuJoCo may have more or fewer columns."""
    rows, columns = map(min, target.shape, source.shape)
    target[:rows, :columns] = source[:rows, :columns]


def load(binary: bytes) -> mujoco.MjModel:
    """MuJoCo checks the sizes, and the indices by which arrays refer to each other."""
    try:
        return mujoco.MjModel.from_binary_path(_FILE, {_FILE: binary})
    except ValueError as error:  # Its warning has the reason.
        raise ValueError(next(reversed(stepper.take_warnings()), error)) from None


def binary_of(model: mujoco.MjModel) -> bytes:
    binary = np.empty(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, binary)
    return binary.tobytes()


def _slots_here(slots: NDArray[Any], names: list[str]) -> list[int]:
    """Nothing is loaded for a recording: its engine plugins must be in this process already."""
    here = stepper.engine_plugins()
    for slot in slots:
        if names[slot] not in here:
            raise ValueError(f"it needs the engine plugin {names[slot][:80]!r}, which MuJoCo lacks")
    return [here.index(names[slot]) for slot in slots]


def _allocated(arrays: Fields) -> stepper.ModelDraft:
    """With the sizes, options and flags among `arrays`."""
    draft = stepper.ModelDraft()
    for name, scalar in draft.fields().items():
        if name in arrays and (name == "struct.flags" or scalar.size == arrays[name].size):
            fill(scalar, arrays[name])
    draft.allocate()
    return draft


@functools.cache
def _spare_bytes() -> int:
    """What this MuJoCo adds to a model's buffer, beyond its aligned arrays."""
    empty = stepper.model_fields(mujoco.MjSpec().compile())
    return int((empty["size.nbuffer"] - _allocated(empty).fields()["size.nbuffer"]).item())


def rebuild_model(stored: StoredWorld) -> mujoco.MjModel:
    arrays = stored_arrays(stored)
    draft = _allocated(arrays)
    fields = draft.fields()
    fields["size.nbuffer"] += _spare_bytes()
    targets = {name: array for name, array in fields.items() if name.startswith("model.")}
    if lacking := [name for name, array in targets.items() if array.size and name not in arrays]:
        defaults = stepper.model_fields(mujoco.MjModel.from_xml_string(_DEFAULTS))
        for name in lacking:
            if defaults[name].size:
                fill(targets[name], np.repeat(defaults[name][-1:], len(targets[name]), axis=0))
    for name in targets.keys() & arrays.keys():
        fill(targets[name], arrays[name])
    slots = targets["model.plugin"].reshape(-1)
    slots[:] = _slots_here(slots, stored.head.engine_plugins)
    model = load(draft.binary())
    fill(stepper.model_fields(model)["struct.flags"], fields["struct.flags"])
    return model
