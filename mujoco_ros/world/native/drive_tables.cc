// A drive's commands as plain numbers. mujoco_ros/recording/drive_tables.py reads them.
#include "drive.h"

namespace mujoco_ros {
namespace {

template <typename... Values>
void AddRow(std::vector<double>& table, Values... values) {
  (table.push_back(static_cast<double>(values)), ...);
}

}  // namespace

void Drive::GetTables(DriveTables& tables) const {
  for (std::vector<double>& table : tables) table.clear();
  auto& [motors, followers, laws, reaches, muted, caps, ramps, offsets] = tables;
  for (const Motor& motor : given_motors_) {
    AddRow(motors, motor.joint, motor.actuator, motor.tendon, motor.speed);
    for (const auto& [joint, factor] : motor.followers) {
      AddRow(followers, motor.joint, joint, factor);
    }
  }
  for (const JointLaw& law : commanded_) {
    AddRow(laws, law.joint, law.mode, law.position, law.velocity, law.effort, law.kp, law.kd,
           law.kp_by_inertia, law.kd_by_inertia, law.low, law.high, law.cap);
    for (const Reach& one : law.reach) {
      AddRow(reaches, law.joint, one.low, one.high, one.kp, one.kv, one.least, one.most);
    }
  }
  for (const int actuator : muted_) AddRow(muted, actuator);
  for (const auto& [joint, limit] : caps_) AddRow(caps, joint, limit);
  for (const Ramp& ramp : ramps_) {
    AddRow(ramps, ramp.joint, ramp.start, ramp.duration, ramp.position, ramp.velocity, ramp.effort);
  }
  for (const auto& [ramp, address, offset] : control_offsets_) {
    AddRow(offsets, ramp, address, offset);
  }
}

void Drive::GetControls(std::vector<double>& controls) const {
  controls.assign(data_->ctrl, data_->ctrl + model_->nu);
  for (std::size_t i = 0; i < control_offsets_.size(); ++i) {
    controls[control_offsets_[i].address] = controls_[i];
  }
}

}  // namespace mujoco_ros
