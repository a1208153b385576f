"""What a saved state holds, and how it goes back into a simulation."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from mujoco_ros.config.options import OPTIONS, Patch, read_options, write_options
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.sim.delays import Delayed
from mujoco_ros.sim.episode import Episode, Score
from mujoco_ros.sim.saved import identity, state_file
from mujoco_ros.sim.saved.state_file import Arrays
from mujoco_ros.sim.sensors import NoiseModel
from mujoco_ros.sim.simulation import Simulation
from mujoco_ros.sim.wrenches import Wrench
from mujoco_ros.world.joint_target import JointTarget
from mujoco_ros.world.model_arrays import edited_arrays
from mujoco_ros.world.ramps import Ramp
from mujoco_ros.world.world import World

# MuJoCo's integration state, by name: its bit masks differ between releases.
STATE_FIELDS = (
    *("qpos", "qvel", "act", "history", "qacc_warmstart", "ctrl", "qfrc_applied", "xfrc_applied"),
    *("eq_active", "mocap_pos", "mocap_quat", "userdata", "plugin_state", "plastic"),
    *("flexvert_lambda", "flexvert_conage"),  # IPC contact carries these from step to step.
)
# They hold more than Runtime Options show. Their bits are those of one MuJoCo release.
_FLAGS = ("disableflags", "enableflags", "disableactuator")


class OtherModelError(RequestError):
    """The digests in a state are not those of the present model."""


def state_arrays(world: World) -> Arrays:
    fields = ((name, getattr(world.data, name, None)) for name in STATE_FIELDS)
    return {name: array for name, array in fields if array is not None and array.size}


def _target_to_json(target: JointTarget) -> Any:
    return [None if math.isnan(value) else float(value) for value in target]


def _target_from_json(values: list[Any]) -> JointTarget:
    return JointTarget(*(math.nan if value is None else float(value) for value in values))


def save(sim: Simulation, plugins: dict[str, Any]) -> bytes:
    world, episode = sim.world, sim.episode
    if sim.diverged is not None:
        raise sim.diverged.with_traceback(None)
    if world.model.opt.enableflags & int(mujoco.mjtEnableBit.mjENBL_SLEEP):
        raise StateError('MuJoCo cannot export which bodies sleep; use <flag sleep="disable"/>')
    held = world.drive.held.items()
    header = {
        "mujoco": mujoco.__version__,
        "model": {"structure": identity.structure(world), "details": identity.details(world)},
        "episode": [episode.seed, episode.number, episode.steps, sim.schedule.now_ns],
        "time": world.data.time,
        "mean_inertia": world.model.stat.meaninertia,
        "options": dataclasses.asdict(read_options(world.model.opt)),
        "flags": {name: getattr(world.model.opt, name) for name in _FLAGS},
        "commands": {name: _target_to_json(target) for name, target in held},
        "ramps": world.drive.ramps,
        "delayed": [
            one._replace(target=one.target and _target_to_json(one.target))
            for one in sim.delays.waiting
        ],
        "wrenches": sim.wrenches.active,
        "noise": sim.sensors.overrides,
        "plugins": plugins,
    }
    if episode.score != Score():
        header["score"] = dataclasses.asdict(episode.score)
    arrays = {f"data.{name}": array for name, array in state_arrays(world).items()}
    edits = edited_arrays(world.arrays, world.pristine)
    return state_file.pack(
        header, arrays | {f"model.{name}": array for name, array in edits.items()}
    )


@dataclass(frozen=True)
class SavedState:
    """The contents of a saved state, checked in full against one simulation."""

    episode: Episode
    episode_ns: int
    time: float
    mean_inertia: float
    options: Patch
    flags: dict[str, int]
    commands: dict[str, JointTarget]
    ramps: dict[str, Ramp]
    delayed: list[Delayed]
    wrenches: list[Wrench]
    noise: dict[str, NoiseModel]
    plugins: dict[str, Any]
    state: Arrays
    edits: Arrays

    def restore(self, sim: Simulation) -> None:
        """Within a change of the world. The arrays include what was derived from the edits."""
        world = sim.world
        model, data = world.model, world.data
        for name, array in world.arrays.items():
            array[...] = self.edits.get(name, world.pristine[name])
        model.stat.meaninertia = self.mean_inertia
        now = read_options(model.opt)
        write_options(
            model.opt,
            {name: value for name, value in self.options.items() if getattr(now, name) != value},
        )
        for name, bits in self.flags.items():
            setattr(model.opt, name, bits)
        mujoco.mj_resetData(model, data)
        data.time = self.time
        for name, array in self.state.items():
            getattr(data, name)[...] = array
        world.drive.restore(self.commands, self.ramps)
        sim.take_up_model(self.noise)
        sim.start_episode(self.episode, self.episode_ns)
        sim.wrenches.track(self.wrenches)
        sim.delays.track(self.delayed)


def _fitting(arrays: Arrays, prefix: str, targets: Arrays) -> Arrays:
    found = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
    for name, array in found.items():
        if name not in targets or targets[name].shape != array.shape:
            raise RequestError(
                f"the state's {prefix}{name} does not fit this model or MuJoCo release"
            )
    return found


def _score(header: dict[str, Any]) -> Score:
    if (saved := header.get("score")) is None:
        return Score()
    return Score(
        drawn={name: float(value) for name, value in saved["drawn"].items()},
        true_since={path: int(since) for path, since in saved["true_since"].items()},
        outcome=str(saved["outcome"]),
        end_ns=int(saved["end_ns"]),
        reason=str(saved["reason"]),
    )


def _parse(sim: Simulation, header: dict[str, Any], arrays: Arrays) -> SavedState:
    world, model = sim.world, header["model"]
    same_release = header["mujoco"] == mujoco.__version__
    if model["structure"] != identity.structure(world) or (
        same_release and model["details"] != identity.details(world)
    ):
        raise OtherModelError("the state was saved from another model")
    seed, number, steps, episode_ns = map(int, header["episode"])
    commands = {name: _target_from_json(target) for name, target in header["commands"].items()}
    delayed = [
        Delayed(int(due_ns), joint, target and _target_from_json(target), actuator, tuple(ctrl))
        for due_ns, joint, target, actuator, ctrl in header.get("delayed", ())
    ]
    world.drive.plan_joints(commands)
    for own in header["plugins"].values():
        np.random.PCG64().state = own["rng"]
    return SavedState(
        episode=Episode(seed, number, steps, _score(header)),
        episode_ns=episode_ns,
        time=float(header["time"]),
        mean_inertia=float(header["mean_inertia"]),
        # Converted, not range-checked: they were a model's own, which may lie outside our ranges.
        options={name: OPTIONS[name].convert(value) for name, value in header["options"].items()},
        flags={name: int(header["flags"][name]) for name in _FLAGS if same_release},
        commands=commands,
        ramps={name: Ramp(*map(float, ramp)) for name, ramp in header.get("ramps", {}).items()},
        delayed=delayed,
        wrenches=[
            Wrench(body, tuple(values), int(end)) for body, values, end in header["wrenches"]
        ],
        noise={
            name: sim.sensors.make_noise(name, *noise) for name, noise in header["noise"].items()
        },
        plugins=header["plugins"],
        state=_fitting(arrays, "data.", state_arrays(world)),
        edits=_fitting(arrays, "model.", world.arrays),
    )


def read(sim: Simulation, state: bytes) -> SavedState:
    try:
        return _parse(sim, *state_file.unpack(bytes(state)))
    except RequestError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise RequestError(f"the state is malformed: {error!r}") from None
