#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace mujoco_ros {

// A position, a velocity and an effort. NaN is "not commanded".
using Command = std::array<double, 3>;

// One bit for each part that is commanded.
inline int PartsOf(const Command& command) {
  int parts = 0;
  for (std::size_t i = 0; i < command.size(); ++i) parts |= std::isnan(command[i]) ? 0 : 1 << i;
  return parts;
}

// An actuator's control, as a linear function of a joint's command.
struct StreamedControl {
  int address = 0;
  double offset = 0;
  Command per_unit{};
};

// How a joint takes new values for a command whose parts stay the same. Python has planned which
// actuators or which law carry out such a command, and need not hear of each one.
struct Stream {
  int joint = 0;
  int parts = 0;
  double speed = 0;  // The limit, which may be infinite.
  std::vector<StreamedControl> controls;
};

}  // namespace mujoco_ros
