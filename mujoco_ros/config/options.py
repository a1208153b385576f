"""Runtime Options: the one table behind their parsing, validation, descriptors and docs."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import mujoco

from mujoco_ros.config import values
from mujoco_ros.errors import ConfigError, nearest

Patch = dict[str, Any]

# Some MuJoCo releases size stack arrays by iteration counts, and crash on huge ones.
_MAX_CCD_ITERATIONS = 1000
_MAX_ITERATIONS = 100_000

SHORT_NAMES = {
    "ls_iter": "ls_iterations",
    "ls_tol": "ls_tolerance",
    "noslip_iter": "noslip_iterations",
    "noslip_tol": "noslip_tolerance",
    "ccd_iter": "ccd_iterations",
    "ccd_tol": "ccd_tolerance",
    "sdf_iter": "sdf_iterations",
    "sdf_init": "sdf_initpoints",
}


@dataclass(frozen=True)
class Option:
    """One field of mjOption, or some bits of it. `target` is empty where the names agree."""

    meaning: str
    valid: str
    convert: Callable[[object], Any]
    accepts: Callable[[Any], bool]
    target: str = ""
    bits: int = 0
    inverted: bool = False

    def parse(self, value: object) -> Any:
        parsed = self.convert(value)
        if not self.accepts(parsed):
            raise ValueError(f"must be {self.valid}, not {values.show(value)}")
        return parsed

    def read(self, opt: mujoco.MjOption, name: str) -> Any:
        value = getattr(opt, self.target or name)
        if self.bits:
            return (value & self.bits == self.bits) != self.inverted
        return tuple(value.tolist()) if hasattr(value, "tolist") else value

    def write(self, opt: mujoco.MjOption, name: str, value: Any) -> None:
        if self.bits:
            others = getattr(opt, self.target) & ~self.bits
            value = others | self.bits * (value != self.inverted)
        setattr(opt, self.target or name, value)


def _field(*arguments: Any, **keywords: Any) -> Any:
    return dataclasses.field(metadata={"option": Option(*arguments, **keywords)})


def _choice(meaning: str, enum: Any) -> Any:
    members = {
        key.partition("_")[2].lower(): int(member) for key, member in enum.__members__.items()
    }

    def convert(value: object) -> int | None:
        if isinstance(value, enum):
            return int(value)
        try:
            return values.as_int(value)
        except ValueError:
            return members.get(str(value).strip().lower())

    valid = "one of " + ", ".join(f"{name} ({number})" for name, number in members.items())
    return _field(meaning, valid, convert, lambda number: number in members.values())


def _count(meaning: str, low: int, high: int = _MAX_ITERATIONS) -> Any:
    return _field(meaning, f"from {low} to {high}", values.as_int, lambda n: low <= n <= high)


def _amount(meaning: str, target: str = "") -> Any:
    valid = "finite, 0 or more"
    return _field(meaning, valid, values.as_float, lambda x: 0 <= x < math.inf, target)


def _vector(
    meaning: str,
    size: int,
    target: str = "",
    rule: str = "",
    test: Callable[..., bool] | None = None,
) -> Any:
    def accepts(vector: tuple[float, ...]) -> bool:
        sound = len(vector) == size and all(map(math.isfinite, vector))
        return sound and (test is None or test(*vector))

    def convert(value: object) -> tuple[float, ...]:
        return tuple(map(values.as_float, values.as_list(value)))

    return _field(meaning, f"{size} finite numbers{rule}", convert, accepts, target)


def _flag(meaning: str, *names: str, inverted: bool = False) -> Any:
    disables = names[0].startswith("mjDSBL")
    enum = mujoco.mjtDisableBit if disables else mujoco.mjtEnableBit
    bits = sum(int(getattr(enum, name)) for name in names)
    target = "disableflags" if disables else "enableflags"
    return _field(meaning, "true or false", values.as_bool, lambda _: True, target, bits, inverted)


def valid_solimp(low: float, high: float, width: float, midpoint: float, power: float) -> bool:
    return 0 <= low <= 1 and 0 <= high <= 1 and width >= 0 and 0 <= midpoint <= 1 and power >= 1


def valid_solref(first: float, second: float) -> bool:
    return (first > 0 and second > 0) or (first < 0 and second <= 0)


SOLIMP_RULE = ": dmin, dmax and midpoint from 0 to 1, width 0 or more, power 1 or more"
SOLREF_RULE = ": both positive (time constant, damping ratio) or negative (stiffness, damping)"


@dataclass(frozen=True)
class RuntimeOptions:
    """A model's effective mjOption at one moment."""

    integrator: int = _choice("Integrator.", mujoco.mjtIntegrator)
    cone: int = _choice("Friction cone.", mujoco.mjtCone)
    jacobian: int = _choice("Storage of the constraint Jacobian.", mujoco.mjtJacobian)
    solver: int = _choice("Constraint solver.", mujoco.mjtSolver)
    timestep: float = _field(
        "Length of a step, s.", "from 1e-9 to 1000", values.as_float, lambda x: 1e-9 <= x <= 1000
    )
    impratio: float = _field(
        "Frictional over normal impedance.",
        "finite, above 0",
        values.as_float,
        lambda x: 0 < x < math.inf,
    )
    iterations: int = _count("Most iterations of the solver.", 1)
    ls_iterations: int = _count("Most iterations of its line search.", 1)
    ccd_iterations: int = _count("Most iterations of convex collision.", 1, _MAX_CCD_ITERATIONS)
    sdf_initpoints: int = _count("Starting points of SDF collision.", 1, _MAX_CCD_ITERATIONS)
    noslip_iterations: int = _count("Most iterations of the no-slip solver.", 0)
    sdf_iterations: int = _count("Iterations of SDF collision.", 0, _MAX_CCD_ITERATIONS)
    tolerance: float = _amount("Tolerance of the solver.")
    ls_tolerance: float = _amount("Tolerance of its line search.")
    noslip_tolerance: float = _amount("Tolerance of the no-slip solver.")
    ccd_tolerance: float = _amount("Tolerance of convex collision.")
    density: float = _amount("Density of the medium, kg/m^3.")
    viscosity: float = _amount("Viscosity of the medium, Pa s.")
    margin: float = _amount("Contact margin, m, with override_contacts.", "o_margin")
    gravity: tuple[float, ...] = _vector("Gravity, m/s^2.", 3)
    wind: tuple[float, ...] = _vector("Velocity of the medium, m/s.", 3)
    magnetic: tuple[float, ...] = _vector("Magnetic flux density.", 3)
    solimp: tuple[float, ...] = _vector(
        "Contact impedance, with override_contacts.", 5, "o_solimp", SOLIMP_RULE, valid_solimp
    )
    solref: tuple[float, ...] = _vector(
        "Contact reference, with override_contacts.", 2, "o_solref", SOLREF_RULE, valid_solref
    )
    friction: tuple[float, ...] = _vector(
        "Contact friction, with override_contacts.",
        5,
        "o_friction",
        ", each at least 1e-5",
        lambda *friction: min(friction) >= mujoco.mjMINMU,
    )
    constraint_disabled: bool = _flag("No constraints at all.", "mjDSBL_CONSTRAINT")
    equality_disabled: bool = _flag("No equality constraints.", "mjDSBL_EQUALITY")
    frictionloss_disabled: bool = _flag("No friction loss.", "mjDSBL_FRICTIONLOSS")
    limit_disabled: bool = _flag("No joint or tendon limits.", "mjDSBL_LIMIT")
    contact_disabled: bool = _flag("No contacts.", "mjDSBL_CONTACT")
    passive_disabled: bool = _flag("No springs or dampers.", "mjDSBL_SPRING", "mjDSBL_DAMPER")
    gravity_disabled: bool = _flag("No gravity.", "mjDSBL_GRAVITY")
    clampctrl_disabled: bool = _flag("Controls are not clamped.", "mjDSBL_CLAMPCTRL")
    warmstart_disabled: bool = _flag("The solver starts cold.", "mjDSBL_WARMSTART")
    filterparent_disabled: bool = _flag("Parent and child collide.", "mjDSBL_FILTERPARENT")
    actuation_disabled: bool = _flag("No actuator or drive forces.", "mjDSBL_ACTUATION")
    refsafe_disabled: bool = _flag("solref may be below two steps.", "mjDSBL_REFSAFE")
    sensor_disabled: bool = _flag("Sensors are not computed.", "mjDSBL_SENSOR")
    midphase_disabled: bool = _flag("No mid-phase collision filter.", "mjDSBL_MIDPHASE")
    eulerdamp_disabled: bool = _flag("Euler damps explicitly.", "mjDSBL_EULERDAMP")
    override_contacts: bool = _flag("Use margin, solimp, solref and friction.", "mjENBL_OVERRIDE")
    energy: bool = _flag("Compute energy.", "mjENBL_ENERGY")
    fwd_inv: bool = _flag("Compare forward and inverse dynamics.", "mjENBL_FWDINV")
    inv_discrete: bool = _flag("Discrete-time inverse dynamics.", "mjENBL_INVDISCRETE")
    multiccd: bool = _flag("Several contacts for convex pairs.", "mjDSBL_MULTICCD", inverted=True)
    island: bool = _flag("Solve constraint islands apart.", "mjDSBL_ISLAND", inverted=True)


OPTIONS: dict[str, Option] = {
    field.name: field.metadata["option"] for field in dataclasses.fields(RuntimeOptions)
}


def parse_patch(patch: Mapping[str, object]) -> Patch:
    """Checks every field. The result has full names and final types."""
    parsed: Patch = {}
    for key, value in patch.items():
        name = SHORT_NAMES.get(key, key)
        if name not in OPTIONS:
            close = nearest(str(key), OPTIONS, 3)
            raise ConfigError(f"{key}: no such Runtime Option; the nearest are {close}")
        if name in parsed:
            raise ConfigError(f"{key}: given twice, by its short and its full name")
        try:
            parsed[name] = OPTIONS[name].parse(value)
        except ValueError as error:
            raise ConfigError(f"{key}: {error}") from None
    return parsed


def read_options(opt: mujoco.MjOption) -> RuntimeOptions:
    return RuntimeOptions(**{name: option.read(opt, name) for name, option in OPTIONS.items()})


def write_options(opt: mujoco.MjOption, patch: Patch) -> None:
    for name, value in patch.items():
        OPTIONS[name].write(opt, name, value)
