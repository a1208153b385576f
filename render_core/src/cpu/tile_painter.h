#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "canvas.h"
#include "fragments.h"
#include "shadows.h"

namespace mujoco_ros::cpu {

// All that is drawn from one point of view.
struct Sight {
  Sight(const View& view, const Stage& stage)
      : opaque(view, stage.opaque, Purpose::kColor),
        transparent(view, stage.transparent, Purpose::kColor) {}

  Layer opaque;
  Layer transparent;
};

// One capture: what its tiles share, and the planes that they fill. A plane may be null.
struct Picture {
  const Stage* stage = nullptr;
  int samples = 1;
  std::optional<Layer> surfaces;  // For depth and labels.
  std::optional<Sight> direct;
  std::optional<Sight> reflected;
  std::deque<ShadowMap> shadows;
  std::uint8_t* rgb = nullptr;
  std::uint8_t* depth = nullptr;
  std::uint8_t* labels = nullptr;
};

// One thread's buffers, and the steps that turn a tile of a picture into pixels.
class TilePainter {
 public:
  explicit TilePainter(const Kernels& kernels)
      : kernels_(kernels), rasteriser_(kernels), shadows_(kernels) {}

  void Begin(Picture* picture);
  void Paint(int x, int y);

 private:
  void PaintSurfaces(const Window& window);
  void PaintColor(Window window);

  // Leaves its result in `pixels_`.
  void PaintSight(const Sight& sight, Setting setting);
  void BlendTransparent(const Layer& layer, Setting setting);
  const Rgba* Shade(const Setting& setting, const Batch& batch);
  [[nodiscard]] bool ShowsMirror(const Window& window);

  alignas(64) std::array<float, 4L * kTilePixels> nearness_;
  alignas(64) std::array<std::int32_t, 4L * kTilePixels> ids_;
  Canvas canvas_;
  std::array<Rgba, kTilePixels> pixels_;
  std::array<Rgba, kTilePixels> reflection_;
  const Kernels& kernels_;
  Rasteriser rasteriser_;
  FragmentSorter sorter_;
  ShadowReader shadows_;
  Picture* picture_ = nullptr;
  std::vector<const Patch*> patches_;
  std::vector<Rgba> colors_;
  Coverage coverage_;
};

}  // namespace mujoco_ros::cpu
