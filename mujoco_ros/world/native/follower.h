#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "readings.h"
#include "routine.h"
#include "spline.h"

namespace mujoco_ros {

// One joint of a trajectory, and how far it may be from it.
struct FollowingJoint {
  int joint = 0;
  int dof = 0;
  JointReading position;
  bool is_endless = false;            // Its error is measured the short way round.
  std::array<double, 3> tolerance{};  // Of the position, the velocity and the acceleration.
};

// Commands joints along a spline over seconds of episode time. It leaves to Python each update at
// or after `until`, and any at which a joint is out of tolerance or has no stream for its command.
class Follower : public Routine {
 public:
  // Throws unless there is a joint for each of the spline's.
  Follower(std::shared_ptr<const Spline> spline, std::vector<FollowingJoint> joints);

  void SetUntil(double seconds) { until_ = seconds; }

  [[nodiscard]] bool IsOrdinary(const Workplace& place) override;
  void Run(const Workplace& place) override;

  // The episode time of its last command; negative before the first.
  [[nodiscard]] std::int64_t commanded_ns() const { return commanded_ns_; }

 private:
  std::shared_ptr<const Spline> spline_;
  std::vector<FollowingJoint> joints_;
  std::vector<Sample> samples_;
  double until_ = 0;
  std::int64_t commanded_ns_ = -1;
};

}  // namespace mujoco_ros
