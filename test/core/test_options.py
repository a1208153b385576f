import dataclasses
import math

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import ZOO, state_of

from mujoco_ros import RuntimeOptions

FIELDS = {
    "integrator": 3,
    "cone": 1,
    "jacobian": 1,
    "solver": 1,
    "timestep": 0.001,
    "impratio": 3.0,
    "iterations": 11,
    "ls_iterations": 12,
    "ccd_iterations": 13,
    "sdf_initpoints": 14,
    "noslip_iterations": 2,
    "sdf_iterations": 1,
    "tolerance": 1e-5,
    "ls_tolerance": 0.02,
    "noslip_tolerance": 1e-4,
    "ccd_tolerance": 1e-3,
    "density": 1.2,
    "viscosity": 0.1,
    "gravity": (0, 1, -2),
    "wind": (1, 2, 3),
    "magnetic": (3, 2, 1),
}
OVERRIDES = {
    "margin": 0.01,
    "solimp": (0.8, 0.9, 0.01, 0.4, 3),
    "solref": (0.01, 0.9),
    "friction": (2, 2, 1, 1, 1),
}
DISABLES = "constraint equality frictionloss limit contact gravity clampctrl warmstart filterparent"
DISABLES += " actuation refsafe sensor midphase eulerdamp"
D, E = mujoco.mjtDisableBit, mujoco.mjtEnableBit
BITS = {
    f"{name}_disabled": (True, getattr(D, f"mjDSBL_{name.upper()}").value, 0)
    for name in DISABLES.split()
}
BITS |= {
    "passive_disabled": (True, D.mjDSBL_SPRING.value | D.mjDSBL_DAMPER.value, 0),
    "island": (False, D.mjDSBL_ISLAND.value, 0),
    "multiccd": (False, D.mjDSBL_MULTICCD.value, 0),
    "override_contacts": (True, 0, E.mjENBL_OVERRIDE.value),
    "energy": (True, 0, E.mjENBL_ENERGY.value),
    "fwd_inv": (True, 0, E.mjENBL_FWDINV.value),
    "inv_discrete": (True, 0, E.mjENBL_INVDISCRETE.value),
}
BAD = [
    *[("timestep", x) for x in (0, -1, 1e-10, math.nan, math.inf, "fast", True, None, 10**400)],
    *[("integrator", 99), ("cone", "round"), ("cone", 2), ("solver", -1), ("jacobian", 0.5)],
    *[("impratio", 0), ("iterations", 0), ("iterations", 2**40), ("ccd_iterations", 10**6)],
    *[("margin", -0.1), ("density", math.inf), ("energy", "maybe"), ("energy", 2), ("nonsense", 1)],
    *[("gravity", "0 0"), ("gravity", (0, 0, math.nan)), ("wind", "a b c"), ("friction", [0] * 5)],
    *[("solref", (0.02, -1)), ("solimp", (2, 0.9, 0.01, 0.5, 2)), ("noslip_iterations", -1)],
]


@pytest.fixture
def env(make_env):
    return make_env(ZOO, render_offscreen=False)


def raw_options(env):
    with env.locked() as (model, _):
        names = [name for name in dir(model.opt) if not name.startswith("_")]
        return {name: np.array(getattr(model.opt, name)).tolist() for name in names}


def test_every_option_is_tested():
    assert {field.name for field in dataclasses.fields(RuntimeOptions)} == {
        *FIELDS,
        *OVERRIDES,
        *BITS,
    }


def test_each_value_reaches_its_field_alone(env):
    for name, value in (FIELDS | OVERRIDES).items():
        expected = raw_options(env) | {"o_" * (name in OVERRIDES) + name: np.array(value).tolist()}
        env.apply_runtime_options({name: value})
        assert raw_options(env) == expected
        assert getattr(env.runtime_options, name) == value


def test_each_flag_reaches_its_bit_alone(env):
    start = raw_options(env)
    for name, (value, disabled, enabled) in BITS.items():
        env.apply_runtime_options({name: value})
        assert raw_options(env) == start | {"disableflags": disabled, "enableflags": enabled}
        assert getattr(env.runtime_options, name) is value
        env.apply_runtime_options({name: not value})


def test_short_names_and_spellings(env):
    short = {"ls_iter": "5", "ls_tol": "1e-3", "noslip_iter": 1.0, "noslip_tol": 1, "ccd_iter": 7}
    short |= {"ccd_tol": "0.5", "sdf_iter": 2, "sdf_init": 3}
    env.apply_runtime_options(
        short | {"integrator": "RK4", "gravity": "0, 0, -1", "energy": "True"}
    )
    now = env.runtime_options
    assert (now.ls_iterations, now.ls_tolerance, now.noslip_iterations, now.noslip_tolerance) == (
        5,
        1e-3,
        1,
        1,
    )
    assert (now.ccd_iterations, now.ccd_tolerance, now.sdf_iterations, now.sdf_initpoints) == (
        7,
        0.5,
        2,
        3,
    )
    assert (now.integrator, now.gravity, now.energy, env.options_epoch) == (1, (0, 0, -1), True, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        now.timestep = 1


@given(
    good=st.lists(st.sampled_from([*FIELDS.items(), *OVERRIDES.items()])),
    bad=st.sampled_from(BAD),
    at=st.integers(0, 9),
)
def test_a_patch_with_one_bad_field_changes_nothing(env, good, bad, at):
    items = [item for item in good if item[0] != bad[0]]
    before = state_of(env)
    with pytest.raises(ValueError, match=f"^{bad[0]}: "):
        env.apply_runtime_options(dict([*items[:at], bad, *items[at:]]))
    assert state_of(env) == before


def test_the_trial_step_refuses_what_ranges_cannot(env):
    before = state_of(env)
    with pytest.raises(ValueError, match=r"^integrator: MuJoCo stopped with an error"):
        env.apply_runtime_options(
            {"wind": "1 0 0", "integrator": "rk4", "fwd_inv": True, "inv_discrete": True}
        )
    with pytest.raises(ValueError, match=r"^gravity: a trial step diverged"):
        env.apply_runtime_options({"gravity": [0, 0, 1e30]})
    assert state_of(env) == before
    env.step(10)


def test_a_stale_epoch_is_refused(env):
    assert env.apply_runtime_options({"density": 1}, expected_epoch=1) == 2
    with pytest.raises(RuntimeError, match="expected_epoch: the epoch is 2, not 1"):
        env.apply_runtime_options({"density": 2}, expected_epoch=1)


def test_startup_options_apply_to_the_first_load_only(make_env):
    env = make_env(None, {"timestep": 0.005}, iterations=7)
    with pytest.raises(RuntimeError, match="Runtime Options unavailable during Loading Window"):
        _ = env.runtime_options
    env.set_pending_runtime_options({"ls_iter": 9})
    env.load_from_string(ZOO)
    now = env.runtime_options
    assert (now.timestep, now.iterations, now.ls_iterations, env.options_epoch) == (0.005, 7, 9, 1)
    with pytest.raises(RuntimeError, match="startup options are unavailable after loading begins"):
        env.set_pending_runtime_options({"ls_iter": 9})
    env.reload()
    now = env.runtime_options
    assert (now.timestep, now.iterations, now.ls_iterations, env.options_epoch) == (0.002, 7, 50, 2)
