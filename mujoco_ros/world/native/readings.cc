#include "readings.h"

#include <algorithm>
#include <cmath>

#include "noise.h"

namespace mujoco_ros {

double ValueOf(const JointReading& joint, const mjData* data, const std::vector<double>& drive) {
  switch (joint.kind) {
    case JointReading::kVelocity:
      return data->qvel[joint.address];
    case JointReading::kAcceleration:
      return data->qacc[joint.address];
    case JointReading::kEffort:
      return data->qfrc_actuator[joint.address] + drive[joint.address];
    default:
      const double position = data->qpos[joint.address];
      const double within = std::min(std::max(position, joint.low), joint.high);
      return std::abs(position - within) <= joint.slack ? within : position;
  }
}

std::size_t Readings::size() const {
  std::size_t size = joints_.size();
  for (const SensorReading& sensor : sensors_) size += sensor.size;
  return size;
}

void Readings::Read(const mjData* data, const std::vector<double>& drive_force, std::int64_t step,
                    double* values) {
  for (const JointReading& joint : joints_) *values++ = ValueOf(joint, data, drive_force);
  for (const SensorReading& sensor : sensors_) {
    std::copy_n(data->sensordata + sensor.address, sensor.size, values);
    if (!sensor.deviation.empty()) AddNoise(sensor, step, values);
    for (int i = 0; i < sensor.size; ++i) *values++ *= sensor.sign;
  }
}

void Readings::AddNoise(const SensorReading& sensor, std::int64_t step, double* values) {
  error_.resize(sensor.deviation.size());
  FillGaussian(sensor.noise_key, step, error_.data(), error_.size());
  for (std::size_t i = 0; i < error_.size(); ++i) {
    error_[i] = (error_[i] * sensor.deviation[i]) + sensor.mean[i];
    if (!sensor.is_quaternion) values[i] += error_[i];
  }
  if (sensor.is_quaternion) mju_quatIntegrate(values, error_.data(), 1);
}

}  // namespace mujoco_ros
