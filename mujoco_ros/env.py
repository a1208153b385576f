"""The simulation from Python."""

import contextlib
import importlib.util
import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import mujoco

from mujoco_ros.cameras.handle import CameraHandle
from mujoco_ros.config.config import ConfigArgument, Sources
from mujoco_ros.config.layers import flatten
from mujoco_ros.config.options import RuntimeOptions, parse_patch
from mujoco_ros.core.observation import Observation
from mujoco_ros.core.operations import (
    edits,
    lockstep,
    models,
    options,
    outcomes,
    parameters,
    recordings,
    running,
    spawning,
    states,
    status,
)
from mujoco_ros.core.scene_access import camera_handle
from mujoco_ros.core.server import Server
from mujoco_ros.errors import RequestError, StateError
from mujoco_ros.model.source import ModelSource
from mujoco_ros.plugin.hosted import PluginStats
from mujoco_ros.ros_release import require_jazzy_or_later
from mujoco_ros.sim.edits.bodies import BodyChange, BodyState
from mujoco_ros.sim.edits.equalities import EqualityConstraint
from mujoco_ros.sim.edits.geoms import GeomChange, GeomProperties
from mujoco_ros.sim.edits.poses import Pose
from mujoco_ros.world.joint_target import JointTarget

Loaded = list[str] | Future[list[str]]
PathArgument = str | os.PathLike[str]


def _release(server: Server) -> None:
    if not server.door.is_inherited:
        server.close_soon()
        if not server.door.owns_world():
            server.closed.wait(5.0)


def _start_node(server: Server) -> Any:
    """Imported by name: this module stands below the ROS layer, and must work without ROS."""
    require_jazzy_or_later()
    if importlib.util.find_spec("rclpy") is None:
        raise StateError("ros=True needs ROS 2: source an installation, or install the `ros` extra")
    node = importlib.import_module("mujoco_ros.ros.node").ServerNode([])
    node.log_for(server.log)
    node.attach(server)
    return node


def _spawn_request(
    model: PathArgument | Mapping[str, Any],
    name: str = "",
    pose: Pose | None = None,
    allow_renaming: bool = False,
    namespace: str = "",
) -> spawning.SpawnRequest:
    source = model if isinstance(model, Mapping) else ModelSource.guess(os.fspath(model))
    return spawning.SpawnRequest(source, name, pose or Pose(), allow_renaming, namespace)


