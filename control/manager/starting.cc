#include "starting.h"

#include <chrono>
#include <cstdint>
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

bool Configure(ControllerManager& manager, const std::string& name) {
  return manager.configure_controller(name) == controller_interface::return_type::OK;
}

void LoadAndConfigure(ControllerManager& manager, const std::string& name) {
  const auto controller = manager.load_controller(name);
  if (!controller) throw std::runtime_error("controller '" + name + "' could not be loaded");
  SetClock(*controller->get_node()->get_clock(), manager.now().nanoseconds());
  if (!Configure(manager, name)) {
    throw std::runtime_error("controller '" + name + "' could not be configured");
  }
}

void ConfigureAnew(ControllerManager& manager, const std::string& name,
                   std::set<std::string>& loaded_anew) {
  if (loaded_anew.count(name) == 0) {
    if (Configure(manager, name)) return;
    loaded_anew.insert(name);
    RCLCPP_WARN(manager.get_logger(),
                "Controller '%s' cannot be configured twice. It is loaded anew at each reset, with "
                "the parameters of its files.",
                name.c_str());
  }
  manager.unload_controller(name);
  LoadAndConfigure(manager, name);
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
// A new configuration would replace the action server before that, and leave the client waiting.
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

void Restart(ControllerManager& manager, std::set<std::string>& loaded_anew,
             const std::function<void()>& while_inactive) {
  const std::scoped_lock lock(ServicesMutex(manager));
  const Names active = InState(manager, State::PRIMARY_STATE_ACTIVE);
  Switch(manager, {}, active);
  while_inactive();
  for (const auto& controller : manager.get_loaded_controllers()) {
    AwaitTimers(*controller.c->get_node()->get_node_base_interface()->get_default_callback_group());
  }
  for (const std::string& name : InState(manager, State::PRIMARY_STATE_INACTIVE)) {
    ConfigureAnew(manager, name, loaded_anew);
  }
  Switch(manager, active, {});
}

}  // namespace mujoco_ros::control
