#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <vector>

#include "rasteriser.h"

namespace mujoco_ros::cpu {

// The largest `visual/quality/shadowsize`; graphics cards have the same limit.
constexpr int kLargestShadowMap = 1 << 15;

// A light's shadow map, of which only those pages are drawn that a visible pixel looks into.
//
// Level 0 has the size that the model asks for, and each further level half of that. A pixel takes
// the level whose texels are about as large as itself, so the cost follows the image's size.
struct ShadowMap {
  ShadowMap(const View& view, const Instances& instances);

  Layer casters;
  bool all_cast = true;  // Whether all that can lie in shadow casts one too.
  int last_level = 0;    // One page holds it, so level 0 has 2^last_level pages a side.
  std::vector<std::atomic<const float*>> pages;  // Level below level. Null until drawn.
};

// One thread's way into the shadow maps. It owns the pages that it has drawn.
class ShadowReader {
 public:
  explicit ShadowReader(const Kernels& kernels) : rasteriser_(kernels) {}

  // The maps of the lights that cast shadows, in their order. It forgets the pages of those before.
  void Begin(std::deque<ShadowMap>* maps);

  [[nodiscard]] const ShadowMap& map(int index) const { return (*maps_)[index]; }

  // A tile of nearness, or null if nothing casts a shadow there. `key` holds the level, the page's
  // row and its column, in `last_level` bits each.
  const float* Page(int index, int key);

 private:
  struct alignas(64) Texels {
    float nearness[kTilePixels];
  };

  const float* Draw(const ShadowMap& map, const Window& window);

  Rasteriser rasteriser_;
  std::deque<ShadowMap>* maps_ = nullptr;
  std::deque<Texels> pool_;
  std::size_t used_ = 0;
};

}  // namespace mujoco_ros::cpu
