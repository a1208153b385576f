#include "starting.h"

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "controller_manager_msgs/srv/switch_controller.hpp"
#include "lifecycle_msgs/msg/state.hpp"
#include "manager_internals.h"
#include "node_clock.h"

namespace mujoco_ros::control {
namespace {

using controller_manager::ControllerManager;
using lifecycle_msgs::msg::State;
using Names = std::vector<std::string>;
using Parameters = std::vector<rclcpp::Parameter>;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kSwitchTimeout{30};
constexpr std::chrono::milliseconds kLongestTimer{250};

Names InState(const ControllerManager& manager, std::uint8_t state) {
  Names names;
  for (const auto& controller : manager.get_loaded_controllers()) {
    if (controller.c->get_lifecycle_state().id() == state) names.push_back(controller.info.name);
  }
  return names;
}

// `parameters` replace those of its files, which may have been changed while it ran.
void LoadAndConfigure(ControllerManager& manager, const std::string& name,
                      const Parameters& parameters = {}) {
  const auto controller = manager.load_controller(name);
  if (!controller) throw std::runtime_error("controller '" + name + "' could not be loaded");
  const auto node = controller->get_node();
  SetClock(*node->get_clock(), manager.now().nanoseconds());
  for (const rclcpp::Parameter& parameter : parameters) {
    rclcpp::Parameter present;
    if (node->get_parameter(parameter.get_name(), present) && present != parameter) {
      node->set_parameter(parameter);
    }
  }
  if (manager.configure_controller(name) != controller_interface::return_type::OK) {
    throw std::runtime_error("controller '" + name + "' could not be configured");
  }
}

Parameters ParametersOf(const rclcpp_lifecycle::LifecycleNode& node) {
  Parameters parameters;
  for (const std::string& name : node.list_parameters({}, 0).names) {
    rclcpp::Parameter parameter;
    if (node.get_parameter(name, parameter)) parameters.push_back(parameter);
  }
  return parameters;
}

void Switch(ControllerManager& manager, const Names& start, const Names& stop) {
  if (start.empty() && stop.empty()) return;
  constexpr int kStrict = controller_manager_msgs::srv::SwitchController::Request::STRICT;
  std::string reason;
  if (manager.switch_controller_cb(start, stop, kStrict, true, kSwitchTimeout, reason) !=
      controller_interface::return_type::OK) {
    throw std::runtime_error("the controllers could not be switched: " + reason);
  }
}

// A controller aborts its goal when it is deactivated, but tells the client only from a wall timer.
// Unloading would end its action server before that, and leave the client waiting.
void AwaitTimers(rclcpp::CallbackGroup& group) {
  const auto deadline = Clock::now() + kLongestTimer;
  std::vector<rclcpp::TimerBase::SharedPtr> timers;
  group.find_timer_ptrs_if([&timers](const rclcpp::TimerBase::SharedPtr& timer) {
    if (timer->is_steady() && timer->time_until_trigger() < kLongestTimer) timers.push_back(timer);
    return false;
  });
  for (const auto& timer : timers) {
    const auto due = Clock::now() + timer->time_until_trigger();
    const auto has_run = [&] {
      const auto now = Clock::now();
      return now > due && !timer->is_ready() && group.can_be_taken_from();
    };
    while (!has_run() && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace

void Spawn(ControllerManager& manager, const Names& names) {
  const std::scoped_lock lock(ServicesMutex(manager));
  for (const std::string& name : names) LoadAndConfigure(manager, name);
  Switch(manager, names, {});
}

void Restart(ControllerManager& manager, const std::function<void()>& while_inactive) {
  const std::scoped_lock lock(ServicesMutex(manager));
  const Names active = InState(manager, State::PRIMARY_STATE_ACTIVE);
  Switch(manager, {}, active);
  while_inactive();
  std::map<std::string, Parameters> parameters;
  for (const auto& controller : manager.get_loaded_controllers()) {
    const auto node = controller.c->get_node();
    AwaitTimers(*node->get_node_base_interface()->get_default_callback_group());
    parameters[controller.info.name] = ParametersOf(*node);
  }
  const Names configured = InState(manager, State::PRIMARY_STATE_INACTIVE);
  for (const std::string& name : configured) manager.unload_controller(name);
  for (const std::string& name : configured) LoadAndConfigure(manager, name, parameters[name]);
  Switch(manager, active, {});
}

}  // namespace mujoco_ros::control
