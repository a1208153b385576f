"""Carries a state from a URDF with servos over to the same robot with motors."""

import collections
import dataclasses

import mujoco

from mujoco_ros.config.options import read_options
from mujoco_ros.model.assembly import KINDS, Ids
from mujoco_ros.sim.saved import saved_state
from mujoco_ros.sim.saved.saved_state import SavedState
from mujoco_ros.sim.simulation import Clock, Simulation
from mujoco_ros.world.model_arrays import edited_arrays
from mujoco_ros.world.transfer import Transfer
from mujoco_ros.world.world import World

_OBJ = mujoco.mjtObj
# The kinds of element that hold state or edits: their type, their count, and their bodies.
_ELEMENTS = {
    "bodies": (_OBJ.mjOBJ_BODY, "nbody", ""),
    "joints": (_OBJ.mjOBJ_JOINT, "njnt", "jnt_bodyid"),
    "geoms": (_OBJ.mjOBJ_GEOM, "ngeom", "geom_bodyid"),
    "sites": (_OBJ.mjOBJ_SITE, "nsite", "site_bodyid"),
    "cameras": (_OBJ.mjOBJ_CAMERA, "ncam", "cam_bodyid"),
    "lights": (_OBJ.mjOBJ_LIGHT, "nlight", "light_bodyid"),
    "actuators": (_OBJ.mjOBJ_ACTUATOR, "nactuator", ""),
    "equalities": (_OBJ.mjOBJ_EQUALITY, "neq", ""),
    "tendons": (_OBJ.mjOBJ_TENDON, "ntendon", ""),
    "sensors": (_OBJ.mjOBJ_SENSOR, "nsensor", ""),
    "materials": (_OBJ.mjOBJ_MATERIAL, "nmat", ""),
    "hfields": (_OBJ.mjOBJ_HFIELD, "nhfield", ""),
    "numerics": (_OBJ.mjOBJ_NUMERIC, "nnumeric", ""),
}
_DEFAULTS_THAT_DIFFER = ("cone", "impratio")


def _ids(model: mujoco.MjModel) -> Ids:
    """By name. One without a name goes by its body, and its place among the others there."""
    ids: Ids = {kind: {} for kind in KINDS}
    for kind, (object_type, count, bodies) in _ELEMENTS.items():
        unnamed: collections.Counter[int] = collections.Counter()
        for index in range(getattr(model, count)):
            if not (key := mujoco.mj_id2name(model, object_type, index)):
                body = int(getattr(model, bodies)[index]) if bodies else 0
                unnamed[body] += 1
                key = f"\0{body} {unnamed[body]}"
            ids[kind][key] = index
    return ids


def migrated(state: bytes, with_servos: World, with_motors: World) -> SavedState:
    """Both worlds are scratch copies as compiled. What only the second has stays as it is there."""
    old_defaults = read_options(with_servos.model.opt)
    new_options = read_options(with_motors.model.opt)
    old = Simulation(with_servos, Clock(), 0)
    saved = saved_state.read(old, state)
    saved.restore(old)
    old.close()
    Transfer(with_servos, _ids(with_servos.model), with_motors, _ids(with_motors.model)).run()
    drive = with_motors.drive
    for name in ("actuator_gainprm", "actuator_biasprm") if drive.motors else ():
        actuators = [motor.actuator for motor in drive.motors.values()]
        with_motors.arrays[name][actuators] = with_motors.pristine[name][actuators]
    drive.apply_joints(drive.plan_joints(saved.commands))  # A servo's ctrl may have had an offset.
    untouched = {
        name: getattr(new_options, name)
        for name in _DEFAULTS_THAT_DIFFER
        if saved.options.get(name) == getattr(old_defaults, name)
    }
    return dataclasses.replace(
        saved,
        mean_inertia=with_motors.model.stat.meaninertia,
        options=saved.options | untouched,
        state=saved_state.state_arrays(with_motors),
        edits=edited_arrays(with_motors.arrays, with_motors.pristine),
    )
