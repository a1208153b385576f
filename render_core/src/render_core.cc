#include "mujoco_ros_render_core/render_core.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "assets.h"
#include "mujoco_guard.h"
#include "render_thread.h"
#include "snapshot.h"

namespace mujoco_ros {
namespace {

bool SamePicture(const CameraLayout& a, const CameraLayout& b) {
  return std::tie(a.camera_id, a.width, a.height, a.planes, a.near, a.far) ==
             std::tie(b.camera_id, b.width, b.height, b.planes, b.near, b.far) &&
         std::tie(a.fast, a.use_segid, a.fog) == std::tie(b.fast, b.use_segid, b.fog);
}

FrameStatus Validate(const std::vector<CameraLayout>& layouts) {
  for (const CameraLayout& layout : layouts) {
    if (layout.width < 1 || layout.height < 1 || layout.history_depth < 1 ||
        layout.planes > kAllPlanes || !(layout.near > 0) || !(layout.far > layout.near)) {
      return {FrameStatusCode::kInvalidLayout,
              "a camera needs a size, a history depth of 1 or more, and 0 < near < far"};
    }
  }
  return {};
}

Capture Select(Capture capture, PlaneMask planes) {
  for (int plane = 0; plane < kPlaneCount; ++plane) {
    if ((planes & Bit(plane)) == 0) capture.frames.at(plane).reset();
  }
  return capture;
}

std::shared_ptr<Snapshot> FreeSnapshot(std::vector<std::shared_ptr<Snapshot>>& pool,
                                       std::size_t limit) {
  const auto idle = [](const std::shared_ptr<Snapshot>& snapshot) { return !snapshot->in_use; };
  if (pool.size() - std::count_if(pool.begin(), pool.end(), idle) >= limit) return nullptr;
  const auto found = std::find_if(pool.begin(), pool.end(), idle);
  return found != pool.end() ? *found : pool.emplace_back(std::make_shared<Snapshot>());
}

}  // namespace

RenderCore::RenderCore(FrameCapacity budget, std::vector<Backend> backends)
    : boundary_(FrameBoundary::Create(budget)),
      thread_(std::make_unique<RenderThread>(boundary_, std::move(backends))) {}

RenderCore::~RenderCore() { Stop(); }

FrameCapacity RenderCore::Need(const std::vector<CameraLayout>& layouts) {
  FrameCapacity need;
  for (const CameraLayout& layout : layouts) {
    const std::size_t slots = static_cast<std::size_t>(layout.history_depth) + kWorkingSlots;
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      if ((layout.planes & Bit(plane)) == 0) continue;
      need.slots += slots;
      need.bytes += slots * layout.PlaneBytes(plane);
    }
  }
  return need;
}

FrameStatus RenderCore::Load(const std::vector<CameraLayout>& layouts) {
  FrameStatus status = Validate(layouts);
  if (status.ok()) status = boundary_->Reconfigure(Need(layouts));
  if (!status.ok()) return status;
  ++model_id_;
  assets_.reset();
  cameras_.clear();
  for (const CameraLayout& layout : layouts) {
    cameras_.emplace_back().layout = layout;
    mjv_defaultOption(&cameras_.back().options);
    cameras_.back().options.flags[mjVIS_RANGEFINDER] = false;  // No real camera sees those rays.
  }
  return {};
}

FrameStatus RenderCore::Reconfigure(const std::vector<CameraLayout>& layouts) {
  if (layouts.size() != cameras_.size()) {
    return {FrameStatusCode::kInvalidLayout, "the layouts are not those of the loaded cameras"};
  }
  const bool same = std::equal(layouts.begin(), layouts.end(), cameras_.begin(),
                               [](const CameraLayout& layout, const Camera& camera) {
                                 return SamePicture(layout, camera.layout);
                               });
  FrameStatus status = Validate(layouts);
  if (!status.ok()) return status;
  status = same ? boundary_->Admit(Need(layouts)) : boundary_->Reconfigure(Need(layouts));
  if (!status.ok()) return status;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    cameras_[i].layout = layouts[i];
    if (!same) cameras_[i].latest = {};
  }
  model_edited_ = model_edited_ || !same;
  return {};
}

FrameStatus RenderCore::Submit(const CaptureRequest& request, const mjModel* model, mjData* data,
                               Capture* capture) {
  if (request.camera >= cameras_.size()) {
    return {FrameStatusCode::kStaleGeneration, "the camera is not of this frame generation"};
  }
  Camera& camera = cameras_[request.camera];
  if (camera.moment != request.moment) camera.latest = {};
  camera.moment = request.moment;
  const std::uint64_t releases = boundary_->releases();
  // Endless planes are drawn only as far as the model's own far plane.
  mjModel seen = *model;
  for (const Camera& each : cameras_) {
    const auto reach = static_cast<float>(each.layout.far / model->stat.extent);
    if (reach > 1.001F * seen.vis.map.zfar) seen.vis.map.zfar = reach;
  }
  FrameStatus result = TrySubmit(request, &seen, data, capture);
  if (result.code == FrameStatusCode::kFrameSlotsExhausted) boundary_->NoteRefusal(releases);
  return result;
}

