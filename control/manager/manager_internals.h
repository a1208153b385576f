// All that is needed of the controller manager's private side.
#pragma once

#include <mutex>
#include <vector>

#include "controller_manager/controller_manager.hpp"

namespace mujoco_ros::control {

// The controllers of the coming cycle. For the thread that runs the cycles.
const std::vector<controller_manager::ControllerSpec>& CycleControllers(
    controller_manager::ControllerManager& manager);

// Lets a switch go ahead, if one is waiting. For the thread that runs the cycles.
void AllowSwitch(controller_manager::ControllerManager& manager);

// Held by each of the manager's services while it runs.
std::mutex& ServicesMutex(controller_manager::ControllerManager& manager);

}  // namespace mujoco_ros::control
