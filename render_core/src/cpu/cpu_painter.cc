#include "cpu_painter.h"

#include <algorithm>
#include <new>
#include <utility>

namespace mujoco_ros {
namespace cpu {
namespace {

// More gain little on the tiles of one image.
constexpr int kMostThreads = 8;

std::uint8_t* PixelsOf(const Job& job, int plane) {
  return job.frames.at(plane) ? job.frames.at(plane)->pixels() : nullptr;
}

void Compose(const Stage& stage, const Job& job, Picture& picture) {
  picture.stage = &stage;
  picture.samples = !job.layout.fast && job.assets->vis.quality.offsamples > 0 ? 4 : 1;
  picture.rgb = PixelsOf(job, kRgb);
  picture.depth = PixelsOf(job, kDepth);
  picture.labels = PixelsOf(job, kSegment);
  Instances all;
  for (const Instance& instance : stage.instances) all.push_back(&instance);
  if (picture.depth != nullptr || picture.labels != nullptr) {
    picture.surfaces.emplace(stage.view, all, Purpose::kDepth);
  }
  if (picture.rgb == nullptr) return;
  picture.direct.emplace(stage.view, stage);
  if (stage.mirror) picture.reflected.emplace(MirrorView(stage.view, stage.mirror->surface), stage);
  for (const Light& light : stage.lights) {
    if (light.shadow) picture.shadows.emplace_back(*light.shadow, all);
  }
}

}  // namespace

CpuPainter::CpuPainter(const Kernels& kernels, int threads) : crew_(threads) {
  tile_painters_.resize(threads);
  for (auto& painter : tile_painters_) painter = std::make_unique<TilePainter>(kernels);
}

FrameStatus CpuPainter::Paint(const Job& job) {
  if (const int size = job.assets->vis.quality.shadowsize; size > kLargestShadowMap) {
    return {FrameStatusCode::kTerminalError,
            "cannot draw this model: visual/quality/shadowsize is " + std::to_string(size) +
                "; make it at most " + std::to_string(kLargestShadowMap)};
  }
  try {
    library_.Use(job.assets, std::exchange(model_id_, job.model_id) == job.model_id);
    const bool color = job.frames[kRgb] != nullptr;
    const Stage stage = MakeStage(job.snapshot->scene(), library_,
                                  {job.layout.width, job.layout.height, color, !job.layout.fast});
    for (const std::string& omission : stage.omissions) {
      if (omitted_.insert(omission).second) untold_.push_back(omission);
    }
    Picture picture;
    Compose(stage, job, picture);
    PaintTiles(picture);
  } catch (const std::bad_alloc&) {
    library_ = {};
    return {FrameStatusCode::kTerminalError, "cannot draw this model: out of memory"};
  }
  return {};
}

void CpuPainter::PaintTiles(Picture& picture) {
  const View& view = picture.stage->view;
  const int columns = (view.width + kTileSize - 1) / kTileSize;
  const int rows = (view.height + kTileSize - 1) / kTileSize;
  for (const auto& painter : tile_painters_) painter->Begin(&picture);
  crew_.Run(columns * rows, [&](int member, int tile) {
    tile_painters_[member]->Paint(tile % columns * kTileSize, tile / columns * kTileSize);
  });
}

std::vector<std::string> CpuPainter::TakeOmissions() { return std::exchange(untold_, {}); }

}  // namespace cpu

std::unique_ptr<Painter> OpenCpuPainter(std::string* renderer) {
  const cpu::Kernels& kernels = *cpu::UsableKernels().back();
  const int threads = std::clamp(cpu::UsableCores(), 1, cpu::kMostThreads);
  *renderer = std::to_string(threads) + (threads == 1 ? " thread" : " threads") + " with " +
              kernels.name + " instructions";
  return std::make_unique<cpu::CpuPainter>(kernels, threads);
}

}  // namespace mujoco_ros
