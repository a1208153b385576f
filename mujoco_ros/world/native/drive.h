#pragma once

#include <mujoco/mujoco.h>

#include <utility>
#include <vector>

namespace mujoco_ros {

// The forces that servos give between their lowest and highest control: from `low` to `high`,
// less kp q + kv dq.
struct Reach {
  double low = 0;
  double high = 0;
  double kp = 0;
  double kv = 0;
};

// force = effort + kp (position - q) + kd (velocity - dq), within `reach`, then within [low, high].
struct JointLaw {
  int joint = 0;
  double position = 0;
  double velocity = 0;
  double effort = 0;
  double kp = 0;
  double kd = 0;
  // Whether that gain is for each unit of the joint's inertia in the present pose.
  bool kp_by_inertia = false;
  bool kd_by_inertia = false;
  double low = 0;
  double high = 0;
  Reach reach;
};

// Applies joint commands that no actuator of the model can carry out.
// It edits the model and data between Engage and Disengage only.
class Drive {
 public:
  Drive(mjModel* model, mjData* data)
      : model_(model),
        data_(data),
        force_(model->nv),
        unit_force_(model->nv),
        response_(model->nv) {}

  // `muted` actuators give no force. `caps` lower the limit on a joint's actuator force.
  void Set(std::vector<JointLaw> laws, const std::vector<int>& muted,
           const std::vector<std::pair<int, double>>& caps);

  void Engage();
  void Apply();

  // Whether Apply needs MeasureInertia first, which in turn needs the position stage.
  [[nodiscard]] bool adaptive() const { return adaptive_; }
  void MeasureInertia();

  void Disengage();

  // The force of the last Apply, for each degree of freedom.
  std::vector<double>& force() { return force_; }

 private:
  struct Mute {
    int actuator;
    int group;
  };
  struct Cap {
    int joint;
    double limit;
    bool limited;
    double low;
    double high;
  };

  mjModel* model_;
  mjData* data_;
  std::vector<JointLaw> laws_;
  std::vector<Mute> mutes_;
  std::vector<Cap> caps_;
  std::vector<double> force_;
  std::vector<double> applied_;  // What others had put into qfrc_applied, for each law.
  std::vector<double> inertia_;  // For each law.
  std::vector<double> unit_force_;
  std::vector<double> response_;
  bool adaptive_ = false;
  int disabled_groups_ = 0;
};

}  // namespace mujoco_ros
