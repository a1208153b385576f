#pragma once

#include <array>
#include <cstdint>

#include "kernels.h"

namespace mujoco_ros::cpu {

// A tile's colours: four for each pixel, which are the same without multisampling.
class Canvas {
 public:
  void Clear() { samples_.fill(Samples{}); }
  void Store(const Fragment* fragments, const Rgba* colors, int count);
  void Blend(const Fragment* fragments, const Rgba* colors, int count);

  // Writes each pixel's mean.
  void Resolve(Rgba* pixels) const;

 private:
  using Samples = std::uint32_t __attribute__((vector_size(16)));
  std::array<Samples, kTilePixels> samples_;
};

}  // namespace mujoco_ros::cpu
