#pragma once

#include <cstdint>

namespace mujoco_ros {

// The time of a state, in each of the ways that it is counted.
struct Moment {
  std::int64_t episode_ns = 0;
  std::int64_t stamp_ns = 0;
  std::int64_t episode_steps = 0;
};

}  // namespace mujoco_ros
