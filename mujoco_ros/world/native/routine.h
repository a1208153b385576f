#pragma once

#include <mujoco/mujoco.h>

#include <cstdint>
#include <memory>

#include "drive.h"
#include "mailbag.h"
#include "moment.h"

namespace mujoco_ros {

// What a routine works on.
struct Workplace {
  Moment now;
  const mjData* data;
  Drive& drive;
  Mailbag& mailbag;
};

// The ordinary calls of one of Python's timed tasks, which the stepper makes between its steps.
class Routine {
 public:
  Routine() = default;
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;
  Routine(Routine&&) = delete;
  Routine& operator=(Routine&&) = delete;
  virtual ~Routine() = default;

  // Whether the call that is due needs no Python. It changes nothing.
  [[nodiscard]] virtual bool IsOrdinary(const Workplace& place) = 0;

  // Only after IsOrdinary.
  virtual void Run(const Workplace& place) = 0;
};

// A routine at the first step at or after each multiple of `ns / per` nanoseconds of episode time.
struct TimedRoutine {
  std::shared_ptr<Routine> routine;
  std::int64_t ns = 1;
  std::int64_t per = 1;
  int stage = 0;
  std::int64_t due_ns = 0;

  void Plan(std::int64_t now_ns) {
    if (per == 1) {
      due_ns = now_ns - (now_ns % ns) + ns;
      return;
    }
    using Wide = __int128_t;
    const Wide multiple = (Wide{now_ns} * per / ns) + 1;
    due_ns = static_cast<std::int64_t>(((multiple * ns) + per - 1) / per);
  }
};

}  // namespace mujoco_ros
