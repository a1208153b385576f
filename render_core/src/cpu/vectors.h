#pragma once

#include <cmath>

namespace mujoco_ros::cpu {

struct Vec3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

inline Vec3 ToVec3(const float* values) { return {values[0], values[1], values[2]}; }
inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator*(Vec3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline float Dot(Vec3 a, Vec3 b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
inline float Length(Vec3 a) { return std::sqrt(Dot(a, a)); }

inline Vec3 Cross(Vec3 a, Vec3 b) {
  return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}

// The z axis, for a vector that has no direction.
inline Vec3 Unit(Vec3 a) {
  const float length = Length(a);
  return length > 1e-18F ? a * (1 / length) : Vec3{0, 0, 1};
}

// Some unit vector at a right angle to `a`. MuJoCo turns its shadow maps by the same one.
inline Vec3 Across(Vec3 a) {
  const Vec3 first = Cross(a, {-1, 0, 0});
  return Unit(Dot(first, first) > 0.01F ? first : Cross(a, {0, 1, 0}));
}

// Not a number becomes `low`, so the result is always safe as an index.
inline float Clamp(float value, float low, float high) {
  const float raised = value > low ? value : low;
  return raised < high ? raised : high;
}

// A linear function of a point.
struct Linear {
  Vec3 slope;
  float offset = 0;

  float operator()(Vec3 point) const { return Dot(slope, point) + offset; }
};

inline Linear operator*(Linear a, float factor) { return {a.slope * factor, a.offset * factor}; }
inline Linear operator+(Linear a, Linear b) { return {a.slope + b.slope, a.offset + b.offset}; }
inline Linear operator-(Linear a, Linear b) { return {a.slope - b.slope, a.offset - b.offset}; }

// How far a point lies from `origin`, along a unit vector.
inline Linear Along(Vec3 direction, Vec3 origin) { return {direction, -Dot(direction, origin)}; }

// A map from points to points.
struct Affine {
  Linear x{{1, 0, 0}};
  Linear y{{0, 1, 0}};
  Linear z{{0, 0, 1}};

  Vec3 operator()(Vec3 point) const { return {x(point), y(point), z(point)}; }
};

// `outer` after `inner`.
inline Linear operator*(const Linear& outer, const Affine& inner) {
  return (inner.x * outer.slope.x) + (inner.y * outer.slope.y) + (inner.z * outer.slope.z) +
         Linear{{}, outer.offset};
}

inline Affine operator*(const Affine& outer, const Affine& inner) {
  return {outer.x * inner, outer.y * inner, outer.z * inner};
}

// Scales, and then shifts.
inline Affine Stretch(Vec3 scale, Vec3 shift = {}) {
  return {{{scale.x, 0, 0}, shift.x}, {{0, scale.y, 0}, shift.y}, {{0, 0, scale.z}, shift.z}};
}

// Takes the unit vectors to these axes, and the origin to `origin`.
inline Affine FromAxes(Vec3 x, Vec3 y, Vec3 z, Vec3 origin) {
  return {{{x.x, y.x, z.x}, origin.x}, {{x.y, y.y, z.y}, origin.y}, {{x.z, y.z, z.z}, origin.z}};
}

// What `pose` does to normals, but for their length.
inline Affine ForNormals(const Affine& pose) {
  const float volume = Dot(pose.x.slope, Cross(pose.y.slope, pose.z.slope));
  const float scale = volume != 0 ? Length(pose.x.slope) / volume : 1;
  return {{Cross(pose.y.slope, pose.z.slope) * scale},
          {Cross(pose.z.slope, pose.x.slope) * scale},
          {Cross(pose.x.slope, pose.y.slope) * scale}};
}

}  // namespace mujoco_ros::cpu
