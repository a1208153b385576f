// Both functions throw if a controller fails. They wait for the thread that runs the cycles, so
// they need another.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "controller_manager/controller_manager.hpp"

namespace mujoco_ros::control {

// Loads and configures these controllers, and activates them together.
void Spawn(controller_manager::ControllerManager& manager, const std::vector<std::string>& names);

// Deactivates the active controllers, configures them and the inactive ones anew, and activates
// them again. Only a new configuration clears such things as odometry.
// One that cannot be configured twice joins `loaded_anew`, and is unloaded and loaded instead.
void Restart(controller_manager::ControllerManager& manager, std::set<std::string>& loaded_anew,
             const std::function<void()>& while_inactive);

}  // namespace mujoco_ros::control
