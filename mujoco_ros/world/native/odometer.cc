#include "odometer.h"

#include <algorithm>
#include <cmath>

namespace mujoco_ros {
namespace {

using Complex = std::complex<double>;

Complex Heading(double angle) { return {std::cos(angle), std::sin(angle)}; }

}  // namespace

void Odometer::Set(const Reckoning& reckoning, std::int64_t until_ns) {
  reckoning_ = reckoning;
  until_ns_ = until_ns;
}

bool Odometer::IsOrdinary(const Workplace& place) {
  return place.now.episode_ns < until_ns_ && HasRolledThere(place.data);
}

void Odometer::Run(const Workplace& place) {
  reckoning_ = {Pose(place.data), BySide(place.data->qpos, &Wheel::position), place.now.episode_ns};
}

bool Odometer::HasRolledThere(const mjData* data) const {
  const auto [left, right] = BySide(data->qpos, &Wheel::position);
  return std::max(std::abs(left - reckoning_.rolled[0]), std::abs(right - reckoning_.rolled[1])) <=
         axle_.longest_roll;
}

std::array<double, 3> Odometer::Pose(const mjData* data) const {
  const auto rolled = BySide(data->qpos, &Wheel::position);
  const double left = rolled[0] - reckoning_.rolled[0];
  const double right = rolled[1] - reckoning_.rolled[1];
  const double half_turn = (right - left) / axle_.separation / 2;
  const double shortening = half_turn == 0 ? 1 : std::sin(half_turn) / half_turn;
  const auto [x, y, yaw] = reckoning_.pose;
  const double heading = yaw + half_turn;
  const double new_yaw = heading + half_turn;
  const Complex chord = (left + right) / 2 * shortening * Heading(heading);
  const Complex swing = axle_.offset * (Heading(new_yaw) - Heading(yaw));
  const Complex step = (chord + swing) * axle_.ahead;
  return {x + step.real(), y + step.imag(), new_yaw};
}

std::array<double, 3> Odometer::Twist(const mjData* data) const {
  const auto [left, right] = BySide(data->qvel, &Wheel::dof);
  const double turn = (right - left) / axle_.separation;
  const Complex linear = (((left + right) / 2) + (Complex(0, turn) * axle_.offset)) * axle_.ahead;
  return {linear.real(), linear.imag(), turn};
}

// The mean over each side's wheels, along the ground.
std::array<double, 2> Odometer::BySide(const mjtNum* values, int Wheel::* address) const {
  std::array<double, 2> means{};
  for (std::size_t side = 0; side < means.size(); ++side) {
    for (const Wheel& wheel : axle_.sides[side]) {
      means[side] += values[wheel.*address] * wheel.metres_per_radian;
    }
    means[side] /= static_cast<double>(axle_.sides[side].size());
  }
  return means;
}

void OdometryValues::Read(const Workplace& place, double* values) {
  const auto [x, y, yaw] = odometer_->Pose(place.data);
  const std::array<double, 7> pose{x, y, 0, 0, 0, std::sin(yaw / 2), std::cos(yaw / 2)};
  values = std::copy(pose.begin(), pose.end(), values);
  if (!has_twist_) return;
  const auto [forward, sideways, turn] = odometer_->Twist(place.data);
  const std::array<double, 6> twist{forward, sideways, 0, 0, 0, turn};
  std::copy(twist.begin(), twist.end(), values);
}

}  // namespace mujoco_ros
