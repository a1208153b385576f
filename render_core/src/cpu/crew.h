#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mujoco_ros::cpu {

// The cores that this thread may run on.
int UsableCores();

// Threads that share numbered tasks with the one that made them, whose priority they inherit.
class Crew {
 public:
  // Takes the number of the thread that runs it, which is 0 for the caller, and that of the task.
  using Work = std::function<void(int member, int task)>;

  explicit Crew(int size);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Returns when all tasks have ended, and then throws what one of them threw.
  void Run(int tasks, const Work& work);

 private:
  void Serve(int member);
  void TakeTasks(int member, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  const Work* work_ = nullptr;
  int tasks_ = 0;
  std::atomic<int> next_{0};
  int working_ = 0;
  bool stopped_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

}  // namespace mujoco_ros::cpu
