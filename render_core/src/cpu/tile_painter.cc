#include "tile_painter.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace mujoco_ros::cpu {
namespace {

// A processor does not foresee the jump to the next row.
constexpr std::ptrdiff_t kRowsAhead = 6;

// Copies the first `kBytes` of each of a tile's four-byte pixels to their place in an image.
template <int kBytes, int kShift>
void CopyBlocks(const void* pixels, const Window& window, int image_width, std::uint8_t* image) {
  constexpr std::ptrdiff_t kSide = 1 << kShift;
  const int width = window.width;
  for (std::ptrdiff_t y = 0; y < window.height; ++y) {
    const auto* block = static_cast<const std::uint8_t*>(pixels) +
                        (4 * kSide * (((y / kSide) * kTileSize) + (y % kSide)));
    std::uint8_t* out = image + (kBytes * (((window.y + y) * image_width) + window.x));
    if (y + kRowsAhead < window.height) {
      const std::uint8_t* ahead = out + (kRowsAhead * kBytes * image_width);
      for (int byte = 0; byte < kBytes * width; byte += 64) __builtin_prefetch(ahead + byte, 1);
    }
    std::ptrdiff_t x = 0;
    // Whole words, whose spare byte the next pixel overwrites.
    for (; x + kSide < width; x += kSide, block += 4 * kSide * kSide) {
      std::uint32_t row[kSide];
      std::memcpy(row, block, sizeof(row));
      for (int k = 0; k < kSide; ++k) std::memcpy(out + (kBytes * (x + k)), row + k, 4);
    }
    for (; x < width; ++x, block += 4) std::memcpy(out + (kBytes * x), block, kBytes);
  }
}

}  // namespace

void TilePainter::Begin(Picture* picture) {
  picture_ = picture;
  shadows_.Begin(&picture->shadows);
}

void TilePainter::Paint(int x, int y) {
  const View& view = picture_->stage->view;
  const Window window{x, y, std::min(kTileSize, view.width - x),
                      std::min(kTileSize, view.height - y)};
  PaintSurfaces(window);
  PaintColor(window);
}

// Depth and labels come from one sample a pixel, so they agree at every edge.
void TilePainter::PaintSurfaces(const Window& window) {
  if (!picture_->surfaces) return;
  const Layer& layer = *picture_->surfaces;
  const Target target{&layer, window, nearness_.data(), ids_.data()};
  rasteriser_.Pick(layer, window);
  rasteriser_.Draw(target);
  if (picture_->depth != nullptr) {
    kernels_.to_metres(target);
    CopyBlocks<4, BlockShift(1)>(nearness_.data(), window, layer.view().width, picture_->depth);
  }
  if (picture_->labels != nullptr) {
    colors_.assign(1, 0);
    for (int id = kClusterSize; id < rasteriser_.id_count(); id += kClusterSize) {
      colors_.push_back(layer.placed(rasteriser_.PatchOf(id)).instance->label.value_or(0));
    }
    kernels_.to_labels(target, colors_.data());
    CopyBlocks<3, BlockShift(1)>(ids_.data(), window, layer.view().width, picture_->labels);
  }
}

void TilePainter::PaintColor(Window window) {
  if (!picture_->direct) return;
  const Stage& stage = *picture_->stage;
  window.samples = picture_->samples;
  Setting setting{&stage, &stage.view, window, 1, &shadows_, nullptr};
  if (picture_->reflected && stage.mirror) {
    const Sight& sight = *picture_->reflected;
    const bool has_image =
        rasteriser_.Pick(sight.opaque, window) || rasteriser_.Pick(sight.transparent, window);
    if (has_image && ShowsMirror(window)) {
      PaintSight(sight, {&stage, &sight.opaque.view(), window, stage.mirror->reflectance, nullptr,
                         nullptr});
      reflection_ = pixels_;
      setting.reflection = reflection_.data();
    }
  }
  PaintSight(*picture_->direct, setting);
  if (window.samples == 1) {
    CopyBlocks<3, BlockShift(1)>(pixels_.data(), window, stage.view.width, picture_->rgb);
  } else {
    CopyBlocks<3, BlockShift(4)>(pixels_.data(), window, stage.view.width, picture_->rgb);
  }
}

bool TilePainter::ShowsMirror(const Window& window) {
  if (!picture_->direct) return false;
  const Layer& layer = picture_->direct->opaque;
  layer.Pick(window.InView(), patches_);
  return std::any_of(patches_.begin(), patches_.end(), [&](const Patch* patch) {
    return layer.placed(*patch).instance->material.is_mirror;
  });
}

void TilePainter::PaintSight(const Sight& sight, Setting setting) {
  const Target target{&sight.opaque, setting.window, nearness_.data(), ids_.data()};
  rasteriser_.Pick(sight.opaque, setting.window);
  rasteriser_.Draw(target);
  canvas_.Clear();
  for (const Batch& batch : sorter_.Sort(target, rasteriser_)) {
    canvas_.Store(batch.fragments, Shade(setting, batch), batch.fragment_count);
  }
  BlendTransparent(sight.transparent, setting);
  canvas_.Resolve(pixels_.data());
}

void TilePainter::BlendTransparent(const Layer& layer, Setting setting) {
  setting.shadows = nullptr;
  const Target target{&layer, setting.window, nearness_.data(), nullptr};
  layer.Pick(setting.window.InView(), patches_);
  for (const Patch* patch : patches_) {
    coverage_.triangles.clear();
    coverage_.fragments.clear();
    kernels_.cover(target, *patch, coverage_);
    if (coverage_.fragments.empty()) continue;
    const Batch batch{&layer.placed(*patch),
                      coverage_.triangles.data(),
                      static_cast<int>(coverage_.triangles.size()),
                      0,
                      coverage_.fragments.data(),
                      static_cast<int>(coverage_.fragments.size())};
    canvas_.Blend(batch.fragments, Shade(setting, batch), batch.fragment_count);
  }
}

const Rgba* TilePainter::Shade(const Setting& setting, const Batch& batch) {
  const std::size_t room = batch.fragment_count + kBlockSamples;
  if (colors_.size() < room) colors_.resize(room);
  kernels_.shade(setting, batch, colors_.data());
  return colors_.data();
}

}  // namespace mujoco_ros::cpu
