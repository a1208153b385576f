#pragma once

#include <mujoco/mujoco.h>

#include <utility>
#include <vector>

#include "joint_law.h"
#include "loan.h"

namespace mujoco_ros {

// What the model has of one joint's motor.
struct Motor {
  int joint = 0;
  int actuator = 0;  // Its control is the position target. It gives no force itself.
  int tendon = 0;    // Over this joint alone. Its friction-loss row is the motor.
  double speed = 0;  // The limit, which may be infinite.
  std::vector<std::pair<int, double>> followers;  // Joints that mimic it, with their multipliers.
};

// Joint motors as constraints with a bounded force, which MuJoCo solves together with contacts.
//
// A friction-loss row gives the force D (aref - acceleration), within its bound. With a huge D it
// makes the joint reach a wanted velocity in one step. With the right finite D it is a spring and a
// damper that are integrated implicitly, and so stable on a link of any weight.
//
// Like the Drive, it edits the model and the data between Engage and Disengage only.
class Motors {
 public:
  Motors(mjModel* model, mjData* data) : model_(model), data_(data) {}

  void Set(const std::vector<Motor>& motors);
  [[nodiscard]] bool empty() const { return states_.empty(); }

  // For each body, whether it is in a kinematic tree with a motor.
  [[nodiscard]] const std::vector<bool>& bodies() const { return bodies_; }

  // Takes those of `laws` that are for motors, which must stay where they are. Returns the others.
  std::vector<JointLaw*> Take(std::vector<JointLaw>& laws);

  void Engage();
  void Disengage();

  // Adds the forces that need no constraint to qfrc_applied.
  void Apply();

  // After the velocity stage: tells each row what it is to bring about.
  void Aim();

  // After the constraints are solved: puts the forces where those of actuators are read.
  void Report();

  // After a step, which has replaced the guesses that Aim gave the solver.
  void Stepped() { guesses_.Forget(); }

  // Some integrators build the rows anew, and the no-slip solver would make a spring rigid.
  // Then the motors are solved first, and their forces are held during the step.
  [[nodiscard]] bool must_hold_forces() const;
  void HoldForces();
  void ReleaseForces();

 private:
  struct State {
    Motor motor;
    int dof = 0;
    const JointLaw* law = nullptr;  // Without one, it goes to its actuator's control.
    int row = -1;
    double bound = 0;         // Of its force. 0 if it is switched off.
    double effort = 0;        // The same, whatever a command or an option makes of it.
    double to_spare = 0;      // The force that another motor's acceleration may take of it.
    double acceleration = 0;  // The most that the other motors can bear.
    double kp = 0;            // Of a force law.
    double kd = 0;
    double implicit_kp = 0;  // The part of kp that acts on the position after the step.
    bool has_row = false;

    [[nodiscard]] bool gives_force() const { return law && law->mode == JointLaw::kForce; }
  };

  // A degree of freedom whose damping the solver has to know of.
  struct Damper {
    int dof;
    double damping;
  };

  void KeepRowsEnabled();
  void KeepContactsStable();
  void EngageJoint(int joint, double bound);
  void EngageRow(State& state);
  void LimitAccelerations();
  [[nodiscard]] double Bound(const State& state) const;
  [[nodiscard]] double LawForce(const State& state) const;
  [[nodiscard]] double Force(const State& state) const;
  [[nodiscard]] double Inertia(const State& state) const;
  [[nodiscard]] double WantedVelocity(const State& state) const;

  mjModel* model_;
  mjData* data_;
  std::vector<State> states_;
  std::vector<int> by_joint_;  // Indices into states_, or -1.
  std::vector<int> by_tendon_;
  std::vector<bool> bodies_;
  std::vector<Damper> dampers_;
  int integrator_ = mjINT_EULER;  // The one that was asked for.
  bool rebuilds_rows_ = false;
  Loan<mjtNum> engaged_;
  Loan<int> flags_;
  Loan<mjtNum> guesses_;
  Loan<mjtNum> held_;
};

}  // namespace mujoco_ros
