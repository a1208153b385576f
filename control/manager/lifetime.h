#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <thread>

namespace mujoco_ros::control {

// Says when this process is to end: on SIGTERM or SIGINT, or when the server has gone. If it is
// still there a little later, as with a controller that hangs, it is ended by force.
// Make it before any other thread, and keep it until the end of `main`.
class Lifetime {
 public:
  explicit Lifetime(pid_t server) : server_(server) {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);  // The log may have gone with the server.
    watcher_ = std::thread(&Lifetime::Watch, this);
  }

  ~Lifetime() {
    is_over_ = true;
    pthread_kill(watcher_.native_handle(), SIGINT);
    watcher_.join();
  }

  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  [[nodiscard]] bool is_over() const { return is_over_; }

 private:
  static constexpr unsigned kGraceSeconds = 3;

  // The kernel's own signal for a parent's death comes when the thread that started us ends.
  void Watch() {
    const timespec interval{0, 100'000'000};
    while (!is_over_) {
      const bool is_signalled = sigtimedwait(&signals_, nullptr, &interval) > 0;
      if (is_signalled || getppid() != server_) is_over_ = true;
    }
    alarm(kGraceSeconds);
  }

  pid_t server_;
  sigset_t signals_{};
  std::atomic<bool> is_over_{false};
  std::thread watcher_;
};

}  // namespace mujoco_ros::control
