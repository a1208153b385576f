#include "motors.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace mujoco_ros {
namespace {

// The last stretch to a target is covered at this rate, in 1/s, or at most this share in a step.
constexpr double kApproachRate = 100;
constexpr double kMostInOneStep = 0.5;
// A motor plans to brake with this share of its spare force. The rest is for what the plan leaves
// out: a payload, and the other joints' accelerations.
constexpr double kBrakingShare = 0.4;
constexpr double kLeastSpareForce = 0.1;
// It accelerates no harder than takes this share of another motor's spare force, or it would drag
// weaker joints past their limits. But it may always have this much, in rad/s^2 or m/s^2.
constexpr double kDraggingShare = 0.25;
constexpr double kLeastAcceleration = 5;
// How far a motor, a stop or a mimic gives under the motor's full force, in rad or m.
constexpr double kGive = 2e-5;
// Stands in for the force of a motor without a limit; and no more than this is planned for.
constexpr double kUnlimitedForce = 1e6;
constexpr double kMostPlannedForce = 1e3;
// A rigid row is this much stiffer than the joint's inertia, at least and at most.
constexpr double kLeastRigidity = 1e4;
constexpr double kMostRigidity = 1e9;
// A robot's link counts as at least this heavy in a contact, in kg.
constexpr double kLeastMass = 1;
// The step for which a robot's contacts are set.
constexpr double kRigidContactStep = 0.002;

double Rate(const mjModel* model) {
  return std::min(kApproachRate, kMostInOneStep / model->opt.timestep);
}

// The highest speed from which braking at `deceleration` still ends within `distance`.
double ApproachSpeed(double distance, double deceleration, double rate) {
  const double last_stretch = deceleration / (rate * rate);
  if (distance <= last_stretch) return rate * distance;
  return std::sqrt(deceleration * ((2 * distance) - last_stretch));
}

double DiagonalInertia(const mjModel* model, const mjData* data, int dof) {
  return data->M[model->M_rowadr[dof] + model->M_rownnz[dof] - 1];
}

}  // namespace

void Motors::Set(const std::vector<Motor>& motors) {
  states_.clear();
  by_joint_.assign(model_->njnt, -1);
  by_tendon_.assign(model_->ntendon, -1);
  for (const Motor& motor : motors) {
    by_joint_[motor.joint] = by_tendon_[motor.tendon] = static_cast<int>(states_.size());
    states_.push_back({motor, model_->jnt_dofadr[motor.joint]});
  }
  std::vector<bool> trees(model_->ntree);
  for (const State& state : states_) trees[model_->dof_treeid[state.dof]] = true;
  bodies_.assign(model_->nbody, false);
  for (int body = 0; body < model_->nbody; ++body) {
    bodies_[body] = model_->body_treeid[body] >= 0 && trees[model_->body_treeid[body]];
  }
}

std::vector<JointLaw*> Motors::Take(std::vector<JointLaw>& laws) {
  for (State& state : states_) state.law = nullptr;
  std::vector<JointLaw*> others;
  for (JointLaw& law : laws) {
    if (empty() || by_joint_[law.joint] < 0) {
      others.push_back(&law);
    } else {
      states_[by_joint_[law.joint]].law = &law;
    }
  }
  return others;
}

void Motors::Engage() {
  if (empty()) return;
  // These two integrators build the rows anew within a step. The motors are solved without them.
  integrator_ = model_->opt.integrator;
  rebuilds_rows_ = integrator_ == mjINT_RK4 || integrator_ > mjINT_IMPLICITFAST;
  if (rebuilds_rows_) flags_.Set(model_->opt.integrator, mjINT_EULER);
  KeepRowsEnabled();
  KeepContactsStable();
  // MuJoCo makes a contact as soft as its bodies are light, but a motor stands behind these.
  for (int body = 0; body < model_->nbody; ++body) {
    mjtNum& inverse_mass = model_->body_invweight0[2L * body];
    if (bodies_[body] && inverse_mass > 1 / kLeastMass) engaged_.Set(inverse_mass, 1 / kLeastMass);
  }
  dampers_.clear();
  for (State& state : states_) {
    state.bound = Bound(state);
    state.effort = model_->actuator_forcelimited[state.motor.actuator]
                       ? model_->actuator_forcerange[(2L * state.motor.actuator) + 1]
                       : kUnlimitedForce;
    EngageRow(state);
    EngageJoint(state.motor.joint, state.bound);
    for (const auto& [follower, multiplier] : state.motor.followers) {
      EngageJoint(follower, state.bound);
    }
  }
}

