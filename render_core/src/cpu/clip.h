#pragma once

#include "view.h"

namespace mujoco_ros::cpu {

// How many pixels a triangle may reach from its tile's corner. Within that, single precision holds
// its corners exactly.
constexpr float kGuard = 1024;

struct ClipCorner {
  Vec3 projected;  // As `View::project` gives it, but from the tile's corner.
  float clip;      // The value of `View::clip`.
};

struct Polygon {
  static constexpr int kMostCorners = 12;
  int count = 0;
  Vec3 corners[kMostCorners];
};

// The part of a triangle that is beyond the near plane, on the right side of the view's own
// clipping plane, and within the guard. Triangles that share an edge are cut at the same points.
Polygon ClipTriangle(const ClipCorner (&corners)[3], const View& view);

}  // namespace mujoco_ros::cpu
