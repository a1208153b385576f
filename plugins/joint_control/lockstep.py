"""Has physics wait for a controller's answer to each state."""

from collections.abc import Callable
from fractions import Fraction

import mujoco

from mujoco_ros import AccessError, Hold, PluginContext, RequestError
from mujoco_ros_plugins.joint_control.manager import Manager
from mujoco_ros_plugins.joint_control.settings import JointControlSettings
from mujoco_ros_plugins.joint_state_topic import JointStateTopic


class Lockstep:
    """From the first command on, each tick of `rate` has exactly one state, and one answer.

    Only commands on the controller's own topic are answers. That is the hardware's topic once a
    command has come on it, and until then the topic of the first command.
    """

    _config: JointControlSettings
    _model: mujoco.MjModel
    _states: JointStateTopic

    def __init__(self, context: PluginContext, manager: Manager) -> None:
        self._context = context
        self._manager = manager
        self._controller = ""  # Its topic.
        self._hold: Hold | None = None
        self._unanswered = 0  # More than one only after a reset or a restored state.
        self._stamp = 0  # Of the last state.
        self._is_unheard = False  # Whether the last state may have reached no controller.
        self._has_restarted = False
        self._is_answer_void = False  # The one that is due is for a state that was left behind.
        self._set_aside: Callable[[], None] | None = None

    def bind(
        self, config: JointControlSettings, model: mujoco.MjModel, states: JointStateTopic
    ) -> None:
        """Publishes the states, for as long as the plugin's context has that."""
        context = self._context
        self._config = config
        self._model = model
        self._states = states
        # Not an observer: it must run without subscribers too, and before /clock wakes a manager.
        context.every(config.rate, self._tick, needs=states.needs)
        context.every(config.rate, self._show, needs=states.needs, publishes=[states.publisher])
        states.publisher.watch(self._greet)
        self._hold = None
        self._follow()

    def restart(self) -> None:
        """After a reset or a restored state. A manager acts only when /clock has moved on."""
        if not self._controller or self._manager.is_found:
            return
        if self._is_tick():
            self._has_restarted = True
            self._expect_answer()
        else:
            self._is_answer_void = True
            self._set_aside = None
            if self._is_unheard:
                self._unanswered = 0
                self._follow()

    def take(self, topic: str, stamp: int, apply: Callable[[], None]) -> None:
        """Applies a command, unless it answers a state from before the restart."""
        if not self._controller or topic == self._config.joint_commands_topic:
            self._controller = topic
        if topic == self._controller:
            is_for_the_last = stamp != 0 and stamp == self._stamp
            is_void = self._is_answer_void and self._unanswered > 0
            self._unanswered = 0 if is_for_the_last else max(0, self._unanswered - 1)
            self._set_aside = apply if self._unanswered and not is_void else None
            self._follow()
            if self._unanswered or is_void:
                return
        apply()

    def close(self) -> None:
        self._set_aside = self._hold = None  # They point back at the plugin.

    def _is_tick(self) -> bool:
        if not self._config.rate:
            return True
        period_ns = 10**9 / Fraction(str(self._config.rate))
        return bool(self._context.episode_ns % period_ns < round(self._model.opt.timestep * 1e9))

    def _tick(self) -> None:
        if self._controller:
            self._expect_answer()
            self._send()

    def _show(self) -> None:
        """At a tick, for a new subscriber, and when the state has changed without a step."""
        if not self._controller:
            self._states.publish()
        elif self._has_restarted:
            self._send()

    def _greet(self, joined: bool) -> None:
        """A controller that was started anew needs the state that physics waits on."""
        if not self._states.publisher.subscribed:
            self._is_unheard = True
        elif joined and self._unanswered and self._is_unheard:
            self._unanswered = 1
            self._send()

    def _send(self) -> None:
        self._has_restarted = False
        self._stamp = self._context.time_ns
        self._is_unheard = not self._states.publisher.subscribed
        if not self._is_unheard:
            self._states.publish()

    def _expect_answer(self) -> None:
        self._unanswered = 1 if self._is_unheard else self._unanswered + 1
        self._is_answer_void = False
        self._set_aside = None
        self._is_unheard = not self._states.publisher.subscribed
        self._follow()

    def _follow(self) -> None:
        if self._hold is not None:
            self._hold.release()
        timeout = self._config.lockstep_timeout
        self._hold = self._context.hold(timeout, self._overdue) if self._unanswered else None

    def _overdue(self) -> str | None:
        if self._set_aside is not None:
            self._take_set_aside(self._set_aside)
            return None
        self._is_unheard = True
        config, full_name = self._config, self._context.ros.full_name
        commands = full_name(config.resolve(self._controller))
        states = full_name(config.resolve(config.joint_states_topic))
        return (
            f"no command has come on {commands} within {config.lockstep_timeout:g} s of the state"
            f" on {states}, so the simulation is paused. Resume to wait again, raise"
            " lockstep_timeout, or set lockstep to false. A controller manager answers every state"
            " only if rate and clock_rate are its update_rate, and its hardware has a"
            " trigger_joint_command_threshold of -1"
        )

    def _take_set_aside(self, apply: Callable[[], None]) -> None:
        """No further answer has come, so the controller has left out the older state."""
        self._context.logger.warning(
            "the last state before a reset or a restored state got no answer, which cost one"
            " lockstep_timeout; answer every state, or give each command its state's stamp"
        )
        self._unanswered = 0
        self._set_aside = None
        self._follow()
        try:
            apply()
        except (RequestError, AccessError) as refusal:
            self._context.logger.warning("%s: ignored: %s", self._controller, refusal)