class MujocoEnv:
    """A simulation with its own physics thread. It starts paused. Any thread may call it.

    `config` is a path, a list of paths or a mapping. `runtime_options` apply to the first load.
    With `ros=True`, node `mujoco_server` serves the same simulation. In evaluation mode, methods
    that take `admin_hash` need it.
    """

    def __init__(
        self,
        model_path: PathArgument | None = None,
        *,
        config: ConfigArgument | Sources = None,
        runtime_options: Mapping[str, object] | None = None,
        ros: bool = False,
    ) -> None:
        sources = Sources.from_argument(config)
        if model_path is not None:
            model = flatten({"modelfile": os.fspath(model_path)})
            sources = replace(sources, overrides=sources.overrides | model)
        self._server = server = Server(sources, parse_patch(runtime_options or {}))
        self._finalizer = weakref.finalize(self, _release, server)
        try:
            with server.starting():
                node = _start_node(server) if ros else None
                loading = server.request_as_owner(models.load_configured)
                if node is not None:
                    node.offer()
            loading.result()
        except BaseException:
            self.shutdown()
            raise

    def __enter__(self) -> "MujocoEnv":
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()

    def shutdown(self) -> None:
        """Ends the threads. Borrowed frames stay readable. A second call does nothing."""
        self._server.close()
        self._finalizer.detach()

    def _load(self, source: ModelSource | None, wait: bool, admin_hash: str) -> Loaded:
        if wait:
            return self._server.call(models.reload, admin_hash, source)
        return self._server.call(models.start_reload, admin_hash, source).future

    def load_from_path(
        self, path: PathArgument, *, wait: bool = True, admin_hash: str = ""
    ) -> Loaded:
        """Returns the settings that were skipped because they name what this model lacks, or with
        `wait=False` a future of that. If the load fails, the old model carries on."""
        return self._load(ModelSource.of_path(os.fspath(path)), wait, admin_hash)

    def load_from_string(self, xml: str, *, wait: bool = True, admin_hash: str = "") -> Loaded:
        """As `load_from_path`, from the text of a model."""
        return self._load(ModelSource.of_text(xml), wait, admin_hash)

    def reload(self, *, wait: bool = True, admin_hash: str = "") -> Loaded:
        """Reads the config files and the present model again."""
        return self._load(None, wait, admin_hash)

    def reset(
        self,
        *,
        keyframe: str | None = None,
        seed: int | None = None,
        rewind_clock: bool = False,
        admin_hash: str = "",
    ) -> None:
        """Starts the next episode; with `seed`, the first of that seed. Options and edits stay."""
        self._server.call(running.reset, admin_hash, keyframe or "", seed, rewind_clock)

    def get_outcome(self, *, admin_hash: str = "") -> outcomes.Outcome:
        """How the episode stands under the config's `scenario`, and what `randomize` drew."""
        return self._server.call(outcomes.get_outcome, admin_hash)

    def load_initial_joint_states(self, *, admin_hash: str = "") -> None:
        """Puts the configured initial positions and velocities into the present state."""
        self._server.call(running.load_initial_joint_states, admin_hash)

    def pause(self, *, admin_hash: str = "") -> None:
        """Stops a free run, and ends step requests under way."""
        self._server.call(running.set_pause, admin_hash, True)

    def unpause(self, *, admin_hash: str = "") -> None:
        """Runs freely, at the real-time factor."""
        self._server.call(running.set_pause, admin_hash, False)

    def set_rt_factor(self, factor: float, *, admin_hash: str = "") -> None:
        """For running freely; -1 is unbounded. `step` always goes as fast as it can."""
        self._server.call(running.set_rt_factor, admin_hash, factor)

    def step(self, n: int = 1, *, admin_hash: str = "") -> None:
        """Takes exactly `n` steps. The simulation must be paused."""
        self._server.call(running.step, admin_hash, running.whole_number("n", n))

    def step_and_observe(
        self,
        num_steps: int = 1,
        *,
        joints: Mapping[str, JointTarget | float] | None = None,
        actuators: Mapping[str, float | Sequence[float]] | None = None,
        mocap: Mapping[str, Pose] | None = None,
        cameras: Sequence[str] = (),
        admin_hash: str = "",
    ) -> Observation:
        """Applies the commands, steps, and observes. A bare number for a joint is its position."""
        commands = lockstep.Commands.of(joints, actuators, mocap)
        cameras = [cameras] if isinstance(cameras, str) else cameras
        steps = running.whole_number("num_steps", num_steps)
        pending = self._server.call(lockstep.step_and_observe, admin_hash, steps, commands, cameras)
        return pending.complete()

    @property
    def time_ns(self) -> int:
        """ROS time. It goes back only on `reset(rewind_clock=True)`."""
        return self._server.loop.clock.time_ns

    @property
    def is_running(self) -> bool:
        """Whether it runs freely."""
        return self._server.loop.running and not self._server.closed.is_set()

    @contextlib.contextmanager
    def locked(self) -> Iterator[tuple[mujoco.MjModel, mujoco.MjData]]:
        """The live model and data, as after mj_forward, with physics held. Edit what you like,
        and keep no reference beyond the block."""
        with self._server.locked() as scene:
            yield scene.sim.world.model, scene.sim.world.data

    def spawn(
        self,
        model: PathArgument | Mapping[str, Any],
        name: str = "",
        *,
        pose: Pose | None = None,
        allow_renaming: bool = False,
        namespace: str = "",
        admin_hash: str = "",
    ) -> str:
        """Adds an entity, and returns its name. `model` is a path or the text of a model, or a
        section as in `entities`: a YAML file or a mapping. The names within it get the prefix
        `<name>/`. Camera handles have to be fetched again."""
        request = _spawn_request(model, name, pose, allow_renaming, namespace)
        return str(self._server.call(spawning.spawn, admin_hash, request)[0])

    def spawn_many(
        self,
        entities: Sequence[Mapping[str, Any]] | Mapping[str, Mapping[str, Any]],
        *,
        admin_hash: str = "",
    ) -> list[str]:
        """Adds all or none, in one load, and returns their names. It takes a list with the
        arguments of `spawn` for each, or a section for each name, as in `entities`."""
        if isinstance(entities, Mapping):
            entities = [{"model": section, "name": name} for name, section in entities.items()]
        requests = [_spawn_request(**arguments) for arguments in entities]
        return list(map(str, self._server.call(spawning.spawn_together, admin_hash, requests)))

    def delete(self, name: str, *, admin_hash: str = "") -> None:
        """Removes a top-level body with its subtree, whether it was spawned or loaded."""
        self._server.call(spawning.delete, admin_hash, name)

    def save_state(self, *, admin_hash: str = "") -> bytes:
        """All that the run needs in order to continue; see `restore_state`."""
        return self._server.call(states.save_state, admin_hash)

    def restore_state(self, state: bytes, *, admin_hash: str = "") -> None:
        """The run then continues bit for bit as it did after the save, stamps aside."""
        if isinstance(state, str | os.PathLike):
            raise RequestError("a state is the bytes that save_state gave, not a path")
        self._server.call(states.restore_state, admin_hash, state)

    def start_recording(
        self,
        path: PathArgument,
        *,
        topics: Sequence[str] = (),
        overwrite: bool = False,
        admin_hash: str = "",
    ) -> None:
        """Records from this state on, to an MCAP file. `topics` are globs, and need `ros=True`."""
        globs = [topics] if isinstance(topics, str) else list(map(str, topics))
        self._server.call(recordings.start_recording, admin_hash, os.fspath(path), globs, overwrite)

    def stop_recording(self, *, admin_hash: str = "") -> None:
        """Returns when the file is complete. Raises if the recording had to end early."""
        self._server.call(recordings.stop_recording, admin_hash)

    @property
    def runtime_options(self) -> RuntimeOptions:
        """The options in effect."""
        return self._server.read(options.get_runtime_options)[1]

    @property
    def options_epoch(self) -> int:
        """Grows by one with each accepted patch and each activated model."""
        return self._server.config.options_epoch

    def apply_runtime_options(
        self, patch: Mapping[str, object], *, expected_epoch: int = 0, admin_hash: str = ""
    ) -> int:
        """All or nothing. Returns the new epoch. An `expected_epoch` of 0 accepts any."""
        return self._server.call(options.apply_runtime_options, admin_hash, patch, expected_epoch)

    def set_pending_runtime_options(
        self, patch: Mapping[str, object], *, admin_hash: str = ""
    ) -> None:
        """Adds to the options for the first load."""
        self._server.call(options.set_pending_runtime_options, admin_hash, patch)

    def get_gravity(self) -> tuple[float, ...]:
        """In m/s^2, in the world's axes."""
        return self.runtime_options.gravity

    def set_gravity(self, gravity: Sequence[float], *, admin_hash: str = "") -> None:
        """A patch of the Runtime Option `gravity`."""
        self._server.call(options.set_gravity, admin_hash, gravity)

    @property
    def render_backpressure_policy(self) -> str:
        """`drop` or `wait_for_slot`. It can be assigned."""
        return "wait_for_slot" if self._server.renderer.waits else "drop"

    @render_backpressure_policy.setter
    def render_backpressure_policy(self, policy: str) -> None:
        self.set_parameters({"render_backpressure_policy": policy})

    def set_parameters(self, values: Mapping[str, Any], *, admin_hash: str = "") -> None:
        """Changes live settings in one transaction, as `set_parameters_atomically` does."""
        self._server.call(parameters.set_parameters, admin_hash, values)

    def camera(self, name: str) -> CameraHandle:
        """A handle, which lasts until the next load, spawn or delete."""
        return camera_handle(self._server, self._server.loader.current(), name)

    def get_body_state(self, name: str, *, admin_hash: str = "") -> BodyState:
        """Its pose and twist in the world's frame, and its mass."""
        return self._server.call(edits.get_body_state, admin_hash, name)

    def set_body_state(
        self,
        name: str,
        *,
        pose: Pose | None = None,
        twist: Sequence[float] | None = None,
        mass: float | None = None,
        reset_qpos: bool = False,
        admin_hash: str = "",
    ) -> None:
        """`twist` is the linear, then the angular velocity, in the world's frame."""
        change = BodyChange(pose, twist, mass, reset_qpos)
        self._server.call(edits.set_body_state, admin_hash, name, change)

    def get_geom_properties(self, name: str, *, admin_hash: str = "") -> GeomProperties:
        """Its type, size and friction, and its body's mass."""
        return self._server.call(edits.get_geom_properties, admin_hash, name)

    def set_geom_properties(
        self,
        name: str,
        *,
        type: int | None = None,
        body_mass: float | None = None,
        size: Sequence[float] | None = None,
        friction: Sequence[float] | None = None,
        admin_hash: str = "",
    ) -> None:
        """Changes those that are given. `type` is a `mujoco.mjtGeom`."""
        change = GeomChange(type, body_mass, size, friction)
        self._server.call(edits.set_geom_properties, admin_hash, name, change)

    def get_eq_constraint_parameters(
        self, names: Sequence[str], *, admin_hash: str = ""
    ) -> list[EqualityConstraint]:
        """Those of the equality constraints with these names."""
        return self._server.call(edits.get_equality_constraints, admin_hash, names)

    def set_eq_constraint_parameters(
        self, constraints: Sequence[EqualityConstraint], *, admin_hash: str = ""
    ) -> None:
        """Takes what the getter gave, changed with `dataclasses.replace`. All or nothing."""
        self._server.call(edits.set_equality_constraints, admin_hash, constraints)

    def apply_wrench(
        self,
        body: str,
        *,
        force: Sequence[float] = (0.0, 0.0, 0.0),
        torque: Sequence[float] = (0.0, 0.0, 0.0),
        duration: float,
        admin_hash: str = "",
    ) -> None:
        """In world axes, at the centre of mass, for `duration` simulated seconds."""
        self._server.call(edits.apply_wrench, admin_hash, body, force, torque, duration)

    def get_plugin_stats(self) -> list[PluginStats]:
        """For each plugin: the time that its hooks take, and its fault if it has one."""
        return self._server.read(status.get_plugin_stats)
