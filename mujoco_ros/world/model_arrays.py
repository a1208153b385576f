"""The parts of a compiled model that can be edited while it runs."""

import functools
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

# Bulk data of assets, too large to compare after every edit.
_BULK = ("mesh_", "tex_data", "bvh_", "oct_", "skin_", "name", "paths")


@functools.cache
def _candidates() -> list[str]:
    return [name for name in dir(mujoco.MjModel) if not name.startswith(("_", *_BULK))]


def editable_arrays(model: mujoco.MjModel) -> dict[str, NDArray[Any]]:
    """Views into the model, by field name."""
    fields = ((name, getattr(model, name)) for name in _candidates())
    return {name: array for name, array in fields if isinstance(array, np.ndarray) and array.size}


def edited_arrays(
    arrays: dict[str, NDArray[Any]], pristine: dict[str, NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    return {
        name: array for name, array in arrays.items() if array.tobytes() != pristine[name].tobytes()
    }
