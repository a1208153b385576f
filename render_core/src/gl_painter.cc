#include "gl_painter.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

#include "assets.h"
#include "mujoco_guard.h"

namespace mujoco_ros {
namespace {

void CopyFlipped(const std::uint8_t* source, const CameraLayout& layout, std::uint8_t* target) {
  const std::ptrdiff_t row = 3L * layout.width;
  for (std::ptrdiff_t y = 0; y < layout.height; ++y) {
    std::memcpy(target + (y * row), source + ((layout.height - 1 - y) * row), row);
  }
}

// The depth buffer runs from 1 at the near plane to 0 at the far one.
void CopyMetres(const float* source, const CameraLayout& layout, bool orthographic, float* target) {
  const auto near = static_cast<float>(layout.near);
  const auto far = static_cast<float>(layout.far);
  const float range = far - near;
  // OpenGL rounds this ratio, which is nearly 1. Unless it is rounded here too, a depth of 20 m
  // is off by several millimetres.
  const float shift = (((far + near) / range) - 1) / 2;
  const float scale = near * far / range;
  for (std::ptrdiff_t y = 0; y < layout.height; ++y) {
    const float* in = source + ((layout.height - 1 - y) * layout.width);
    float* out = target + (y * layout.width);
    for (int x = 0; x < layout.width; ++x) {
      const float metres = orthographic ? far - (in[x] * range) : scale / (in[x] + shift);
      out[x] = in[x] > 0 ? metres : std::numeric_limits<float>::infinity();
    }
  }
}

}  // namespace

GlPainter::GlPainter(std::unique_ptr<GraphicsContext> graphics) : graphics_(std::move(graphics)) {
  mjr_defaultContext(&context_);
}

GlPainter::~GlPainter() {
  if (model_id_ != 0) Guarded([this] { mjr_freeContext(&context_); });
}

FrameStatus GlPainter::Paint(const Job& job) {
  color_.resize(std::max(color_.size(), job.layout.PlaneBytes(kRgb)));
  depth_.resize(color_.size() / 3);
  const auto error = Guarded([&] {
    Prepare(job);
    if (job.frames[kRgb]) PaintColor(job);
    if (job.frames[kDepth] || job.frames[kSegment]) PaintGeometry(job);
  });
  assets_ = error ? nullptr : job.assets;
  model_id_ = job.model_id;
  if (error) return {FrameStatusCode::kTerminalError, "MuJoCo cannot render this model: " + *error};
  return {};
}

void GlPainter::Prepare(const Job& job) {
  const mjModel* model = job.assets.get();
  const bool same_model = assets_ && job.model_id == model_id_;
  if (!same_model || (job.assets != assets_ && NeedsNewContext(assets_.get(), model))) {
    mjModel sized = *model;
    sized.vis.global.offwidth = job.layout.width;
    sized.vis.global.offheight = job.layout.height;
    mjr_makeContext(&sized, &context_, mjFONTSCALE_50);
    context_.readDepthMap = mjDEPTH_ZEROFAR;
  } else if (job.assets != assets_) {
    UploadChangedAssets(assets_.get(), model, &context_);
  }
  if (job.layout.width > context_.offWidth || job.layout.height > context_.offHeight) {
    mjr_resizeOffscreen(std::max(job.layout.width, context_.offWidth),
                        std::max(job.layout.height, context_.offHeight), &context_);
  }
}

// Without multisampling, this draws straight into the buffer that samples are resolved into.
mjrContext GlPainter::Target(bool multisample) const {
  mjrContext target = context_;
  if (!multisample && target.offSamples > 0) {
    target.offFBO = target.offFBO_r;
    target.offSamples = 0;
  }
  mjr_setBuffer(mjFB_OFFSCREEN, &target);
  return target;
}

void GlPainter::PaintColor(const Job& job) {
  const mjrRect viewport{0, 0, job.layout.width, job.layout.height};
  const mjrContext target = Target(!job.layout.fast);
  mjvScene& scene = job.snapshot->scene();
  scene.flags[mjRND_SEGMENT] = scene.flags[mjRND_IDCOLOR] = false;
  scene.flags[mjRND_SHADOW] = scene.flags[mjRND_REFLECTION] = !job.layout.fast;
  mjr_render(viewport, &scene, &target);
  mjr_readPixels(color_.data(), nullptr, viewport, &target);
  CopyFlipped(color_.data(), job.layout, job.frames[kRgb]->pixels());
}

// Depth and labels come from one unlit pass with one sample a pixel, so they agree at every edge.
void GlPainter::PaintGeometry(const Job& job) {
  const mjrRect viewport{0, 0, job.layout.width, job.layout.height};
  const mjrContext target = Target(false);
  const std::shared_ptr<Frame>& depth = job.frames[kDepth];
  const std::shared_ptr<Frame>& segment = job.frames[kSegment];
  mjvScene& scene = job.snapshot->scene();
  scene.flags[mjRND_SEGMENT] = scene.flags[mjRND_IDCOLOR] = true;
  mjr_render(viewport, &scene, &target);
  mjr_readPixels(segment ? color_.data() : nullptr, depth ? depth_.data() : nullptr, viewport,
                 &target);
  if (segment) CopyFlipped(color_.data(), job.layout, segment->pixels());
  if (depth) {
    CopyMetres(depth_.data(), job.layout, scene.camera[0].orthographic != 0,
               reinterpret_cast<float*>(depth->pixels()));
  }
}

}  // namespace mujoco_ros
