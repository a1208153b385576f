#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "mailbag.h"
#include "routine.h"

namespace mujoco_ros {

// The routines of one simulation, in the order in which they run. At any one step, either the
// stepper runs all that are due, or it stops there and leaves them all to Python.
class Routines {
 public:
  void Set(std::vector<TimedRoutine> timed) { timed_ = std::move(timed); }

  // Before each batch of steps. Python has work of its own at `python_ns`. The messages of
  // `burst_steps` steps are gathered.
  void Plan(std::int64_t now_ns, std::int64_t python_ns, int burst_steps) {
    for (TimedRoutine& timed : timed_) timed.Plan(now_ns);
    python_ns_ = python_ns;
    has_left_a_step_ = false;
    mailbag_.SetCapacity(burst_steps);
  }

  // After a step. `compute(stage)` says whether the state is finite. False ends the batch.
  template <typename Compute>
  bool RunDue(const Moment& now, const mjData* data, Drive& drive, Compute compute) {
    const Workplace place{now, data, drive, mailbag_};
    const auto needs_python = [&place](const TimedRoutine& timed) {
      return timed.due_ns <= place.now.episode_ns && !timed.routine->IsOrdinary(place);
    };
    has_left_a_step_ =
        now.episode_ns >= python_ns_ || std::any_of(timed_.begin(), timed_.end(), needs_python);
    if (has_left_a_step_) return false;
    for (TimedRoutine& timed : timed_) {
      if (timed.due_ns > now.episode_ns) continue;
      if (!compute(timed.stage)) return false;
      timed.routine->Run(place);
      timed.Plan(now.episode_ns);
    }
    return !mailbag_.is_full();
  }

  [[nodiscard]] bool has_left_a_step() const { return has_left_a_step_; }
  Mailbag& mailbag() { return mailbag_; }

 private:
  std::vector<TimedRoutine> timed_;
  Mailbag mailbag_;
  std::int64_t python_ns_ = std::numeric_limits<std::int64_t>::max();
  bool has_left_a_step_ = false;
};

}  // namespace mujoco_ros
