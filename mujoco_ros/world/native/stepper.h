#pragma once

#include <mujoco/mujoco.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "drive.h"
#include "link.h"
#include "loan.h"
#include "routines.h"
#include "tape.h"

namespace mujoco_ros {

// How much of mjData describes the present state. Each stage includes those before it.
enum Stage : std::uint8_t { kState, kMotion, kActuation, kForces };

struct Divergence {
  std::string what;
  int qpos = -1;  // The first bad entry, where known.
  int dof = -1;
};

// Steps one model and data, and knows which derived values are up to date.
// It gives the same trajectory however it is observed in between: without a drive, that of a plain
// mj_step loop.
class Stepper {
 public:
  Stepper(mjModel* model, mjData* data);

  // Takes up to `steps` steps and returns how many. It stops early when interrupted, after
  // `seconds` of wall time, or on divergence, which leaves the last finite state in place.
  // It also stops while a link has news, or is slow to answer. After the last of all `steps`, it
  // refreshes to `stage`. It runs `routines`, if given, which need SetMoment before each call.
  std::int64_t Advance(std::int64_t steps, double seconds, Stage stage,
                       Routines* routines = nullptr);

  // Makes one call of a routine whose stage has been computed. False if that needs Python.
  bool RunRoutine(Routine& routine, Routines& routines);

  // Before each step, these get the ticks that are due. They need SetMoment before each call.
  void SetLinks(std::vector<std::shared_ptr<Link>> links) { links_ = std::move(links); }
  void SetMoment(const Moment& now, std::int64_t step_ns);

  // Asks of the links what is due now, without a step. False if one has news, or has not answered
  // within a few milliseconds; then call it again.
  bool ServeLinks(bool may_tick);

  // From now on it is told of every step. Null takes it away.
  void SetTape(std::shared_ptr<Tape> tape) { tape_ = std::move(tape); }

  void Refresh(Stage stage);
  void Invalidate() { stage_ = kState; }

  // Ends the Advance under way after its present step. Any thread.
  void Interrupt() { interrupted_.store(true, std::memory_order_relaxed); }

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::optional<Divergence>& divergence() const { return divergence_; }
  Drive& drive() { return drive_; }

 private:
  template <typename Function>
  void RunEngine(Function function);
  bool RunDue(Routines& routines);
  bool MeetLinks(bool may_tick);
  bool PostToLinks(bool may_tick);
  void Reapply();
  bool Step();
  void Compute(Stage stage);
  void SolveForces(bool skip_sensors);
  bool CheckState();
  bool CheckAcceleration();
  void RollBack();

  mjModel* model_;
  mjData* data_;
  Drive drive_;
  std::vector<std::shared_ptr<Link>> links_;
  std::shared_ptr<Tape> tape_;
  Moment now_;
  std::int64_t step_ns_ = 0;
  Loan<int> noslip_;
  Stage stage_ = kState;
  std::atomic<bool> interrupted_{false};
  std::optional<Divergence> divergence_;
  std::vector<mjtNum> last_good_;
  bool in_step_ = false;
};

}  // namespace mujoco_ros
