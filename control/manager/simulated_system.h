#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <vector>

#include "hardware_interface/system_interface.hpp"
#include "robot_values.h"

namespace mujoco_ros::control {

// Stands in for the hardware plugin of one <ros2_control> block.
//
// A joint follows those of its command interfaces that a controller has claimed. What is not
// simulated, such as a <gpio>, holds its initial value, or the last command of the same name.
class SimulatedSystem : public hardware_interface::SystemInterface {
 public:
  using Names = std::vector<std::string>;
  using Result = hardware_interface::return_type;

  explicit SimulatedSystem(RobotValues& robot) : robot_(robot) {}

  std::vector<hardware_interface::StateInterface::ConstSharedPtr> on_export_state_interfaces()
      override;
  std::vector<hardware_interface::CommandInterface::SharedPtr> on_export_command_interfaces()
      override;
  Result perform_command_mode_switch(const Names& start, const Names& stop) override;
  Result read(const rclcpp::Time& time, const rclcpp::Duration& period) override;
  Result write(const rclcpp::Time& time, const rclcpp::Duration& period) override;

  // The same as `read`, but outside a control cycle.
  void ShowStates();

  // Gives every interface its initial value again.
  void StartAfresh();

 private:
  struct State {
    hardware_interface::StateInterface::SharedPtr handle;
    double initial = 0;
    const double* simulated = nullptr;
  };

  struct Command {
    hardware_interface::CommandInterface::SharedPtr handle;
    double initial = 0;
    double* simulated = nullptr;
    hardware_interface::StateInterface* echo = nullptr;
    std::atomic<bool> is_claimed{false};  // A switch may run beside a control cycle.
  };

  RobotValues& robot_;
  std::vector<State> states_;
  std::deque<Command> commands_;
};

}  // namespace mujoco_ros::control
