#pragma once

#include <mujoco/mujoco.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace mujoco_ros {

// One value of a joint. Up to `slack` outside of [low, high], it reads as that limit.
struct JointReading {
  enum Kind : std::uint8_t { kPosition, kVelocity, kAcceleration, kEffort };

  int kind = kPosition;
  int address = 0;  // In qpos for a position, else the degree of freedom.
  double low = 0;
  double high = 0;
  double slack = 0;
};

double ValueOf(const JointReading& joint, const mjData* data, const std::vector<double>& drive);

// All values of a sensor, with the noise that every other reader gets at the same step.
struct SensorReading {
  int address = 0;
  int size = 0;
  bool is_quaternion = false;
  double sign = 1;
  std::uint64_t noise_key = 0;
  std::vector<double> mean;  // Both are empty without noise.
  std::vector<double> deviation;
};

// What a controller is told of the robot: first the joints' values, then the sensors'.
class Readings {
 public:
  Readings() = default;
  Readings(std::vector<JointReading> joints, std::vector<SensorReading> sensors)
      : joints_(std::move(joints)), sensors_(std::move(sensors)) {}

  [[nodiscard]] std::size_t size() const;
  void Read(const mjData* data, const std::vector<double>& drive_force, std::int64_t step,
            double* values);

 private:
  void AddNoise(const SensorReading& sensor, std::int64_t step, double* values);

  std::vector<JointReading> joints_;
  std::vector<SensorReading> sensors_;
  std::vector<double> error_;
};

}  // namespace mujoco_ros
