#include "stepper.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

#include "mujoco_guard.h"

namespace mujoco_ros {
namespace {

constexpr int kRollBackState = mjSTATE_TIME | mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_ACT;

// For how long one call waits for a link. The physics thread serves commands in between.
constexpr std::chrono::milliseconds kLinkPatience{10};

// MuJoCo's own test: not a number, or beyond mjMAXVAL. Returns the index, or -1.
int FirstBad(const mjtNum* values, mjtSize count) {
  const mjtNum* bad =
      std::find_if(values, values + count, [](mjtNum x) { return !(std::abs(x) <= mjMAXVAL); });
  return bad == values + count ? -1 : static_cast<int>(bad - values);
}

}  // namespace

Stepper::Stepper(mjModel* model, mjData* data)
    : model_(model),
      data_(data),
      drive_(model, data),
      last_good_(mj_stateSize(model, kRollBackState)) {}

// Outside such a call, the model and data show nothing of the stepper or the drive.
template <typename Function>
void Stepper::RunEngine(Function function) {
  const int flags = model_->opt.disableflags;
  model_->opt.disableflags |= mjDSBL_AUTORESET;
  drive_.Engage();
  Reapply();
  if (const auto error = Guarded(function)) {
    divergence_ = Divergence{"MuJoCo stopped with an error: " + *error};
    data_->pstack = data_->pbase = 0;  // The error left the engine's stack frames behind.
    if (in_step_) RollBack();
  }
  noslip_.PutBack();
  drive_.Disengage();
  model_->opt.disableflags = flags;
}

std::int64_t Stepper::Advance(std::int64_t steps, double seconds, Stage stage, Routines* routines) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  std::int64_t done = 0;
  divergence_.reset();
  if (tape_) tape_->NoteWrites(drive_);
  RunEngine([&] {
    while (done < steps && (links_.empty() || MeetLinks(true))) {
      if (tape_) tape_->NoteCommands(drive_);
      if (!Step()) break;
      if (tape_) tape_->NoteStep();
      now_ = {now_.episode_ns + step_ns_, now_.stamp_ns + step_ns_, now_.episode_steps + 1};
      const bool may_go_on = routines == nullptr || RunDue(*routines);
      if (++done == steps) {
        if (!divergence_) Compute(stage);
      } else if (!may_go_on || interrupted_.load(std::memory_order_relaxed) ||
                 Clock::now() > deadline) {
        break;
      }
    }
  });
  if (tape_) tape_->EndBatch(divergence_.has_value());
  interrupted_.store(false, std::memory_order_relaxed);
  return done;
}

bool Stepper::RunDue(Routines& routines) {
  return routines.RunDue(now_, data_, drive_, [this](int stage) {
    Compute(static_cast<Stage>(stage));
    return !divergence_;
  });
}

bool Stepper::RunRoutine(Routine& routine, Routines& routines) {
  const Workplace place{now_, data_, drive_, routines.mailbag()};
  if (!routine.IsOrdinary(place)) return false;
  routine.Run(place);
  return true;
}

void Stepper::SetMoment(const Moment& now, std::int64_t step_ns) {
  now_ = now;
  step_ns_ = step_ns;
}

bool Stepper::ServeLinks(bool may_tick) {
  bool is_done = false;
  divergence_.reset();
  RunEngine([&] { is_done = CheckState() && MeetLinks(may_tick); });
  return is_done;
}

// All are asked before any is waited for, so their processes work side by side.
bool Stepper::MeetLinks(bool may_tick) {
  const auto is_waiting = std::mem_fn(&Link::is_waiting);
  while (std::none_of(links_.begin(), links_.end(), std::mem_fn(&Link::has_news))) {
    if (!PostToLinks(may_tick)) return false;
    if (std::none_of(links_.begin(), links_.end(), is_waiting)) return true;
    const auto deadline = Link::Clock::now() + kLinkPatience;
    for (const auto& link : links_) {
      if (link->is_waiting()) link->Collect(deadline, drive_);
    }
    Reapply();
    stage_ = std::min(stage_, kMotion);
    if (std::any_of(links_.begin(), links_.end(), is_waiting)) break;
  }
  return false;
}

bool Stepper::PostToLinks(bool may_tick) {
  for (const auto& link : links_) {
    if (const auto request = link->Due(now_, may_tick)) {
      Compute(static_cast<Stage>(link->stage()));
      if (divergence_) return false;
      link->Post(*request, now_, data_, drive_);
    }
  }
  return true;
}

// The stages that would do this are not run again.
void Stepper::Reapply() {
  if (stage_ < kMotion) return;
  drive_.Apply();
  drive_.motors().Aim();
}

void Stepper::Refresh(Stage stage) {
  divergence_.reset();
  RunEngine([&] {
    if (CheckState()) Compute(stage);
  });
}

bool Stepper::Step() {
  mj_getState(model_, data_, last_good_.data(), kRollBackState);
  in_step_ = true;
  if (drive_.aims()) Compute(kMotion);
  Motors& motors = drive_.motors();
  if (motors.must_hold_forces()) {
    SolveForces(true);
    motors.HoldForces();
    mj_step(model_, data_);
    motors.ReleaseForces();
  } else if (stage_ >= kMotion && model_->opt.integrator != mjINT_RK4) {
    mj_step2(model_, data_);  // It reuses what has been computed, but would turn RK4 into Euler.
  } else {
    drive_.Apply();
    mj_step(model_, data_);
  }
  motors.Stepped();
  stage_ = kState;
  if (CheckAcceleration() && CheckState()) {
    in_step_ = false;
    return true;
  }
  RollBack();
  return false;
}

void Stepper::Compute(Stage stage) {
  if (stage <= stage_) return;
  if (stage_ < kMotion) {
    drive_.Apply();
    mj_step1(model_, data_);
    drive_.Aim();
  }
  // A motor's force is known only once the constraints are solved.
  if (stage == kActuation && !drive_.motors().empty()) stage = kForces;
  if (stage == kActuation) mj_fwdActuation(model_, data_);
  if (stage == kForces) {
    SolveForces(!drive_.motors().empty());
    if (!CheckAcceleration()) return;
    if (!drive_.motors().empty()) {
      drive_.motors().Report();
      data_->flg_rnepost = false;
      mj_sensorAcc(model_, data_);
    }
  }
  stage_ = stage;
}

void Stepper::SolveForces(bool skip_sensors) {
  if (drive_.motors().must_hold_forces()) noslip_.Set(model_->opt.noslip_iterations, 0);
  mj_forwardSkip(model_, data_, mjSTAGE_VEL, static_cast<int>(skip_sensors));
  noslip_.PutBack();
}

bool Stepper::CheckState() {
  if (const int qpos = FirstBad(data_->qpos, model_->nq); qpos >= 0) {
    divergence_ = Divergence{"position", qpos, -1};
  } else if (const int dof = FirstBad(data_->qvel, model_->nv); dof >= 0) {
    divergence_ = Divergence{"velocity", -1, dof};
  }
  return !divergence_;
}

bool Stepper::CheckAcceleration() {
  if (const int dof = FirstBad(data_->qacc, model_->nv); dof >= 0) {
    divergence_ = Divergence{"acceleration", -1, dof};
  }
  return !divergence_;
}

void Stepper::RollBack() {
  mj_setState(model_, data_, last_good_.data(), kRollBackState);
  mju_zero(data_->qacc_warmstart, static_cast<int>(model_->nv));
  stage_ = kState;
  in_step_ = false;
}

}  // namespace mujoco_ros
