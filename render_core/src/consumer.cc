#include "mujoco_ros_render_core/consumer.h"

#include <utility>

namespace mujoco_ros {

Consumer::Consumer(std::shared_ptr<FrameBoundary> boundary, Kind kind, std::size_t depth)
    : boundary_(std::move(boundary)), kind_(kind), depth_(depth) {}

bool Consumer::HasRoom() const {
  const std::scoped_lock lock(mutex_);
  return kind_ == Kind::kHistory || captures_.size() < depth_;
}

void Consumer::Push(Capture capture) {
  const std::scoped_lock lock(mutex_);
  if (kind_ == Kind::kHistory && !captures_.empty() && captures_.back().id == capture.id) {
    captures_.pop_back();
  }
  captures_.push_back(std::move(capture));
  if (captures_.size() > depth_) captures_.pop_front();
}

std::optional<Capture> Consumer::Pop() {
  const std::scoped_lock lock(mutex_);
  if (captures_.empty()) return std::nullopt;
  Capture capture = std::move(captures_.front());
  captures_.pop_front();
  boundary_->NoteRelease();
  return capture;
}

std::vector<Capture> Consumer::Captures() const {
  const std::scoped_lock lock(mutex_);
  return {captures_.begin(), captures_.end()};
}

}  // namespace mujoco_ros
