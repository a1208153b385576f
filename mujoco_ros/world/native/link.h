#pragma once

#include <mujoco/mujoco.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "drive.h"
#include "exchange.h"
#include "moment.h"
#include "readings.h"

namespace mujoco_ros {

// The simulation's side of one controller process: what to ask of it and when, and what to do with
// its answers. It outlasts a model, and is wired anew to each.
class Link {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Link(const exchange::Layout& layout);

  // `joints` has the id of each joint of the layout. `stage` is what the readings need.
  void Wire(Readings readings, std::vector<int> joints, int stage);

  // Each is asked for at the next chance. A start also drops the answer that is awaited, if any.
  void OweStart() { owed_ = exchange::Request::kStart; }
  void OweShow() { owed_ = owed_.value_or(exchange::Request::kShow); }

  // What there is to ask at that moment. `may_tick` is whether a step is about to be taken.
  [[nodiscard]] std::optional<exchange::Request> Due(const Moment& now, bool may_tick) const;
  void Post(exchange::Request request, const Moment& now, const mjData* data, const Drive& drive);

  // Waits for the answer, and hands a tick's commands to the drive. False if it has not come.
  bool Collect(Clock::time_point deadline, Drive& drive);

  [[nodiscard]] bool is_waiting() const { return posted_.has_value(); }
  [[nodiscard]] bool is_starting() const {
    return owed_ == exchange::Request::kStart || posted_ == exchange::Request::kStart;
  }
  [[nodiscard]] int stage() const { return stage_; }
  [[nodiscard]] int descriptor() const { return end_.descriptor(); }
  [[nodiscard]] std::int64_t rate() const { return rate_; }
  [[nodiscard]] std::int64_t ticks() const { return ticks_; }
  [[nodiscard]] std::int64_t requests() const { return requests_; }

  // No step is taken until Python has taken these: the commands that the drive has no stream for,
  // by their joint's place in the layout, and the process's report of a failure.
  [[nodiscard]] bool has_news() const { return !unplanned_.empty() || !failure_.empty(); }
  std::vector<std::pair<int, Command>> TakeUnplanned() { return std::exchange(unplanned_, {}); }
  std::string TakeFailure() { return std::exchange(failure_, {}); }

 private:
  void TakeCommands(Drive& drive);
  void PlanNextTick();

  exchange::SimulatorEnd end_;
  std::size_t state_count_;
  Readings readings_;
  std::vector<int> joints_;
  std::vector<bool> is_commanded_;
  int stage_ = 0;
  std::optional<exchange::Request> owed_ = exchange::Request::kStart;
  std::optional<exchange::Request> posted_;
  Moment posted_at_;
  std::int64_t rate_ = 0;
  std::int64_t next_tick_ns_ = 0;  // Episode time.
  std::int64_t ticks_ = 0;
  std::int64_t requests_ = 0;
  std::vector<std::pair<int, Command>> unplanned_;
  std::string failure_;
};

}  // namespace mujoco_ros
