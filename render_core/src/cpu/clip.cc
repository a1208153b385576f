#include "clip.h"

#include <array>

namespace mujoco_ros::cpu {
namespace {

using Point = std::array<double, 4>;  // x, y, distance, clip.

struct Outline {
  int count = 0;
  std::array<Point, Polygon::kMostCorners> points;

  void Add(const Point& point) {
    if (count < Polygon::kMostCorners) points[count++] = point;
  }
};

// Not negative for a point that the plane of that number keeps.
double Inside(const Point& point, int plane, const View& view) {
  if (plane == 0) return point[2] - view.near;
  if (plane == 1) return point[3];
  const double guard = view.orthographic ? kGuard : kGuard * point[2];
  const double along = point[plane < 4 ? 0 : 1];
  return plane % 2 == 0 ? guard - along : guard + along;
}

Point Crossing(const Point& kept, double kept_by, const Point& lost, double lost_by) {
  const double share = kept_by / (kept_by - lost_by);
  Point point;
  for (int i = 0; i < 4; ++i) point[i] = kept[i] + (share * (lost[i] - kept[i]));
  return point;
}

void Cut(const Outline& whole, int plane, const View& view, Outline& rest) {
  rest.count = 0;
  for (int i = 0; i < whole.count; ++i) {
    const Point& from = whole.points[i];
    const Point& to = whole.points[i + 1 < whole.count ? i + 1 : 0];
    const double from_by = Inside(from, plane, view);
    const double to_by = Inside(to, plane, view);
    if (from_by >= 0) rest.Add(from);
    if (from_by >= 0 && to_by < 0) rest.Add(Crossing(from, from_by, to, to_by));
    if (from_by < 0 && to_by >= 0) rest.Add(Crossing(to, to_by, from, from_by));
  }
}

}  // namespace

Polygon ClipTriangle(const ClipCorner (&corners)[3], const View& view) {
  Outline outline;
  Outline other;
  for (const ClipCorner& corner : corners) {
    outline.Add({corner.projected.x, corner.projected.y, corner.projected.z, corner.clip});
  }
  for (int plane = 0; plane < 6; plane += 2) {
    Cut(outline, plane, view, other);
    Cut(other, plane + 1, view, outline);
  }
  Polygon polygon;
  polygon.count = outline.count;
  for (int i = 0; i < outline.count; ++i) {
    const Point& point = outline.points[i];
    polygon.corners[i] = {static_cast<float>(point[0]), static_cast<float>(point[1]),
                          static_cast<float>(point[2])};
  }
  return polygon;
}

}  // namespace mujoco_ros::cpu
