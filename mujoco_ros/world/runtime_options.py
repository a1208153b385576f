"""Tries a patch of Runtime Options on a world, and leaves the world as it was."""

import mujoco
import numpy as np

from mujoco_ros.config.options import OPTIONS, Patch, write_options
from mujoco_ros.errors import ConfigError
from mujoco_ros.native import stepper
from mujoco_ros.world.world import World


def timestep_problem(world: World) -> str:
    """MuJoCo takes any number for a timestep, but time cannot be counted with every one."""
    try:
        OPTIONS["timestep"].parse(world.model.opt.timestep)
    except ValueError as error:
        return f"timestep: {error}"
    return ""


def trial_step(world: World, patch: Patch) -> str:
    """Takes one step with `patch` on scratch data. Returns what went wrong, if anything did."""
    model = world.model
    everything = mujoco.mjtState.mjSTATE_INTEGRATION
    state = np.empty(mujoco.mj_stateSize(model, everything))
    mujoco.mj_getState(model, world.data, state, everything)
    scratch = mujoco.MjData(model)
    mujoco.mj_setState(model, scratch, state, everything)
    before = {name: OPTIONS[name].read(model.opt, name) for name in patch}
    flags = model.opt.disableflags
    write_options(model.opt, patch)
    try:
        trial = stepper.Stepper(model._address, scratch._address)
        _, diverged = trial.advance(1, 0.0, 0)
        if not diverged:
            if model.opt.enableflags & int(mujoco.mjtEnableBit.mjENBL_FWDINV):
                mujoco.mj_inverse(model, scratch)  # A step skips it until something touches.
            return ""
    except mujoco.FatalError as error:
        return f"MuJoCo stopped with an error: {error}"
    finally:
        write_options(model.opt, before)
        model.opt.disableflags = flags  # One option stands for two bits, which may have differed.
    what, qpos, dof = trial.divergence()
    return what if qpos < 0 and dof < 0 else "a trial step diverged"


def check_patch(world: World, patch: Patch) -> None:
    """A world that fails without the patch too is no reason to refuse it: it may be the mend."""
    if not patch or not (failure := trial_step(world, patch)) or trial_step(world, {}) == failure:
        return
    for name in patch:
        if not trial_step(world, {other: patch[other] for other in patch if other != name}):
            raise ConfigError(f"{name}: {failure}")
    raise ConfigError(f"{next(iter(patch))}: {failure}")
