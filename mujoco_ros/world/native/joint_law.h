#pragma once

#include <mujoco/mujoco.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mujoco_ros {

// The forces that one actuator gives between its lowest and highest control: from `low` to `high`,
// less kp q + kv dq, and within its force range.
struct Reach {
  double low = 0;
  double high = 0;
  double kp = 0;
  double kv = 0;
  double least = 0;
  double most = 0;
};

// A joint's command. As a force law:
//   force = effort + kp (position - q) + kd (velocity - dq), within `cap`; then within
// the sum of `reach`, if it has any; then within [low, high].
// A motor carries it out as that, unless `mode` says otherwise.
struct JointLaw {
  enum Mode : std::uint8_t {
    kForce,
    kSpeed,     // The motor turns at `velocity`.
    kPosition,  // It goes to its actuator's control, which moves at `velocity`.
  };

  int joint = 0;
  Mode mode = kForce;
  double position = 0;
  double velocity = 0;
  double effort = 0;
  double kp = 0;
  double kd = 0;
  // Whether that gain is for each unit of the joint's inertia.
  bool kp_by_inertia = false;
  bool kd_by_inertia = false;
  double low = 0;
  double high = 0;
  double cap = 0;
  std::vector<Reach> reach;
};

// The way from a joint's last command to its new one: offsets to the new one, which shrink to
// nothing over `duration`.
struct Ramp {
  int joint = 0;
  double start = 0;  // mjData.time
  double duration = 0;
  double position = 0;
  double velocity = 0;
  double effort = 0;

  // The share of the offsets that is left at the end of the coming step.
  [[nodiscard]] double Left(const mjModel* model, const mjData* data) const {
    return std::clamp(1 - ((data->time + model->opt.timestep - start) / duration), 0.0, 1.0);
  }
};

}  // namespace mujoco_ros