void Motors::Disengage() {
  held_.PutBack();
  guesses_.PutBack();
  engaged_.PutBack();
  flags_.PutBack();
}

// Whoever disables friction or constraints does not mean the motors.
void Motors::KeepRowsEnabled() {
  int flags = model_->opt.disableflags;
  if ((flags & (mjDSBL_CONSTRAINT | mjDSBL_FRICTIONLOSS)) == 0) return;
  if ((flags & mjDSBL_CONSTRAINT) != 0) flags |= mjDSBL_EQUALITY | mjDSBL_LIMIT | mjDSBL_CONTACT;
  flags_.Set(model_->opt.disableflags, flags & ~(mjDSBL_CONSTRAINT | mjDSBL_FRICTIONLOSS));
  for (int dof = 0; dof < model_->nv; ++dof) engaged_.Set(model_->dof_frictionloss[dof], 0);
  for (int tendon = 0; tendon < model_->ntendon; ++tendon) {
    engaged_.Set(model_->tendon_frictionloss[tendon], 0);
  }
}

// As MuJoCo's `refsafe` does for a time constant. A robot's contacts are given directly.
void Motors::KeepContactsStable() {
  const double step = model_->opt.timestep;
  if (step <= kRigidContactStep || (model_->opt.disableflags & mjDSBL_REFSAFE) != 0) return;
  for (int geom = 0; geom < model_->ngeom; ++geom) {
    mjtNum* reference = model_->geom_solref + (static_cast<std::ptrdiff_t>(mjNREF) * geom);
    if (reference[1] < -1 / step) {
      engaged_.Set(reference[0], std::max(reference[0], -1 / (4 * step * step)));
      engaged_.Set(reference[1], -1 / step);
    }
  }
}

double Motors::Bound(const State& state) const {
  const int joint = state.motor.joint;
  const int group = model_->actuator_group[state.motor.actuator];
  const bool group_is_off = group >= 0 && group < 31 && (model_->opt.disableactuator >> group & 1);
  if (group_is_off || (model_->opt.disableflags & mjDSBL_ACTUATION) != 0) return 0;
  double bound = kUnlimitedForce;
  if (model_->jnt_actfrclimited[joint]) bound = model_->jnt_actfrcrange[(2L * joint) + 1];
  return std::max(0.0, state.law ? std::min(bound, state.law->cap) : bound);
}

void Motors::EngageJoint(int joint, double bound) {
  const int dof = model_->jnt_dofadr[joint];
  const double step = model_->opt.timestep;
  // MuJoCo's integrators damp after the constraints are solved, so a motor would miss its velocity.
  // Implicit damping is the same as the explicit force, with this much more inertia.
  const bool damps = (model_->opt.disableflags & mjDSBL_DAMPER) == 0;
  const double damping = damps ? model_->dof_damping[dof] : 0;
  dampers_.push_back({dof, damping});
  if (damping > 0) {
    engaged_.Set(model_->dof_damping[dof], 0);
    engaged_.Set(model_->dof_armature[dof], model_->dof_armature[dof] + (step * damping));
    engaged_.Set(model_->dof_M0[dof], model_->dof_M0[dof] + (step * damping));
  }
  // MuJoCo makes a stop or a mimic as soft as the joint is light, whatever force it has to bear.
  const double force = std::clamp(bound, mjMINVAL, kMostPlannedForce);
  const double stiffness = 1 / (4 * step * step);
  const double weight = model_->dof_invweight0[dof];
  const double wanted = kGive * stiffness / force / (1 - mjMAXIMP);
  const double least = weight * kLeastRigidity / kMostRigidity;
  engaged_.Set(model_->dof_invweight0[dof], std::clamp(wanted, least, weight));
}

