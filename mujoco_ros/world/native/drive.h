#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "joint_law.h"
#include "loan.h"
#include "motors.h"
#include "stream.h"

namespace mujoco_ros {

// A ramp's share in one control: the offset to it when the ramp starts.
struct ControlOffset {
  int ramp = 0;  // An index into the ramps.
  int address = 0;
  double offset = 0;
};

// All that a drive has been given, in rows of numbers: motors, their followers, laws, their
// reaches, muted actuators, caps, ramps and their control offsets.
using DriveTables = std::array<std::vector<double>, 8>;

// Carries out the joint commands that no actuator of the model can: by motors, or as forces.
// It edits the model and data between Engage and Disengage only.
class Drive {
 public:
  Drive(mjModel* model, mjData* data)
      : model_(model),
        data_(data),
        motors_(model, data),
        force_(model->nv),
        applied_(model->nv),
        unit_force_(model->nv),
        response_(model->nv) {}

  // `muted` actuators give no force. `caps` lower the limit on a joint's actuator force.
  void Set(std::vector<JointLaw> laws, std::vector<int> muted,
           std::vector<std::pair<int, double>> caps);
  void SetRamps(std::vector<Ramp> ramps, std::vector<ControlOffset> controls);
  void SetMotors(const std::vector<Motor>& motors);

  // They hold until the next Set.
  void SetStreams(const std::vector<Stream>& streams);

  // Gives a joint's command new values, also while engaged. False if the joint has no stream for
  // such a command, or if a value is out of bounds.
  bool Follow(int joint, Command command);
  [[nodiscard]] bool CanFollow(int joint, const Command& command) const;

  // By joint, the last command that was followed since the last call.
  std::vector<std::pair<int, Command>> TakeFollowed();

  // Differs after anything above has changed the commands.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }
  void GetTables(DriveTables& tables) const;

  // While engaged: the controls as they were commanded, without the ramps' offsets.
  void GetControls(std::vector<double>& controls) const;

  void Engage();
  void Apply();

  // Whether a step needs Aim, which in turn needs the position and velocity stages.
  [[nodiscard]] bool aims() const { return adaptive_ || !motors_.empty(); }
  void Aim();

  void Disengage();

  Motors& motors() { return motors_; }

  // What the last Apply gave to joints without a motor, for each degree of freedom.
  std::vector<double>& force() { return force_; }
  [[nodiscard]] const std::vector<double>& force() const { return force_; }

 private:
  struct Streamed {
    Stream stream;
    int law = -1;  // An index into the laws.
    std::optional<Command> followed;
  };

  [[nodiscard]] bool applies_forces() const { return !laws_.empty() || !motors_.empty(); }
  void FollowRamps();
  void MeasureInertia();

  mjModel* model_;
  mjData* data_;
  std::uint64_t revision_ = 0;
  std::vector<Motor> given_motors_;
  Motors motors_;
  std::vector<JointLaw> commanded_;
  std::vector<JointLaw> laws_;        // The same, as far as their ramps have got.
  std::vector<JointLaw*> by_forces_;  // Those of laws_ that are for no motor.
  std::vector<int> muted_;
  std::vector<std::pair<int, double>> caps_;
  std::map<int, Streamed> streams_;  // By joint.
  std::vector<Ramp> ramps_;
  std::vector<ControlOffset> control_offsets_;
  std::vector<double> controls_;  // For each offset, the control without it.
  std::vector<double> force_;
  std::vector<double> applied_;  // What others had put into qfrc_applied.
  std::vector<double> inertia_;  // For each of by_forces_.
  std::vector<double> unit_force_;
  std::vector<double> response_;
  bool adaptive_ = false;
  Loan<mjtNum> numbers_;
  Loan<int> integers_;
  Loan<std::remove_pointer_t<decltype(mjModel::jnt_actfrclimited)>> flags_;
};

}  // namespace mujoco_ros
