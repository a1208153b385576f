"""The services that run, reset and load the simulation, and report on it."""

import array
from typing import Any

from mujoco_ros_msgs import msg, srv
from std_srvs.srv import Empty

from mujoco_ros.config.options import RuntimeOptions
from mujoco_ros.core.operations import (
    models,
    options,
    outcomes,
    recordings,
    running,
    states,
    status,
)
from mujoco_ros.core.operations.parameters import option_parameters
from mujoco_ros.model.source import ModelSource
from mujoco_ros.plugin.hosted import PluginStats
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.services.service import Service

LOADING_STATES = ("Sim ready", "Loading in progress", "Loading issued")
_UINT16_MAX = 0xFFFF
_FLOAT32_MAX = 3.4e38


def _episode(request: Any) -> tuple[Any, ...]:
    return request.keyframe, None if request.seed == -1 else request.seed, request.rewind_clock


def _model(request: Any) -> tuple[Any, ...]:
    return (ModelSource.guess(request.model) if request.model.strip() else None,)


def _skipped(skipped: list[str], response: Any) -> None:
    if skipped:
        response.status_message = (
            f"skipped, as the model lacks what they name: {'; '.join(skipped)}"
        )


def _loading_state(info: running.SimInfo) -> Any:
    return msg.StateUint(value=info.loading_state, description=LOADING_STATES[info.loading_state])


def _sim_info(info: running.SimInfo, response: Any) -> None:
    response.state = msg.SimInfo(
        model_path=info.model_path,
        model_valid=info.model_valid,
        load_count=min(info.load_count, _UINT16_MAX),
        loading_state=_loading_state(info),
        paused=info.paused,
        pending_sim_steps=min(info.pending_steps, _UINT16_MAX),
        rt_measured=min(info.rt_measured, _FLOAT32_MAX),
        rt_setting=min(info.rt_setting, _FLOAT32_MAX),
    )


def _plugin_stats(plugins: list[PluginStats], response: Any) -> None:
    response.stats = [
        msg.PluginStats(
            plugin_type=stats.type,
            load_time=stats.load,
            reset_time=stats.reset,
            ema_steptime_control=stats.before_step,
            ema_steptime_last_stage=stats.after_step,
        )
        for stats in plugins
    ]


def _options(result: tuple[int, RuntimeOptions], response: Any) -> None:
    response.epoch = result[0]
    response.options = [
        convert.to_parameter(*item) for item in option_parameters(result[1]).items()
    ]


def _outcome(result: outcomes.Outcome, response: Any) -> None:
    response.outcome = result.outcome
    response.time = result.time
    response.reason = result.reason
    response.seed = result.seed
    response.episode = result.episode
    response.drawn_names = list(result.drawn)
    response.drawn_values = list(result.drawn.values())


SERVICES = (
    Service("set_pause", srv.SetPause, running.set_pause, lambda request: (request.paused,)),
    Service("set_rt_factor", srv.SetFloat, running.set_rt_factor, lambda request: (request.value,)),
    Service("reset", Empty, running.reset),
    Service("reset_episode", srv.ResetEpisode, running.reset, _episode),
    Service("get_outcome", srv.GetOutcome, outcomes.get_outcome, fill=_outcome),
    Service("shutdown", Empty, running.shutdown),
    Service("admin/shutdown", srv.AdminRequest, running.shutdown),
    Service("load_initial_joint_states", Empty, running.load_initial_joint_states),
    Service("admin/load_initial_joint_states", srv.AdminRequest, running.load_initial_joint_states),
    Service("reload", srv.Reload, models.reload, _model, _skipped),
    Service("get_sim_info", srv.GetSimInfo, running.get_sim_info, fill=_sim_info),
    Service(
        "get_loading_request_state",
        srv.GetStateUint,
        running.get_sim_info,
        fill=lambda info, response: setattr(response, "state", _loading_state(info)),
    ),
    Service("get_plugin_stats", srv.GetPluginStats, status.get_plugin_stats, fill=_plugin_stats),
    Service(
        "get_runtime_options", srv.GetRuntimeOptions, options.get_runtime_options, fill=_options
    ),
    Service(
        "apply_runtime_options",
        srv.ApplyRuntimeOptions,
        options.apply_runtime_options,
        lambda request: (convert.to_values(request.options), request.expected_epoch),
        lambda epoch, response: setattr(response, "epoch", epoch),
    ),
    Service(
        "set_gravity",
        srv.SetGravity,
        options.set_gravity,
        lambda request: (request.gravity.tolist(),),
    ),
    Service(
        "get_gravity",
        srv.GetGravity,
        options.get_runtime_options,
        fill=lambda result, response: setattr(response, "gravity", result[1].gravity),
    ),
    Service(
        "save_state",
        srv.SaveState,
        states.save_state,
        fill=lambda state, response: setattr(response, "state", array.array("B", state)),
    ),
    Service(
        "restore_state",
        srv.RestoreState,
        states.restore_state,
        lambda request: (bytes(request.state),),
    ),
    Service(
        "start_recording",
        srv.StartRecording,
        recordings.start_recording,
        lambda request: (request.path, list(request.topics), request.overwrite),
    ),
    Service("stop_recording", srv.AdminRequest, recordings.stop_recording),
)
