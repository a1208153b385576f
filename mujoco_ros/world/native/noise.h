#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace mujoco_ros {

// The SplitMix64 output function.
constexpr std::uint64_t Mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

// Standard normal values that are a function of `key` and `step` alone, so that it makes no
// difference which other values were drawn. Saved states continue only while this stays as it is.
inline void FillGaussian(std::uint64_t key, std::uint64_t step, double* values, std::size_t count) {
  constexpr std::uint64_t kStride = 0x9E3779B97F4A7C15U;
  std::uint64_t state = Mix(key ^ Mix(step + kStride));
  const auto uniform = [&state] {  // In (0, 1].
    state += kStride;
    return static_cast<double>((Mix(state) >> 11U) + 1) * 0x1p-53;
  };
  for (std::size_t i = 0; i < count; ++i) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    values[i] = radius * std::cos(2 * M_PI * uniform());
  }
}

}  // namespace mujoco_ros
