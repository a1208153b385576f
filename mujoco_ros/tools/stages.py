"""A step taken apart: what each stage costs, and which fields of mjData it writes."""

import copy
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from mujoco_ros.sim.saved.saved_state import STATE_FIELDS

Function = Callable[[mujoco.MjModel, mujoco.MjData], None]


def _acceleration_sensors(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    data.flg_rnepost = False  # Or it would trust body accelerations from the step before.
    mujoco.mj_sensorAcc(model, data)


# In this order they are mj_forward, apart from energy.
STAGES: dict[str, Function] = {
    "position": mujoco.mj_fwdPosition,
    "position sensors": mujoco.mj_sensorPos,
    "velocity": mujoco.mj_fwdVelocity,
    "velocity sensors": mujoco.mj_sensorVel,
    "actuation": mujoco.mj_fwdActuation,
    "acceleration": mujoco.mj_fwdAcceleration,
    "constraint": mujoco.mj_fwdConstraint,
    "acceleration sensors": _acceleration_sensors,
}
_SKIPS = {
    "position": mujoco.mjtStage.mjSTAGE_POS,
    "position and velocity": mujoco.mjtStage.mjSTAGE_VEL,
}


@dataclass(frozen=True)
class Profile:
    """Times are in microseconds for one step. Counts are means over the steps."""

    steps: int
    timestep: float
    step_us: float
    real_time_factor: float
    stage_us: dict[str, float]
    forward_us: float
    forward_skip_saving_us: dict[str, float]
    contacts: float
    constraint_rows: float
    solver_iterations: float


def _microseconds(function: Callable[..., None], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start) * 1e6


def _sample(model: mujoco.MjModel, data: mujoco.MjData) -> dict[str, float]:
    """Measures everything on the present state, then steps."""
    mujoco.mj_fwdPosition(model, data)
    sample = {"collision": _microseconds(mujoco.mj_collision, model, data)}
    sample |= {name: _microseconds(stage, model, data) for name, stage in STAGES.items()}
    for name, stage in _SKIPS.items():
        sample[f"skip {name}"] = _microseconds(mujoco.mj_forwardSkip, model, data, stage, 0)
    sample["forward"] = _microseconds(mujoco.mj_forward, model, data)
    sample |= {"contacts": data.ncon, "rows": data.nefc, "iterations": int(data.solver_niter.max())}
    return sample | {"step": _microseconds(mujoco.mj_step, model, data)}


def measure(
    model: mujoco.MjModel, data: mujoco.MjData, steps: int, seconds: float = 10.0
) -> Profile:
    """Medians, so that an interruption does not count. It stops early after `seconds`."""
    samples, deadline = [_sample(model, data)], time.monotonic() + seconds
    while len(samples) < steps and time.monotonic() < deadline:
        samples.append(_sample(model, data))

    def typical(name: str, less: str = "") -> float:
        return max(0.0, statistics.median(each[name] - each.get(less, 0.0) for each in samples))

    stages = {"position": typical("position", "collision"), "collision": typical("collision")}
    stages |= {
        name: typical(name) for name in ("velocity", "actuation", "acceleration", "constraint")
    }
    stages["sensors"] = sum(typical(name) for name in STAGES if name.endswith("sensors"))
    stages["integration"] = typical("step", "forward")
    counts = (
        statistics.fmean(each[name] for each in samples)
        for name in ("contacts", "rows", "iterations")
    )
    savings = {name: typical("forward", f"skip {name}") for name in _SKIPS}
    step, timestep = typical("step"), model.opt.timestep
    return Profile(
        len(samples),
        timestep,
        step,
        timestep * 1e6 / step,
        stages,
        typical("forward"),
        savings,
        *counts,
    )


def _derived_fields(data: mujoco.MjData) -> dict[str, Any]:
    """Views, made anew each time: those in the arena move, and change their size."""
    fields = {name: getattr(data, name) for name in dir(data) if not name.startswith("_")}
    fields["contact"] = data.contact.dist
    floats = {
        name: array
        for name, array in fields.items()
        if isinstance(array, np.ndarray) and array.dtype == float
    }
    return {name: array for name, array in floats.items() if name not in STATE_FIELDS}


def written_fields(model: mujoco.MjModel, data: mujoco.MjData) -> dict[str, list[str]]:
    """The floating-point fields that each stage writes, and under `none` those that no stage does.

    Derived fields are filled with NaN, and the stages run in order. What a stage changes,
    it has written. Fields that are empty on this model are left out.
    """
    marked = copy.copy(data)
    mujoco.mj_forward(model, marked)
    for field in _derived_fields(marked).values():
        field[...] = np.nan
    written = {}
    for name, stage in STAGES.items():
        before = {key: array.copy() for key, array in _derived_fields(marked).items()}
        stage(model, marked)
        after = _derived_fields(marked).items()
        written[name] = [
            key for key, array in after if not np.array_equal(array, before[key], equal_nan=True)
        ]
    seen = {field for fields in written.values() for field in fields}
    return written | {
        "none": [
            name
            for name, array in _derived_fields(marked).items()
            if array.size and name not in seen
        ]
    }
