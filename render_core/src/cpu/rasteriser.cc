#include "rasteriser.h"

#include <algorithm>
#include <cstring>

namespace mujoco_ros::cpu {
namespace {

// Smaller for what is nearer.
std::uint64_t SortKey(float nearness) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &nearness, sizeof(bits));
  return std::signbit(nearness) ? bits : bits ^ 0x7FFFFFFF;
}

}  // namespace

bool Rasteriser::Pick(const Layer& layer, const Window& window) {
  layer.Pick(window.InView(), patches_);
  return !patches_.empty();
}

void Rasteriser::Draw(const Target& target) {
  const View& view = target.layer->view();
  const int samples = kTilePixels * target.window.samples;
  std::fill_n(target.nearness, samples, view.Nearness(view.far));
  if (target.ids != nullptr) std::fill_n(target.ids, samples, 0);

  // From near to far, so that most hidden clusters are turned away whole.
  order_.clear();
  for (const Patch* patch : patches_) {
    order_.push_back((SortKey(patch->nearness) << 32) | order_.size());
  }
  std::sort(order_.begin(), order_.end());
  for (const std::uint64_t key : order_) {
    const auto index = static_cast<std::int32_t>(key & 0xFFFFFFFF);
    kernels_.draw(target, *patches_[index], (index + 1) * kClusterSize);
  }
}

}  // namespace mujoco_ros::cpu
