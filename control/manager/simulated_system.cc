#include "simulated_system.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "interface_value.h"

namespace mujoco_ros::control {
namespace {

constexpr double kNothing = std::numeric_limits<double>::quiet_NaN();

bool Has(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// A joint's effort goes by three names.
std::string SimulatedName(const hardware_interface::Handle& handle) {
  const std::string& kind = handle.get_interface_name();
  const bool is_effort = kind == "torque" || kind == "force";
  return is_effort ? handle.get_prefix_name() + "/effort" : handle.get_name();
}

}  // namespace

std::vector<hardware_interface::StateInterface::ConstSharedPtr>
SimulatedSystem::on_export_state_interfaces() {
  std::vector<hardware_interface::StateInterface::ConstSharedPtr> exported;
  for (const auto* components : {&info_.joints, &info_.sensors, &info_.gpios}) {
    for (const auto& component : *components) {
      for (const auto& interface : component.state_interfaces) {
        const hardware_interface::InterfaceDescription description(component.name, interface);
        auto handle = std::make_shared<hardware_interface::StateInterface>(description);
        const double initial = interface.initial_value.empty() ? 0 : ValueOf(*handle);
        SetValue(*handle, initial);
        states_.push_back({handle, initial, robot_.State(SimulatedName(*handle))});
        exported.push_back(handle);
      }
    }
  }
  return exported;
}

std::vector<hardware_interface::CommandInterface::SharedPtr>
SimulatedSystem::on_export_command_interfaces() {
  std::vector<hardware_interface::CommandInterface::SharedPtr> exported;
  for (const auto* components : {&info_.joints, &info_.gpios}) {
    for (const auto& component : *components) {
      for (const auto& interface : component.command_interfaces) {
        const hardware_interface::InterfaceDescription description(component.name, interface);
        Command& command = commands_.emplace_back();
        command.handle = std::make_shared<hardware_interface::CommandInterface>(description);
        command.simulated = robot_.Command(SimulatedName(*command.handle));
        command.initial = command.simulated ? kNothing : ValueOf(*command.handle);
        for (const State& state : states_) {
          const bool is_namesake = state.handle->get_name() == command.handle->get_name();
          if (is_namesake && !state.simulated) command.echo = state.handle.get();
        }
        exported.push_back(command.handle);
      }
    }
  }
  return exported;
}

SimulatedSystem::Result SimulatedSystem::perform_command_mode_switch(const Names& start,
                                                                     const Names& stop) {
  for (Command& command : commands_) {
    if (Has(stop, command.handle->get_name())) command.is_claimed = false;
    if (Has(start, command.handle->get_name())) {
      // The joint may have moved since the last controller left its command there.
      if (command.simulated) SetValue(*command.handle, kNothing);
      command.is_claimed = true;
    }
  }
  return Result::OK;
}

SimulatedSystem::Result SimulatedSystem::read(const rclcpp::Time& /*time*/,
                                              const rclcpp::Duration& /*period*/) {
  ShowStates();
  return Result::OK;
}

SimulatedSystem::Result SimulatedSystem::write(const rclcpp::Time& /*time*/,
                                               const rclcpp::Duration& /*period*/) {
  for (const Command& command : commands_) {
    if (!command.is_claimed) continue;
    const double value = ValueOf(*command.handle);
    if (std::isnan(value)) continue;
    if (command.simulated) *command.simulated = value;
    if (command.echo) SetValue(*command.echo, value);
  }
  return Result::OK;
}

void SimulatedSystem::ShowStates() {
  for (const State& state : states_) {
    if (state.simulated) SetValue(*state.handle, *state.simulated);
  }
}

void SimulatedSystem::StartAfresh() {
  for (const State& state : states_) SetValue(*state.handle, state.initial);
  for (const Command& command : commands_) SetValue(*command.handle, command.initial);
  ShowStates();
}

}  // namespace mujoco_ros::control
