#include "drive.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "traction.h"

namespace mujoco_ros {
namespace {

// The last actuator group that MuJoCo can disable.
constexpr int kMutedGroup = 30;

bool IsAdaptive(const JointLaw* law) { return law->kp_by_inertia || law->kd_by_inertia; }

bool IsHuge(double value) { return std::abs(value) > mjMAXVAL; }

double WithinReach(const JointLaw& law, double force, double position, double velocity) {
  if (law.reach.empty()) return force;
  double low = 0;
  double high = 0;
  for (const Reach& one : law.reach) {
    const double spent = (one.kp * position) + (one.kv * velocity);
    low += std::clamp(one.low - spent, one.least, one.most);
    high += std::clamp(one.high - spent, one.least, one.most);
  }
  return std::clamp(force, low, high);
}

}  // namespace

void Drive::Set(std::vector<JointLaw> laws, std::vector<int> muted,
                std::vector<std::pair<int, double>> caps) {
  ++revision_;
  commanded_ = std::move(laws);
  laws_ = commanded_;
  by_forces_ = motors_.Take(laws_);
  inertia_.assign(by_forces_.size(), 1);
  adaptive_ = std::any_of(by_forces_.begin(), by_forces_.end(), IsAdaptive);
  std::fill(force_.begin(), force_.end(), 0);
  muted_ = std::move(muted);
  caps_ = std::move(caps);
  streams_.clear();
}

void Drive::SetStreams(const std::vector<Stream>& streams) {
  for (const Stream& stream : streams) streams_[stream.joint].stream = stream;
  for (std::size_t i = 0; i < laws_.size(); ++i) {
    const auto found = streams_.find(laws_[i].joint);
    if (found != streams_.end()) found->second.law = static_cast<int>(i);
  }
}

bool Drive::CanFollow(int joint, const Command& command) const {
  const auto found = streams_.find(joint);
  return found != streams_.end() && PartsOf(command) == found->second.stream.parts &&
         std::none_of(command.begin(), command.end(), IsHuge);
}

bool Drive::Follow(int joint, Command command) {
  if (!CanFollow(joint, command)) return false;
  auto& [stream, law_index, followed] = streams_.at(joint);
  command[1] = std::clamp(command[1], -stream.speed, stream.speed);
  ++revision_;
  followed = command;
  for (double& value : command) value = std::isnan(value) ? 0 : value;
  for (const auto& [address, offset, per_unit] : stream.controls) {
    data_->ctrl[address] =
        std::inner_product(command.begin(), command.end(), per_unit.begin(), offset);
  }
  if (law_index < 0) return true;
  for (JointLaw* law : {&commanded_[law_index], &laws_[law_index]}) {
    law->position = command[0];
    law->velocity = command[1];
    law->effort = command[2];
  }
  return true;
}

std::vector<std::pair<int, Command>> Drive::TakeFollowed() {
  std::vector<std::pair<int, Command>> commands;
  for (auto& [joint, streamed] : streams_) {
    if (streamed.followed) commands.emplace_back(joint, *streamed.followed);
    streamed.followed.reset();
  }
  return commands;
}

void Drive::SetRamps(std::vector<Ramp> ramps, std::vector<ControlOffset> controls) {
  ++revision_;
  ramps_ = std::move(ramps);
  control_offsets_ = std::move(controls);
  controls_.resize(control_offsets_.size());
  std::copy(commanded_.begin(), commanded_.end(), laws_.begin());
}

void Drive::SetMotors(const std::vector<Motor>& motors) {
  given_motors_ = motors;
  motors_.Set(motors);
  Set({}, {}, {});
}

void Drive::Engage() {
  if (applies_forces()) std::copy_n(data_->qfrc_applied, model_->nv, applied_.begin());
  if (!muted_.empty()) {
    integers_.Set(model_->opt.disableactuator, model_->opt.disableactuator | 1 << kMutedGroup);
  }
  for (const int actuator : muted_) integers_.Set(model_->actuator_group[actuator], kMutedGroup);
  for (const auto& [joint, limit] : caps_) {
    mjtNum* range = model_->jnt_actfrcrange + (2L * joint);
    const bool limited = model_->jnt_actfrclimited[joint];
    flags_.Set(model_->jnt_actfrclimited[joint], true);
    numbers_.Set(range[0], limited ? std::max(range[0], -limit) : -limit);
    numbers_.Set(range[1], limited ? std::min(range[1], limit) : limit);
  }
  for (std::size_t i = 0; i < control_offsets_.size(); ++i) {
    controls_[i] = data_->ctrl[control_offsets_[i].address];
    numbers_.Keep(data_->ctrl[control_offsets_[i].address]);
  }
  motors_.Engage();
}

void Drive::Disengage() {
  motors_.Disengage();
  numbers_.PutBack();
  integers_.PutBack();
  flags_.PutBack();
  if (applies_forces()) std::copy(applied_.begin(), applied_.end(), data_->qfrc_applied);
}

// What the joint feels while all others are free. It can differ a thousandfold between poses.
void Drive::MeasureInertia() {
  for (std::size_t i = 0; i < by_forces_.size(); ++i) {
    if (!IsAdaptive(by_forces_[i])) continue;
    const int dof = model_->jnt_dofadr[by_forces_[i]->joint];
    unit_force_[dof] = 1;
    mj_solveM(model_, data_, response_.data(), unit_force_.data(), 1);
    unit_force_[dof] = 0;
    inertia_[i] = 1 / std::max(response_[dof], mjMINVAL);
  }
}

void Drive::Aim() {
  if (adaptive_) {
    MeasureInertia();
    Apply();
  }
  motors_.Aim();
  if (!motors_.empty()) CorrectTraction(model_, data_, motors_.bodies());
}

void Drive::FollowRamps() {
  for (std::size_t i = 0; i < control_offsets_.size(); ++i) {
    const auto& [ramp, address, offset] = control_offsets_[i];
    data_->ctrl[address] = controls_[i] + (ramps_[ramp].Left(model_, data_) * offset);
  }
  for (const Ramp& ramp : ramps_) {
    const double left = ramp.Left(model_, data_);
    for (std::size_t i = 0; i < laws_.size(); ++i) {
      if (laws_[i].joint != ramp.joint) continue;
      laws_[i].position = commanded_[i].position + (left * ramp.position);
      laws_[i].velocity = commanded_[i].velocity + (left * ramp.velocity);
      laws_[i].effort = commanded_[i].effort + (left * ramp.effort);
    }
  }
}

void Drive::Apply() {
  FollowRamps();
  if (!applies_forces()) return;
  std::copy(applied_.begin(), applied_.end(), data_->qfrc_applied);
  const bool enabled = (model_->opt.disableflags & mjDSBL_ACTUATION) == 0;
  for (std::size_t i = 0; i < by_forces_.size(); ++i) {
    const JointLaw& law = *by_forces_[i];
    const int dof = model_->jnt_dofadr[law.joint];
    const double position = data_->qpos[model_->jnt_qposadr[law.joint]];
    const double velocity = data_->qvel[dof];
    const double kp = law.kp_by_inertia ? law.kp * inertia_[i] : law.kp;
    const double kd = law.kd_by_inertia ? law.kd * inertia_[i] : law.kd;
    const double wanted =
        law.effort + (kp * (law.position - position)) + (kd * (law.velocity - velocity));
    const double force =
        WithinReach(law, std::clamp(wanted, -law.cap, law.cap), position, velocity);
    force_[dof] = enabled ? std::min(std::max(force, law.low), law.high) : 0;
    data_->qfrc_applied[dof] += force_[dof];
  }
  motors_.Apply();
}

}  // namespace mujoco_ros
