#include "drive.h"

#include <algorithm>
#include <cstddef>

namespace mujoco_ros {
namespace {

// The last actuator group that MuJoCo can disable.
constexpr int kMutedGroup = 30;

bool IsAdaptive(const JointLaw& law) { return law.kp_by_inertia || law.kd_by_inertia; }

}  // namespace

void Drive::Set(std::vector<JointLaw> laws, const std::vector<int>& muted,
                const std::vector<std::pair<int, double>>& caps) {
  laws_ = std::move(laws);
  applied_.resize(laws_.size());
  inertia_.assign(laws_.size(), 1);
  adaptive_ = std::any_of(laws_.begin(), laws_.end(), IsAdaptive);
  std::fill(force_.begin(), force_.end(), 0);
  mutes_.clear();
  for (const int actuator : muted) mutes_.push_back({actuator, 0});
  caps_.clear();
  for (const auto& [joint, limit] : caps) caps_.push_back({joint, limit, false, 0, 0});
}

void Drive::Engage() {
  for (std::size_t i = 0; i < laws_.size(); ++i) {
    applied_[i] = data_->qfrc_applied[model_->jnt_dofadr[laws_[i].joint]];
  }
  disabled_groups_ = model_->opt.disableactuator;
  if (!mutes_.empty()) model_->opt.disableactuator |= 1 << kMutedGroup;
  for (Mute& mute : mutes_) {
    mute.group = std::exchange(model_->actuator_group[mute.actuator], kMutedGroup);
  }
  for (Cap& cap : caps_) {
    mjtNum* range = model_->jnt_actfrcrange + (2L * cap.joint);
    cap.limited = std::exchange(model_->jnt_actfrclimited[cap.joint], true);
    cap.low = std::exchange(range[0], cap.limited ? std::max(range[0], -cap.limit) : -cap.limit);
    cap.high = std::exchange(range[1], cap.limited ? std::min(range[1], cap.limit) : cap.limit);
  }
}

// What the joint feels while all others are free. It can differ a thousandfold between poses.
void Drive::MeasureInertia() {
  for (std::size_t i = 0; i < laws_.size(); ++i) {
    if (!IsAdaptive(laws_[i])) continue;
    const int dof = model_->jnt_dofadr[laws_[i].joint];
    unit_force_[dof] = 1;
    mj_solveM(model_, data_, response_.data(), unit_force_.data(), 1);
    unit_force_[dof] = 0;
    inertia_[i] = 1 / std::max(response_[dof], mjMINVAL);
  }
}

void Drive::Apply() {
  const bool enabled = (model_->opt.disableflags & mjDSBL_ACTUATION) == 0;
  for (std::size_t i = 0; i < laws_.size(); ++i) {
    const JointLaw& law = laws_[i];
    const int dof = model_->jnt_dofadr[law.joint];
    const double position = data_->qpos[model_->jnt_qposadr[law.joint]];
    const double velocity = data_->qvel[dof];
    const double kp = law.kp_by_inertia ? law.kp * inertia_[i] : law.kp;
    const double kd = law.kd_by_inertia ? law.kd * inertia_[i] : law.kd;
    const double wanted =
        law.effort + (kp * (law.position - position)) + (kd * (law.velocity - velocity));
    const double spent = (law.reach.kp * position) + (law.reach.kv * velocity);
    const double force = std::min(std::max(wanted, law.reach.low - spent), law.reach.high - spent);
    force_[dof] = enabled ? std::min(std::max(force, law.low), law.high) : 0;
    data_->qfrc_applied[dof] = applied_[i] + force_[dof];
  }
}

void Drive::Disengage() {
  for (std::size_t i = 0; i < laws_.size(); ++i) {
    data_->qfrc_applied[model_->jnt_dofadr[laws_[i].joint]] = applied_[i];
  }
  model_->opt.disableactuator = disabled_groups_;
  for (const Mute& mute : mutes_) model_->actuator_group[mute.actuator] = mute.group;
  for (const Cap& cap : caps_) {
    model_->jnt_actfrclimited[cap.joint] = cap.limited;
    model_->jnt_actfrcrange[2L * cap.joint] = cap.low;
    model_->jnt_actfrcrange[(2L * cap.joint) + 1] = cap.high;
  }
}

}  // namespace mujoco_ros
