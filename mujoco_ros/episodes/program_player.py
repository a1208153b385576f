"""Plays episodes with a ROS program, which gets a server in evaluation mode for each."""

import os
import secrets
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from mujoco_ros.config import layers
from mujoco_ros.core.operations.outcomes import Outcome
from mujoco_ros.domains import TO_OTHER_MACHINES, own_domain
from mujoco_ros.env import MujocoEnv
from mujoco_ros.episodes import sessions
from mujoco_ros.episodes.job import RECORDING, EpisodeResult, Job
from mujoco_ros.episodes.player import Reporter, result_of
from mujoco_ros.episodes.task import Task, load_to_look, scorers_sources, unrecorded
from mujoco_ros.errors import DivergenceError
from mujoco_ros.ros import transport

_SECONDS_BETWEEN_LOOKS = 0.02
_GRACE_SECONDS = 3.0  # Between Ctrl-C and the kill.
_SWITCH_INTERVAL_SECONDS = 0.0005  # As in `mujoco-ros run`.


class _Episode:
    """One run of the program, against a server that has been reset and is paused."""

    def __init__(self, env: MujocoEnv, admin_hash: str, job: Job, reporter: Reporter) -> None:
        self._env = env
        self._hash = admin_hash
        self._job = job
        self._reporter = reporter
        self._node = getattr(env._server.ros_side, "node")  # noqa: B009
        self._own_nodes = set(self._node.get_node_names_and_namespaces())
        self._program_steps = env._server.config.settings.eval_allow_step
        self._has_started = False

    def run(self, variables: dict[str, str]) -> EpisodeResult:
        session = os.getsid(0)
        own_processes = sessions.members(session)
        program = subprocess.Popen(
            self._job.command, shell=True, env=variables, stdin=subprocess.DEVNULL
        )
        try:
            result = self._watch(program)
            self._env.pause(admin_hash=self._hash)
        finally:
            self._reporter.expect(self._job.patience + _GRACE_SECONDS)
            sessions.end_members(session, own_processes, _GRACE_SECONDS)
            program.wait()
        return result

    def _watch(self, program: "subprocess.Popen[bytes]") -> EpisodeResult:
        last_time, last_progress = 0.0, time.monotonic()
        while True:
            self._reporter.expect(self._job.patience)
            status = program.poll()
            now = self._env.get_outcome(admin_hash=self._hash)
            if now.outcome != "running":
                return result_of(now)
            if status:
                how = f"exited with status {status}" if status > 0 else f"died of signal {-status}"
                return result_of(now, f"the program {how}")
            if now.time > last_time:
                last_time, last_progress = now.time, time.monotonic()
            elif time.monotonic() - last_progress > self._job.patience:
                return result_of(now, self._why_stuck(now))
            self._let_time_run(has_exited=status is not None and not self._has_company())
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _has_company(self) -> bool:
        return bool(set(self._node.get_node_names_and_namespaces()) - self._own_nodes)

    def _let_time_run(self, has_exited: bool) -> None:
        """Not while the program starts, which would count against its timeout. Once it has said
        all that it had to, what is left of the episode runs at full speed."""
        if has_exited:
            self._env.set_rt_factor(-1, admin_hash=self._hash)
        is_ready = not self._program_steps and self._has_company()
        if not self._has_started and (has_exited or is_ready):
            self._has_started = True
            try:
                self._env.unpause(admin_hash=self._hash)
            except DivergenceError:
                return  # The next look at the outcome shows it.

    def _why_stuck(self, now: Outcome) -> str:
        waited = f"{self._job.patience:g} s (--patience)"
        if not self._has_company() and not now.time:
            return f"the program started no ROS node within {waited}"
        if self._program_steps:
            return f"the program took no step for {waited}; with eval_allow_step, it has to"
        return f"the simulation stood still for {waited}"


class ProgramPlayer:
    """The server runs in this process, so its admin hash is in no file and on no wire."""

    def __init__(self, job: Job, reporter: Reporter) -> None:
        self._job = job
        self._reporter = reporter
        sources = unrecorded(scorers_sources(job.config_argument))
        with load_to_look(sources) as env:
            self.model = Task.of(env).model
        self._sources = replace(sources, defaults=sources.defaults | layers.default_plugins())
        self._load_seconds = sources.read().settings.load_timeout
        transport.require_ros()
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        for name in TO_OTHER_MACHINES:
            os.environ.pop(name, None)
        self._variables = dict(os.environ)  # The program's, which lack the server's DDS profile.
        transport.choose_fast_dds_profile()
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)

    def play(self, seed: int, stem: Path) -> EpisodeResult:
        secret = secrets.token_hex()
        closed = {"eval_mode": True, "admin_hash": secret, "admin_hash_file": ""}
        self._reporter.expect(self._load_seconds + self._job.patience)
        os.environ["ROS_DOMAIN_ID"] = self._variables.get("ROS_DOMAIN_ID", "0")  # To be avoided.
        with own_domain() as number:
            os.environ.update(domain := {"ROS_DOMAIN_ID": str(number)})
            with MujocoEnv(config=self._sources.with_overrides(closed), ros=True) as env:
                env.reset(seed=seed, admin_hash=secret)
                self._reporter.begin(env.get_outcome(admin_hash=secret).drawn)
                env.start_recording(stem.with_suffix(RECORDING), overwrite=True, admin_hash=secret)
                episode = _Episode(env, secret, self._job, self._reporter)
                result = episode.run(self._variables | domain)
                env.stop_recording(admin_hash=secret)
        return result

    def close(self) -> None:
        pass
