#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "mujoco_ros_render_core/capture.h"

namespace mujoco_ros {

// A bounded line of captures that one reader asked for. Thread-safe.
class Consumer {
 public:
  enum class Kind : std::uint8_t {
    kHistory,  // Keeps the newest `depth` captures.
    kQueue,    // Loses none: while it is full, the core takes no capture for it.
  };

  Consumer(std::shared_ptr<FrameBoundary> boundary, Kind kind, std::size_t depth);

  [[nodiscard]] bool HasRoom() const;
  void Push(Capture capture);
  std::optional<Capture> Pop();

  // Oldest first.
  [[nodiscard]] std::vector<Capture> Captures() const;

 private:
  const std::shared_ptr<FrameBoundary> boundary_;
  const Kind kind_;
  const std::size_t depth_;
  mutable std::mutex mutex_;
  std::deque<Capture> captures_;
};

}  // namespace mujoco_ros
