#pragma once

#include <mutex>
#include <vector>

#include "hardware_interface/resource_manager.hpp"
#include "robot_values.h"
#include "simulated_system.h"

namespace mujoco_ros::control {

// A resource manager that loads a SimulatedSystem in place of each hardware plugin.
class SimulatedResources : public hardware_interface::ResourceManager {
 public:
  SimulatedResources(const hardware_interface::ResourceManagerParams& params, RobotValues& robot)
      : ResourceManager(params, false), robot_(robot) {}

  using ResourceManager::load_and_initialize_components;
  bool load_and_initialize_components(
      const hardware_interface::ResourceManagerParams& params) override;

  [[nodiscard]] const std::vector<SimulatedSystem*>& systems() const { return systems_; }

  // Hold it around `read` and `write`, which do nothing while another thread has it.
  std::recursive_mutex& mutex() { return resources_lock_; }

 private:
  void TakeUpdateRate(hardware_interface::ResourceManagerParams params);

  RobotValues& robot_;
  std::vector<SimulatedSystem*> systems_;
};

}  // namespace mujoco_ros::control