FrameStatus RenderCore::HoldRoom(const std::vector<std::size_t>& cameras,
                                 std::vector<std::shared_ptr<Frame>>* held) {
  std::vector<std::size_t> sizes;
  for (const std::size_t camera : cameras) {
    const CameraLayout& layout = cameras_.at(camera).layout;
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      if ((layout.planes & Bit(plane)) != 0) sizes.push_back(layout.PlaneBytes(plane));
    }
  }
  const std::uint64_t releases = boundary_->releases();
  FrameStatus result = boundary_->Reserve(sizes, held);
  if (result.code == FrameStatusCode::kFrameSlotsExhausted) boundary_->NoteRefusal(releases);
  return result;
}

FrameStatus RenderCore::TrySubmit(const CaptureRequest& request, const mjModel* model, mjData* data,
                                  Capture* capture) {
  Camera& camera = cameras_[request.camera];
  PlaneMask planes = request.planes;
  for (const auto& delivery : request.consumers) planes |= delivery.planes;
  if (planes == 0 || (planes & ~camera.layout.planes) != 0 || camera.layout.camera_id < 0 ||
      camera.layout.camera_id >= model->ncam) {
    return {FrameStatusCode::kInvalidLayout, "the camera's layout does not have that plane"};
  }
  if (FrameStatus current = status(); !current.ok()) return current;
  for (const auto& delivery : request.consumers) {
    if (!delivery.consumer->HasRoom()) {
      return {FrameStatusCode::kFrameSlotsExhausted, "a consumer is not taking its frames"};
    }
  }
  if (FrameStatus synced = SyncAssets(model); !synced.ok()) return synced;
  Capture next = camera.latest;
  if (next.id == 0) {
    next = {capture_id_ + 1,
            boundary_->generation(),
            request.stamp_ns,
            camera.layout.width,
            camera.layout.height,
            ComputeIntrinsics(model, camera.layout),
            {}};
  }
  if (const PlaneMask missing = planes & ~next.planes(); missing != 0) {
    const std::size_t limit = kSnapshotsPerCamera + (request.planes != 0 ? 1 : 0);
    if (FrameStatus drawn = Draw(camera, missing, limit, model, data, &next); !drawn.ok()) {
      return drawn;
    }
  }
  capture_id_ = std::max(capture_id_, next.id);
  for (const auto& delivery : request.consumers) {
    delivery.consumer->Push(Select(next, delivery.planes));
  }
  if (capture != nullptr) *capture = Select(next, request.planes);
  camera.latest = std::move(next);
  return {};
}

FrameStatus RenderCore::Draw(Camera& camera, PlaneMask planes, std::size_t snapshot_limit,
                             const mjModel* model, mjData* data, Capture* capture) {
  const std::shared_ptr<Snapshot> snapshot = FreeSnapshot(camera.snapshots, snapshot_limit);
  if (!snapshot) return {FrameStatusCode::kFrameSlotsExhausted, "the renderer is behind"};
  std::vector<std::size_t> sizes;
  for (int plane = 0; plane < kPlaneCount; ++plane) {
    if ((planes & Bit(plane)) != 0) sizes.push_back(camera.layout.PlaneBytes(plane));
  }
  std::vector<std::shared_ptr<Frame>> frames;
  FrameStatus result = boundary_->Reserve(sizes, &frames);
  if (result.ok()) result = snapshot->Take(model, data, camera.layout, camera.options);
  if (!result.ok()) return result;

  Job job{model_id_, assets_, snapshot, camera.layout, {}};
  auto frame = frames.begin();
  for (int plane = 0; plane < kPlaneCount; ++plane) {
    if ((planes & Bit(plane)) != 0) capture->frames.at(plane) = job.frames.at(plane) = *frame++;
  }
  snapshot->in_use = true;
  thread_->Push(std::move(job));
  return {};
}

FrameStatus RenderCore::SyncAssets(const mjModel* model) {
  if (!assets_ || (model_edited_ && AssetsDiffer(assets_.get(), model))) {
    mjModel* copy = nullptr;
    if (const auto error = Guarded([&] { copy = mj_copyModel(nullptr, model); })) {
      return {FrameStatusCode::kTerminalError, "cannot copy the model: " + *error};
    }
    assets_.reset(copy, &mj_deleteModel);
    for (Camera& camera : cameras_) camera.latest = {};
  }
  model_edited_ = false;
  return {};
}

void RenderCore::Stop() {
  boundary_->Stop();
  thread_->Stop();
  for (Camera& camera : cameras_) camera.latest = {};
  assets_.reset();
}

std::vector<std::string> RenderCore::TakeOmissions() const { return thread_->TakeOmissions(); }
BackendInfo RenderCore::backend() const { return thread_->backend(); }
FrameStatus RenderCore::status() const { return thread_->status(model_id_); }
bool RenderCore::busy() const { return thread_->busy(); }

std::array<std::uint64_t, kPlaneCount> RenderCore::planes_drawn() const {
  return thread_->planes_drawn();
}

}  // namespace mujoco_ros
