#include "spline.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace mujoco_ros {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

using Polynomial = std::array<double, 6>;  // Its coefficients, from the constant up.

// Of the lowest degree that meets both knots, in the fraction of the time between them.
Polynomial Between(const Knot& start, const Knot& end, std::size_t joint) {
  const std::size_t order = std::min(start.derivatives.size(), end.derivatives.size());
  const double duration = end.time - start.time;
  const double p0 = start.derivatives[0][joint];
  const double rise = end.derivatives[0][joint] - p0;
  if (order == 1) return {p0, rise};
  const double v0 = start.derivatives[1][joint] * duration;
  const double v1 = end.derivatives[1][joint] * duration;
  if (order == 2) return {p0, v0, (3 * rise) - (2 * v0) - v1, v0 + v1 - (2 * rise)};
  const double a0 = start.derivatives[2][joint] * duration * duration / 2;
  const double a1 = end.derivatives[2][joint] * duration * duration / 2;
  return {p0,
          v0,
          a0,
          (10 * rise) - (6 * v0) - (4 * v1) - (3 * a0) + a1,
          (8 * v0) + (7 * v1) + (3 * a0) - (2 * a1) - (15 * rise),
          (6 * rise) - (3 * v0) - (3 * v1) - a0 + a1};
}

// The value and its first two derivatives, by Horner's scheme.
std::array<double, 3> Evaluate(const Polynomial& polynomial, double fraction, double duration) {
  double value = 0;
  double slope = 0;
  double bend = 0;
  for (auto coefficient = polynomial.rbegin(); coefficient != polynomial.rend(); ++coefficient) {
    bend = (bend * fraction) + (2 * slope);
    slope = (slope * fraction) + value;
    value = (value * fraction) + *coefficient;
  }
  return {value, slope / duration, bend / (duration * duration)};
}

double EffortBetween(const Knot& start, const Knot& end, std::size_t joint, double fraction) {
  if (start.effort.empty() && end.effort.empty()) return kNone;
  const double before = start.effort.empty() ? 0 : start.effort[joint];
  const double after = end.effort.empty() ? 0 : end.effort[joint];
  return before + (fraction * (after - before));
}

}  // namespace

Spline::Spline(std::vector<Knot> knots) : knots_(std::move(knots)) {
  const auto fits = [this](const std::vector<double>& row) { return row.size() == joints(); };
  const auto is_whole = [&fits](const Knot& knot) {
    return !knot.derivatives.empty() && (knot.effort.empty() || fits(knot.effort)) &&
           std::all_of(knot.derivatives.begin(), knot.derivatives.end(), fits);
  };
  if (knots_.empty() || !std::all_of(knots_.begin(), knots_.end(), is_whole)) {
    throw std::invalid_argument("a trajectory needs points, each with a value for every joint");
  }
}

void Spline::At(double time, std::vector<Sample>& samples) const {
  samples.resize(joints());
  const auto next = std::upper_bound(knots_.begin(), knots_.end(), time,
                                     [](double at, const Knot& knot) { return at < knot.time; });
  const Knot& start = next == knots_.begin() ? *next : *(next - 1);
  for (std::size_t joint = 0; joint < samples.size(); ++joint) {
    if (next == knots_.begin() || next == knots_.end()) {
      samples[joint] = {{start.derivatives[0][joint], 0, 0},
                        start.effort.empty() ? kNone : start.effort[joint]};
      continue;
    }
    const double duration = next->time - start.time;
    const double fraction = (time - start.time) / duration;
    samples[joint] = {Evaluate(Between(start, *next, joint), fraction, duration),
                      EffortBetween(start, *next, joint, fraction)};
  }
}

}  // namespace mujoco_ros
