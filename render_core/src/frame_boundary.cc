#include "mujoco_ros_render_core/frame_boundary.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

namespace mujoco_ros {
namespace {

bool Fits(FrameCapacity first, FrameCapacity second, FrameCapacity budget) {
  return first.slots + second.slots <= budget.slots && first.bytes + second.bytes <= budget.bytes;
}

}  // namespace

std::shared_ptr<FrameBoundary> FrameBoundary::Create(FrameCapacity budget) {
  return std::shared_ptr<FrameBoundary>(new FrameBoundary(budget));
}

FrameStatus FrameBoundary::Admit(FrameCapacity need) const {
  if (need.slots > budget_.slots) {
    return {FrameStatusCode::kInvalidLayout,
            "configured frame slot capacity " + std::to_string(need.slots) +
                " exceeds RenderCore frame boundary budget " + std::to_string(budget_.slots) +
                "; use fewer cameras or planes, or raise render_budget.slots"};
  }
  if (need.bytes > budget_.bytes) {
    return {FrameStatusCode::kInvalidLayout,
            "configured frame byte capacity " + std::to_string(need.bytes) +
                " exceeds RenderCore frame boundary byte budget " + std::to_string(budget_.bytes) +
                "; use smaller images or fewer planes, or raise render_budget.bytes"};
  }
  return {};
}

FrameStatus FrameBoundary::Reconfigure(FrameCapacity need) {
  if (FrameStatus status = Admit(need); !status.ok()) return status;
  const std::scoped_lock lock(mutex_);
  if (!Fits(need, leased_, budget_)) {
    return {FrameStatusCode::kGenerationCapacityExhausted,
            std::to_string(leased_.slots) +
                " leased frames leave no room for a new frame generation; release them and retry"};
  }
  ++generation_;
  spare_.clear();
  return {};
}

FrameStatus FrameBoundary::Reserve(const std::vector<std::size_t>& sizes,
                                   std::vector<std::shared_ptr<Frame>>* frames) {
  const FrameCapacity need{sizes.size(),
                           std::accumulate(sizes.begin(), sizes.end(), std::size_t{0})};
  std::vector<Buffer> buffers;
  {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return {FrameStatusCode::kStopped, "the render core is stopped"};
    if (!Fits(need, used_, budget_)) {
      return {FrameStatusCode::kFrameSlotsExhausted,
              "no free frame slot: " + std::to_string(leased_.slots) +
                  " frames are leased; release some, or raise render_budget"};
    }
    for (const std::size_t size : sizes) buffers.push_back(TakeBuffer(size));
  }
  for (Buffer& buffer : buffers) {
    frames->push_back(std::make_shared<Frame>(shared_from_this(), std::move(buffer)));
  }
  return {};
}

FrameBoundary::Buffer FrameBoundary::TakeBuffer(std::size_t size) {
  ++used_.slots;
  used_.bytes += size;
  const auto match = std::find_if(spare_.begin(), spare_.end(),
                                  [size](const Buffer& spare) { return spare.size() == size; });
  if (match != spare_.end()) {
    Buffer buffer = std::move(*match);
    spare_.erase(match);
    return buffer;
  }
  // Spare buffers of other sizes count against the budget too.
  FrameCapacity idle{spare_.size(), 0};
  for (const Buffer& spare : spare_) idle.bytes += spare.size();
  if (!Fits(idle, used_, budget_)) spare_.clear();
  return Buffer(size);
}

void FrameBoundary::Recycle(Buffer buffer) {
  {
    const std::scoped_lock lock(mutex_);
    --used_.slots;
    used_.bytes -= buffer.size();
    if (!stopped_) spare_.push_back(std::move(buffer));
  }
  NoteRelease();
}

std::uint64_t FrameBoundary::releases() const {
  const std::scoped_lock lock(mutex_);
  return releases_;
}

void FrameBoundary::NoteRelease() {
  const std::scoped_lock lock(mutex_);
  ++releases_;
  if (refused_at_) released_.notify_all();
}

void FrameBoundary::NoteRefusal(std::uint64_t seen) {
  const std::scoped_lock lock(mutex_);
  refused_at_ = std::min(seen, refused_at_.value_or(seen));
  if (releases_ > seen) released_.notify_all();
}

bool FrameBoundary::WaitForCapacity() {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [this] { return stopped_ || (refused_at_ && releases_ > *refused_at_); });
  refused_at_.reset();
  return !stopped_;
}

void FrameBoundary::Stop() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  spare_.clear();
  released_.notify_all();
}

std::uint64_t FrameBoundary::generation() const {
  const std::scoped_lock lock(mutex_);
  return generation_;
}

FrameCapacity FrameBoundary::used() const {
  const std::scoped_lock lock(mutex_);
  return used_;
}

FrameCapacity FrameBoundary::leased() const {
  const std::scoped_lock lock(mutex_);
  return leased_;
}

Frame::Frame(std::shared_ptr<FrameBoundary> boundary, std::vector<std::uint8_t> buffer)
    : boundary_(std::move(boundary)), buffer_(std::move(buffer)) {}

Frame::~Frame() { boundary_->Recycle(std::move(buffer_)); }

void Frame::Finish(FrameStatus status) {
  const std::scoped_lock lock(mutex_);
  status_ = std::move(status);
  finished_.notify_all();
}

FrameStatus Frame::Wait() const {
  std::unique_lock lock(mutex_);
  while (!status_) finished_.wait(lock);
  return *status_;
}

FrameLease::FrameLease(std::shared_ptr<Frame> frame) : frame_(std::move(frame)) {
  FrameBoundary& boundary = *frame_->boundary_;
  const std::scoped_lock lock(boundary.mutex_);
  if (frame_->leases_++ == 0) {
    ++boundary.leased_.slots;
    boundary.leased_.bytes += size();
  }
}

FrameLease::~FrameLease() {
  FrameBoundary& boundary = *frame_->boundary_;
  const std::scoped_lock lock(boundary.mutex_);
  if (--frame_->leases_ == 0) {
    --boundary.leased_.slots;
    boundary.leased_.bytes -= size();
  }
}

}  // namespace mujoco_ros
