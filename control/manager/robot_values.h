#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exchange.h"
#include "hardware_interface/hardware_info.hpp"
#include "pluginlib/class_loader.hpp"
#include "transmission_interface/transmission_loader.hpp"

namespace mujoco_ros::control {

// The simulated robot's states and commands, by the names of their interfaces.
//
// A simulated joint is a joint of the description, or else the actuator of one of its
// transmissions. Then the transmission gives the joint's states, and takes its commands.
class RobotValues {
 public:
  explicit RobotValues(const exchange::Layout& layout);

  // Does nothing unless its actuators are what is simulated.
  void AddTransmission(const hardware_interface::TransmissionInfo& info);

  // Where that value is kept, for good. Null if it is not simulated.
  [[nodiscard]] const double* State(const std::string& name) const;
  double* Command(const std::string& name);

  void TakeStates(const double* states);

  // Afterwards nothing is commanded, until the hardware writes again.
  void GiveCommands(double* commands);

 private:
  using Values = std::map<std::string, double>;
  using Loader = pluginlib::ClassLoader<transmission_interface::TransmissionLoader>;

  transmission_interface::TransmissionSharedPtr Connect(
      const hardware_interface::TransmissionInfo& info, Values& values);

  Values states_;
  Values commands_;
  std::vector<double*> shared_states_;  // In the order of the exchange.
  std::vector<double*> shared_commands_;
  std::unique_ptr<Loader> loader_;
  std::vector<transmission_interface::TransmissionSharedPtr> of_states_;
  std::vector<transmission_interface::TransmissionSharedPtr> of_commands_;
};

}  // namespace mujoco_ros::control
