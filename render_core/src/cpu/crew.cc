#include "crew.h"

#include <pthread.h>
#include <sched.h>

#include <system_error>
#include <utility>

namespace mujoco_ros::cpu {

int UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

Crew::Crew(int size) {
  for (int member = 1; member < size; ++member) {
    try {
      threads_.emplace_back(&Crew::Serve, this, member);
    } catch (const std::system_error&) {
      break;  // A container's limit on threads. Fewer draw the same picture.
    }
  }
}

Crew::~Crew() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  offered_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::Run(int tasks, const Work& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  tasks_ = tasks;
  next_ = 0;
  if (tasks > 1) offered_.notify_all();
  TakeTasks(0, lock);
  finished_.wait(lock, [this] { return working_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Crew::Serve(int member) {
  pthread_setname_np(pthread_self(), "render-tiles");
  std::unique_lock lock(mutex_);
  while (true) {
    offered_.wait(lock, [this] { return stopped_ || next_ < tasks_; });
    if (stopped_) return;
    TakeTasks(member, lock);
    finished_.notify_one();
  }
}

void Crew::TakeTasks(int member, std::unique_lock<std::mutex>& lock) {
  ++working_;
  lock.unlock();
  std::exception_ptr failure;
  try {
    for (int task = next_++; task < tasks_; task = next_++) (*work_)(member, task);
  } catch (...) {
    failure = std::current_exception();
    next_ = tasks_;
  }
  lock.lock();
  --working_;
  if (failure) failure_ = failure;
}

}  // namespace mujoco_ros::cpu
