#pragma once

#include <cstdint>
#include <mutex>

#include "rclcpp/clock.hpp"
#include "rclcpp/exceptions.hpp"

namespace mujoco_ros::control {

// The nodes' subscriptions to /clock are led here. That topic would lag behind the cycles.
constexpr const char* kSilentClock = "/clock:=/_mujoco_ros/silent_clock";

// For the clock of a node with `use_sim_time`.
inline void SetClock(rclcpp::Clock& clock, std::int64_t stamp_ns) {
  const std::scoped_lock lock(clock.get_clock_mutex());
  const rcl_ret_t result = rcl_set_ros_time_override(clock.get_clock_handle(), stamp_ns);
  if (result != RCL_RET_OK) rclcpp::exceptions::throw_from_rcl_error(result);
}

}  // namespace mujoco_ros::control
