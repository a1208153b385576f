#include "robot_values.h"

#include <array>
#include <limits>
#include <stdexcept>

namespace mujoco_ros::control {
namespace {

constexpr double kNothing = std::numeric_limits<double>::quiet_NaN();
constexpr std::array<const char*, exchange::kCommandSize> kParts{"position", "velocity", "effort"};

double* Add(std::map<std::string, double>& values, const std::string& name) {
  return &values.emplace(name, kNothing).first->second;
}

}  // namespace

RobotValues::RobotValues(const exchange::Layout& layout) {
  for (const std::string& name : layout.states) shared_states_.push_back(Add(states_, name));
  for (const std::string& joint : layout.joints) {
    for (const char* part : kParts) shared_commands_.push_back(Add(commands_, joint + "/" + part));
  }
}

void RobotValues::AddTransmission(const hardware_interface::TransmissionInfo& info) {
  if (info.joints.empty() || info.actuators.empty()) return;
  const bool has_joint = State(info.joints[0].name + "/position") != nullptr;
  if (has_joint || State(info.actuators[0].name + "/position") == nullptr) return;
  if (!loader_) {
    loader_ = std::make_unique<Loader>("transmission_interface",
                                       "transmission_interface::TransmissionLoader");
  }
  of_states_.push_back(Connect(info, states_));
  of_commands_.push_back(Connect(info, commands_));
}

transmission_interface::TransmissionSharedPtr RobotValues::Connect(
    const hardware_interface::TransmissionInfo& info, Values& values) {
  auto transmission = loader_->createSharedInstance(info.type)->load(info);
  if (!transmission) {
    throw std::runtime_error("transmission '" + info.name + "' is no valid " + info.type);
  }
  std::vector<transmission_interface::JointHandle> joints;
  std::vector<transmission_interface::ActuatorHandle> actuators;
  for (const char* part : kParts) {
    for (const auto& joint : info.joints) {
      joints.emplace_back(joint.name, part, Add(values, joint.name + "/" + part));
    }
    for (const auto& actuator : info.actuators) {
      actuators.emplace_back(actuator.name, part, Add(values, actuator.name + "/" + part));
    }
  }
  transmission->configure(joints, actuators);
  return transmission;
}

const double* RobotValues::State(const std::string& name) const {
  const auto found = states_.find(name);
  return found == states_.end() ? nullptr : &found->second;
}

double* RobotValues::Command(const std::string& name) {
  const auto found = commands_.find(name);
  return found == commands_.end() ? nullptr : &found->second;
}

void RobotValues::TakeStates(const double* states) {
  for (double* state : shared_states_) *state = *states++;
  for (const auto& transmission : of_states_) transmission->actuator_to_joint();
}

void RobotValues::GiveCommands(double* commands) {
  for (const auto& transmission : of_commands_) transmission->joint_to_actuator();
  for (const double* command : shared_commands_) *commands++ = *command;
  for (auto& [name, command] : commands_) command = kNothing;
}

}  // namespace mujoco_ros::control
