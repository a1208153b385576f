#include "simulated_resources.h"

#include <memory>
#include <stdexcept>
#include <utility>

#include "hardware_interface/component_parser.hpp"

namespace mujoco_ros::control {
namespace {

// A block of this type names no plugin that would be loaded.
constexpr const char* kNoHardware = R"(<robot name="none"><link name="none"/>
  <ros2_control name="none" type="none"><hardware><plugin>none</plugin></hardware></ros2_control>
</robot>)";

}  // namespace

// The limits on commands go by that rate, and only the base class's own load can set it.
void SimulatedResources::TakeUpdateRate(hardware_interface::ResourceManagerParams params) {
  params.robot_description = kNoHardware;
  params.clock = get_clock();
  params.logger = get_logger();
  ResourceManager::load_and_initialize_components(params);
}

bool SimulatedResources::load_and_initialize_components(
    const hardware_interface::ResourceManagerParams& params) {
  TakeUpdateRate(params);
  const auto blocks =
      hardware_interface::parse_control_resources_from_urdf(params.robot_description);
  for (const hardware_interface::HardwareInfo& block : blocks) {
    if (get_components_status().count(block.name) != 0) {
      throw std::runtime_error("two <ros2_control> blocks are named '" + block.name + "'");
    }
    for (const auto& transmission : block.transmissions) robot_.AddTransmission(transmission);
    hardware_interface::HardwareComponentParams component;
    component.hardware_info = block;
    component.hardware_info.hardware_plugin_name = "mujoco_ros/SimulatedSystem";
    component.hardware_info.type = "system";
    component.hardware_info.is_async = false;
    component.hardware_info.rw_rate = 0;  // At every cycle.
    component.executor = params.executor;
    component.node_namespace = params.node_namespace;
    auto system = std::make_unique<SimulatedSystem>(robot_);
    systems_.push_back(system.get());
    import_component(std::move(system), component);
    if (system_components_size() != systems_.size()) {
      throw std::runtime_error("<ros2_control> block '" + block.name + "' was not accepted");
    }
  }
  components_are_loaded_and_initialized_ = true;
  return true;
}

}  // namespace mujoco_ros::control
