#pragma once

#include <string>

namespace mujoco_ros::control {

// From now on, keeps the errors that this process logs. It also drops the manager's warnings about
// how it is set up here, which the user could do nothing about. Call it after rclcpp::init.
void TapLog();

// The first few errors since the last call, each on a line of its own.
std::string TakeLoggedErrors();

}  // namespace mujoco_ros::control
