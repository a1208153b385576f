// Both functions throw if a controller fails. They wait for the thread that runs the cycles, so
// they need another.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "controller_manager/controller_manager.hpp"

namespace mujoco_ros::control {

// Loads and configures these controllers, and activates them together.
void Spawn(controller_manager::ControllerManager& manager, const std::vector<std::string>& names);

// Replaces each controller that is active or inactive by a new one with the same parameters, in the
// same state. Nothing less clears all that it remembers: diff_drive_controller keeps its wheels'
// last positions even through a cleanup.
void Restart(controller_manager::ControllerManager& manager,
             const std::function<void()>& while_inactive);

}  // namespace mujoco_ros::control
