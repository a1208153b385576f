#pragma once

#include <cstdint>
#include <vector>

#include "kernels.h"

namespace mujoco_ros::cpu {

// Finds the nearest triangle at each sample of a tile.
class Rasteriser {
 public:
  explicit Rasteriser(const Kernels& kernels) : kernels_(kernels) {}

  // False if nothing of the layer reaches the window.
  bool Pick(const Layer& layer, const Window& window);

  // Clears the target, and draws what was picked. Id 0 is the background.
  void Draw(const Target& target);

  [[nodiscard]] const std::vector<const Patch*>& picked() const { return patches_; }
  [[nodiscard]] int id_count() const {
    return kClusterSize * (static_cast<int>(patches_.size()) + 1);
  }
  [[nodiscard]] const Patch& PatchOf(std::int32_t id) const {
    return *patches_[(id / kClusterSize) - 1];
  }

 private:
  void Order();

  const Kernels& kernels_;
  std::vector<const Patch*> patches_;
  std::vector<Visit> visits_;
};

}  // namespace mujoco_ros::cpu