void Motors::EngageRow(State& state) {
  const int tendon = state.motor.tendon;
  const double step = model_->opt.timestep;
  const double inertia = 1 / std::max(model_->tendon_invweight0[tendon], mjMINVAL);
  double rigidity = std::min(state.bound, kMostPlannedForce) * step / (kGive * Rate(model_));
  rigidity = std::clamp(rigidity, kLeastRigidity * inertia, kMostRigidity * inertia);
  if (state.gives_force()) {
    // Each term is only as implicit as it must be, since that costs accuracy.
    const JointLaw& law = *state.law;
    state.kp = law.kp_by_inertia ? law.kp * inertia : law.kp;
    state.kd = law.kd_by_inertia ? law.kd * inertia : law.kd;
    state.implicit_kp = std::max(0.0, state.kp - (inertia / (4 * step * step)));
    const double implicit_kd = std::max(state.kd / 2, state.kd - (inertia / (4 * step)));
    rigidity = (step * implicit_kd) + (step * step * state.implicit_kp);
  }
  state.row = -1;
  state.has_row = state.bound > 0 && rigidity > inertia / kMostRigidity;
  engaged_.Set(model_->tendon_frictionloss[tendon], state.has_row ? state.bound : 0);
  if (!state.has_row) return;
  // MuJoCo takes D = d / (1 - d) / invweight. With `diagexact` it goes by d alone.
  const double impedance = std::clamp(rigidity / (rigidity + inertia), mjMINIMP, mjMAXIMP);
  engaged_.Set(model_->tendon_solimp_fri[static_cast<std::ptrdiff_t>(mjNIMP) * tendon], impedance);
  engaged_.Set(model_->tendon_solimp_fri[(mjNIMP * tendon) + 1], impedance);
  engaged_.Set(model_->tendon_invweight0[tendon], impedance / (1 - impedance) / rigidity);
}

double Motors::LawForce(const State& state) const {
  const JointLaw& law = *state.law;
  const double velocity = data_->qvel[state.dof];
  // RK4 moves a joint by its mean velocity. A spring that is held from the start would gain energy.
  const double ahead = integrator_ == mjINT_RK4 ? model_->opt.timestep / 2 : 0;
  const double position = data_->qpos[model_->jnt_qposadr[state.motor.joint]] + (ahead * velocity);
  return law.effort + (state.kp * (law.position - position)) +
         (state.kd * (law.velocity - velocity)) -
         (state.implicit_kp * model_->opt.timestep * velocity);
}

void Motors::Apply() {
  for (const auto& [dof, damping] : dampers_) {
    data_->qfrc_applied[dof] -= damping * data_->qvel[dof];
  }
  for (const State& state : states_) {
    if (!state.has_row) data_->qfrc_applied[state.dof] += Force(state);
  }
}

// What the motor has to move while the other motors hold still, or somewhat more.
double Motors::Inertia(const State& state) const {
  double root = std::sqrt(DiagonalInertia(model_, data_, state.dof));
  for (const auto& [follower, multiplier] : state.motor.followers) {
    const double own = DiagonalInertia(model_, data_, model_->jnt_dofadr[follower]);
    root += std::abs(multiplier) * std::sqrt(own);
  }
  return root * root;
}

void Motors::LimitAccelerations() {
  for (State& state : states_) {
    const double limit = state.gives_force() ? kUnlimitedForce : state.effort;
    const double load = std::abs(data_->qfrc_bias[state.dof]);
    state.to_spare = kDraggingShare * std::max(limit - load, kLeastSpareForce * limit);
    state.acceleration = mjMAXVAL;
  }
  for (State& state : states_) {
    const int first = model_->M_rowadr[state.dof];
    for (int entry = first; entry < first + model_->M_rownnz[state.dof] - 1; ++entry) {
      const int index = by_joint_[model_->dof_jntid[model_->M_colind[entry]]];
      if (index < 0) continue;
      State& above = states_[index];
      const double coupling = std::abs(data_->M[entry]) + mjMINVAL;
      state.acceleration = std::min(state.acceleration, above.to_spare / coupling);
      above.acceleration = std::min(above.acceleration, state.to_spare / coupling);
    }
  }
}

