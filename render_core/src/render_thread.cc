#include "render_thread.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace mujoco_ros {
namespace {

// The kernel's sched_attr, which older C libraries do not declare.
struct SchedulingAttributes {
  std::uint32_t size, policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t slice_ns, deadline_ns, period_ns;
};

// A software renderer's worker threads inherit this, so on a small machine physics goes first.
void YieldToPhysics() {
  const auto thread = static_cast<id_t>(gettid());
  setpriority(PRIO_PROCESS, thread, std::min(19, getpriority(PRIO_PROCESS, thread) + 10));
  // A thread that wakes may have to wait until this one's time slice is used up. Linux 6.12 and
  // later let it be as short as 0.1 ms; earlier ones ignore the request.
  SchedulingAttributes own{};
  if (syscall(SYS_sched_getattr, 0, &own, sizeof(own), 0) == 0 && own.policy == SCHED_OTHER) {
    own.slice_ns = 100'000;
    syscall(SYS_sched_setattr, 0, &own, 0);
  }
}

}  // namespace

RenderThread::RenderThread(std::shared_ptr<FrameBoundary> boundary, std::vector<Backend> backends)
    : boundary_(std::move(boundary)),
      thread_([this, backends = std::move(backends)] { Run(backends); }) {}

void RenderThread::Run(const std::vector<Backend>& backends) {
  pthread_setname_np(pthread_self(), "render");
  YieldToPhysics();
  BackendInfo info;
  const std::unique_ptr<Painter> painter = OpenFirst(backends, &info);
  {
    const std::scoped_lock lock(mutex_);
    backend_ = std::move(info);
    changed_.notify_all();
  }
  while (std::optional<Job> job = Next()) {
    FrameStatus result = status(job->model_id);
    if (result.ok()) {
      result = painter->Paint(*job);
      NoteOmissions(painter->TakeOmissions());
    }
    Finish(std::move(*job), result);
  }
}

std::optional<Job> RenderThread::Next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return stopped_ || !jobs_.empty(); });
  if (jobs_.empty()) return std::nullopt;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void RenderThread::NoteOmissions(const std::vector<std::string>& omissions) {
  if (omissions.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    omissions_.insert(omissions_.end(), omissions.begin(), omissions.end());
  }
  boundary_->NoteRefusal(boundary_->releases());  // So that the job's end wakes the watcher.
}

std::vector<std::string> RenderThread::TakeOmissions() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(omissions_, {});
}

void RenderThread::Finish(Job job, const FrameStatus& status) {
  {
    const std::scoped_lock lock(mutex_);
    if (status.code == FrameStatusCode::kTerminalError) {
      model_failure_ = status;
      failed_model_ = job.model_id;
    }
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      if (status.ok() && job.frames.at(plane)) ++planes_drawn_.at(plane);
    }
    --unfinished_;
  }
  job.snapshot->in_use = false;
  for (std::shared_ptr<Frame>& frame : job.frames) {
    if (frame) std::exchange(frame, nullptr)->Finish(status);
  }
  boundary_->NoteRelease();
}

void RenderThread::Push(Job job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  ++unfinished_;
  changed_.notify_all();
}

void RenderThread::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }
  if (thread_.joinable()) thread_.join();
}

BackendInfo RenderThread::backend() const {
  std::unique_lock lock(mutex_);
  while (!backend_) changed_.wait(lock);
  return *backend_;
}

FrameStatus RenderThread::status(std::uint64_t model_id) const {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return {FrameStatusCode::kStopped, "the render core is stopped"};
  if (backend_ && !backend_->status.ok()) return backend_->status;
  return failed_model_ == model_id ? model_failure_ : FrameStatus{};
}

bool RenderThread::busy() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_ > 0;
}

std::array<std::uint64_t, kPlaneCount> RenderThread::planes_drawn() const {
  const std::scoped_lock lock(mutex_);
  return planes_drawn_;
}

}  // namespace mujoco_ros
