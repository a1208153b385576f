"""Warns when the server's rates hold back whoever sends the commands."""

import logging
import math
from dataclasses import dataclass

_WINDOW_NS = 500_000_000
_MARGIN = 1.2


@dataclass(frozen=True)
class Rates:
    """Those of the states and of /clock in Hz, as their settings give them: 0 is every step."""

    states: float
    clock: float
    timestep: float
    lockstep: bool

    def mends_for(self, update_rate: int, use_sim_time: bool) -> list[str]:
        """What must be set for a controller manager to run every cycle, on a fresh state."""
        states = self.states or 1 / self.timestep
        clock = self.clock or 1 / self.timestep
        steps = 1 / update_rate / self.timestep
        mends = []
        if states < update_rate or (self.lockstep and not math.isclose(states, update_rate)):
            mends.append(f"this plugin's rate to {update_rate} (it is {self.states:g})")
        is_clock_right = (
            math.isclose(clock, update_rate) if self.lockstep else _is_whole(clock / update_rate)
        )
        if use_sim_time and self.clock >= 0 and not is_clock_right:
            mends.append(f"clock_rate to {update_rate} (it is {self.clock:g})")
        if (use_sim_time or steps < 1) and not _is_whole(steps):
            fitting = 1 / update_rate / math.ceil(steps)
            mends.append(f"timestep to {fitting:.9g} (it is {self.timestep:g})")
        if self.lockstep and not use_sim_time:
            mends.append("the manager's use_sim_time to true")
        return mends


def _is_whole(number: float) -> bool:
    return math.isclose(number, round(number))


class Traffic:
    """For a sender that cannot be asked: it counts the moments at which commands arrive."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._has_warned = False
        self._start_ns = 0
        self._last_ns = 0
        self._count = 0

    def note_command(self, time_ns: int, rates: Rates) -> None:
        if not self._count or time_ns < self._last_ns:
            self._start_ns = time_ns
            self._count = 1
        elif time_ns > self._last_ns:
            self._count += 1
        self._last_ns = time_ns
        if time_ns - self._start_ns >= _WINDOW_NS:
            self._judge((self._count - 1) * 1e9 / (time_ns - self._start_ns), rates)
            self._count = 0

    def _judge(self, commands: float, rates: Rates) -> None:
        states = rates.states or 1 / rates.timestep
        outruns_states = commands > _MARGIN * states
        follows_clock = rates.clock / _MARGIN < commands < _MARGIN * rates.clock < states
        if (outruns_states or follows_clock) and not self._has_warned:
            self._has_warned = True
            self._log.warning(
                f"commands come at {commands:.0f} Hz of simulated time, while this plugin's rate is"
                f" {rates.states:g} and clock_rate is {rates.clock:g}. A controller gets new states"
                " and times no faster than that; set both to its update rate"
            )