double Motors::WantedVelocity(const State& state) const {
  const Motor& motor = state.motor;
  const double position = data_->qpos[model_->jnt_qposadr[motor.joint]];
  const double rate = Rate(model_);
  const double inertia = Inertia(state);
  const double hardest = std::max(state.acceleration, kLeastAcceleration);
  // The fastest that it may move towards a point at this signed distance, and still stop there.
  const auto approach = [&](double distance) {
    const double sign = distance < 0 ? -1 : 1;
    const double pull = std::max(0.0, -sign * data_->qfrc_bias[state.dof]);
    const double spare = std::max(state.bound - pull, kLeastSpareForce * state.bound);
    const double deceleration = std::min(kBrakingShare * spare / inertia, hardest / 2);
    return sign * ApproachSpeed(sign * distance, deceleration, rate);
  };
  const mjtNum* range = model_->jnt_range + (2L * motor.joint);
  const bool limited = model_->jnt_limited[motor.joint] && range[0] < range[1];
  double wanted = state.law ? state.law->velocity : 0;
  if (!state.law || state.law->mode == JointLaw::kPosition) {
    const double target = data_->ctrl[model_->actuator_ctrladr[motor.actuator]];
    const double distance = std::abs(target) <= mjMAXVAL ? target - position : 0;
    const double back = approach(distance);
    if (wanted * distance >= 0) {
      wanted += back;
    } else {  // It has passed its target. The velocity must not carry it on and on.
      const double fading = wanted + (rate * distance);
      wanted = wanted > 0 ? std::max(fading, back) : std::min(fading, back);
    }
  }
  if (limited) {
    wanted =
        std::min(std::max(wanted, approach(range[0] - position)), approach(range[1] - position));
  }
  const double velocity = data_->qvel[state.dof];
  // To brake it may take all that the others have, since that changes with the pose.
  const double faster = hardest * model_->opt.timestep;
  const double slower = faster / kDraggingShare;
  wanted = std::clamp(wanted, velocity - (velocity > 0 ? slower : faster),
                      velocity + (velocity < 0 ? slower : faster));
  return std::clamp(wanted, -motor.speed, motor.speed);
}

void Motors::Aim() {
  guesses_.PutBack();
  LimitAccelerations();
  for (State& state : states_) state.row = -1;
  for (int row = data_->ne; !empty() && row < data_->ne + data_->nf; ++row) {
    if (data_->efc_type[row] != mjCNSTR_FRICTION_TENDON) continue;
    const int index = by_tendon_[data_->efc_id[row]];
    if (index < 0) continue;
    State& state = states_[index];
    state.row = row;
    if (state.gives_force()) {
      data_->efc_aref[row] = LawForce(state) / data_->efc_D[row];
      continue;
    }
    const double change = WantedVelocity(state) - data_->qvel[state.dof];
    data_->efc_aref[row] = change / model_->opt.timestep;
    // From any other guess, the solver would take the row for saturated, and need a round for each.
    guesses_.Set(data_->qacc_warmstart[state.dof], data_->efc_aref[row]);
  }
}

double Motors::Force(const State& state) const {
  if (state.has_row) return state.row < 0 ? 0 : data_->efc_force[state.row];
  return state.gives_force() ? std::clamp(LawForce(state), -state.bound, state.bound) : 0;
}

void Motors::Report() {
  if (empty()) return;
  for (const State& state : states_) {
    mjtNum& own = data_->actuator_force[model_->actuator_outadr[state.motor.actuator]];
    const double of_others = data_->qfrc_actuator[state.dof] - own;
    own = Force(state);
    data_->qfrc_actuator[state.dof] = of_others + own;
  }
}

bool Motors::must_hold_forces() const {
  if (empty()) return false;
  if (rebuilds_rows_) return true;
  return model_->opt.noslip_iterations > 0 &&
         std::any_of(states_.begin(), states_.end(),
                     [](const State& state) { return state.has_row && state.gives_force(); });
}

void Motors::ReleaseForces() {
  held_.PutBack();
  if (rebuilds_rows_) model_->opt.integrator = mjINT_EULER;
}

void Motors::HoldForces() {
  model_->opt.integrator = integrator_;
  for (const State& state : states_) {
    if (!state.has_row) continue;
    held_.Set(data_->qfrc_applied[state.dof], data_->qfrc_applied[state.dof] + Force(state));
    held_.Set(model_->tendon_frictionloss[state.motor.tendon], 0);
  }
}

}  // namespace mujoco_ros
