#include "rasteriser.h"

#include <algorithm>
#include <array>
#include <utility>

namespace mujoco_ros::cpu {
namespace {

constexpr int kDepthBands = 128;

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

  Order();
  kernels_.draw(target, visits_);
}

// Roughly from near to far, so that most hidden clusters are turned away whole. A counting sort.
void Rasteriser::Order() {
  float sum = 0;
  float deviation = 0;
  const auto count = static_cast<float>(patches_.size());
  const auto nearness = [](const Patch* patch) { return Clamp(patch->nearness, -1e4F, 1e2F); };
  for (const Patch* patch : patches_) sum += nearness(patch);
  const float mean = sum / count;
  for (const Patch* patch : patches_) deviation += std::abs(nearness(patch) - mean);
  const float scale = kDepthBands * count / (6 * deviation);
  const auto band = [&](const Patch* patch) {
    const float from_middle = (mean - nearness(patch)) * scale;
    return static_cast<int>(Clamp((kDepthBands / 2.0F) + from_middle, 0, kDepthBands - 1));
  };
  std::array<int, kDepthBands> starts{};
  for (const Patch* patch : patches_) ++starts[band(patch)];
  int total = 0;
  for (int& start : starts) total += std::exchange(start, total);
  visits_.resize(total);
  std::int32_t id = 0;
  for (const Patch* patch : patches_) visits_[starts[band(patch)]++] = {patch, id += kClusterSize};
}

}  // namespace mujoco_ros::cpu
