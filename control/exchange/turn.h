#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace mujoco_ros::exchange {

// A number in shared memory that one process sets and another waits for. Unlike a lock, it is
// left in no bad state by a process that dies.
class Turn {
 public:
  [[nodiscard]] std::uint32_t Get() const { return number_.load(std::memory_order_acquire); }

  // Whoever sees the number also sees all that was written before it.
  void Set(std::uint32_t number) {
    number_.store(number, std::memory_order_release);
    syscall(SYS_futex, &number_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  }

  // Returns the number once it is no longer `old`, or when the patience is at its end.
  [[nodiscard]] std::uint32_t AwaitChange(std::uint32_t old,
                                          std::chrono::nanoseconds patience) const {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + patience;
    for (auto left = patience; Get() == old && left.count() > 0; left = deadline - Clock::now()) {
      const timespec timeout{left.count() / std::nano::den, left.count() % std::nano::den};
      syscall(SYS_futex, &number_, FUTEX_WAIT, old, &timeout, nullptr, 0);
    }
    return Get();
  }

 private:
  std::atomic<std::uint32_t> number_{0};
  static_assert(sizeof(number_) == sizeof(std::uint32_t), "a futex is 32 bits");
};

}  // namespace mujoco_ros::exchange
