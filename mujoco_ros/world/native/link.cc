#include "link.h"

#include <algorithm>
#include <ratio>
#include <stdexcept>

namespace mujoco_ros {

using exchange::Request;

Link::Link(const exchange::Layout& layout)
    : end_(layout), state_count_(layout.states.size()), is_commanded_(layout.joints.size()) {}

void Link::Wire(Readings readings, std::vector<int> joints, int stage) {
  if (readings.size() != state_count_ || joints.size() != is_commanded_.size()) {
    throw std::invalid_argument("the wiring does not fit the layout");
  }
  readings_ = std::move(readings);
  joints_ = std::move(joints);
  stage_ = stage;
}

std::optional<Request> Link::Due(const Moment& now, bool may_tick) const {
  if (is_waiting()) return std::nullopt;
  if (now.stamp_ns < posted_at_.stamp_ns) return Request::kStart;  // Controllers remember stamps.
  if (owed_ != Request::kStart && may_tick && now.episode_ns >= next_tick_ns_)
    return Request::kTick;
  return owed_;
}

void Link::Post(Request request, const Moment& now, const mjData* data, const Drive& drive) {
  readings_.Read(data, drive.force(), now.episode_steps, end_.states());
  end_.Post(request, now.stamp_ns);
  posted_ = request;
  posted_at_ = now;
  owed_.reset();
  ++requests_;
}

bool Link::Collect(Clock::time_point deadline, Drive& drive) {
  if (!end_.Await(deadline - Clock::now())) return false;
  const std::optional<Request> request = std::exchange(posted_, std::nullopt);
  if (owed_ == Request::kStart) return true;
  failure_ = end_.failure();
  if (request == Request::kStart) {
    rate_ = std::min<std::int64_t>(end_.rate(), std::nano::den);
    next_tick_ns_ = 0;
    is_commanded_.assign(is_commanded_.size(), false);
  } else if (request == Request::kTick && failure_.empty()) {
    TakeCommands(drive);
    PlanNextTick();
    ++ticks_;
  }
  return true;
}

void Link::TakeCommands(Drive& drive) {
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    Command command;
    std::copy_n(end_.commands() + (i * exchange::kCommandSize), command.size(), command.begin());
    const bool is_commanded = PartsOf(command) != 0;
    const bool is_news = is_commanded ? !drive.Follow(joints_[i], command) : is_commanded_[i];
    if (is_news) unplanned_.emplace_back(static_cast<int>(i), command);
    is_commanded_[i] = is_commanded;
  }
}

// At the next multiple of the period, which need not be a whole number of nanoseconds.
void Link::PlanNextTick() {
  constexpr std::int64_t kSecond = std::nano::den;
  const std::int64_t rate = std::max<std::int64_t>(rate_, 1);
  const std::int64_t within_second = posted_at_.episode_ns % kSecond;
  const std::int64_t tick = (within_second * rate / kSecond) + 1;
  next_tick_ns_ = posted_at_.episode_ns - within_second + (((tick * kSecond) + rate - 1) / rate);
}

}  // namespace mujoco_ros
