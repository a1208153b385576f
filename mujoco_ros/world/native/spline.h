#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace mujoco_ros {

// One point of a trajectory.
struct Knot {
  double time = 0;
  // Positions, then velocities and accelerations if given: a row has one value for each joint.
  std::vector<std::vector<double>> derivatives;
  std::vector<double> effort;  // Empty if none is given.
};

// What a trajectory wants of one joint at one time.
struct Sample {
  std::array<double, 3> motion{};  // Position, velocity and acceleration.
  double effort = 0;               // NaN if there is none.
};

// Linear between positions, cubic with velocities, and quintic with accelerations too. Efforts are
// linear between two knots, of which one without any counts as 0. Outside its knots it stands
// still.
class Spline {
 public:
  // Throws unless there is a knot, and all rows are of one length.
  explicit Spline(std::vector<Knot> knots);

  // `samples` gets one for each joint.
  void At(double time, std::vector<Sample>& samples) const;

  [[nodiscard]] std::size_t joints() const { return knots_.front().derivatives.front().size(); }

 private:
  std::vector<Knot> knots_;
};

}  // namespace mujoco_ros
