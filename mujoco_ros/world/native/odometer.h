#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <vector>

#include "feed.h"
#include "routine.h"

namespace mujoco_ros {

struct Wheel {
  int position = 0;  // In qpos.
  int dof = 0;
  double metres_per_radian = 0;
};

// A base that steers by the speeds of its two sides. Planar vectors are x + iy.
struct Axle {
  std::array<std::vector<Wheel>, 2> sides;  // The left one, and the right one.
  double separation = 1;
  std::complex<double> offset;  // Of the base frame from the middle of the wheels.
  std::complex<double> ahead;   // Where it drives to, in the base frame's axes.
  double longest_roll = 0;      // Between two updates. Python judges a longer one.
};

// Where odometry has got to.
struct Reckoning {
  std::array<double, 3> pose{};    // x, y and yaw.
  std::array<double, 2> rolled{};  // By each side, in metres.
  std::int64_t updated_ns = 0;
};

// Integrates a differential drive's odometry, with the arithmetic of the plugin `diff_drive`.
class Odometer : public Routine {
 public:
  explicit Odometer(Axle axle) : axle_(std::move(axle)) {}

  // Updates at or after `until_ns` of episode time are left to Python.
  void Set(const Reckoning& reckoning, std::int64_t until_ns);
  [[nodiscard]] const Reckoning& reckoning() const { return reckoning_; }

  [[nodiscard]] bool IsOrdinary(const Workplace& place) override;
  void Run(const Workplace& place) override;

  [[nodiscard]] bool HasRolledThere(const mjData* data) const;
  [[nodiscard]] std::array<double, 3> Pose(const mjData* data) const;

  // In the base frame: x, y and the turn.
  [[nodiscard]] std::array<double, 3> Twist(const mjData* data) const;

 private:
  [[nodiscard]] std::array<double, 2> BySide(const mjtNum* values, int Wheel::* address) const;

  Axle axle_;
  Reckoning reckoning_;
  std::int64_t until_ns_ = 0;
};

// An odometer's position and its quaternion x y z w; then, if wanted, its linear and angular twist.
class OdometryValues : public Values {
 public:
  OdometryValues(std::shared_ptr<const Odometer> odometer, bool has_twist)
      : odometer_(std::move(odometer)), has_twist_(has_twist) {}

  [[nodiscard]] std::size_t size() const override { return has_twist_ ? 13 : 7; }
  [[nodiscard]] bool AreOrdinary(const Workplace& place) const override {
    return odometer_->HasRolledThere(place.data);
  }
  void Read(const Workplace& place, double* values) override;

 private:
  std::shared_ptr<const Odometer> odometer_;
  bool has_twist_;
};

}  // namespace mujoco_ros
