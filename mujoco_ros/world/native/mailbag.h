#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mujoco_ros {

// Where the serialised messages of one topic go. Its owner closes it before the topic goes away.
class Sink {
 public:
  using Function = bool(void* topic, const char* message, std::size_t size);

  Sink(Function* function, void* topic) : function_(function), topic_(topic) {}

  // A failure closes it. The next message then goes by way of Python, which can say what is wrong.
  void Send(std::string_view message) {
    if (is_open() && !function_(topic_, message.data(), message.size())) Close();
  }
  void Close() { topic_ = nullptr; }
  [[nodiscard]] bool is_open() const { return topic_ != nullptr; }

 private:
  Function* function_;
  void* topic_;
};

// Sends the routines' messages at once, or gathers those of several steps for one burst.
class Mailbag {
 public:
  // It gathers the messages of that many steps. With 0, it sends each at once.
  void SetCapacity(int steps) { capacity_ = steps; }

  void Put(const std::shared_ptr<Sink>& sink, std::string_view message, std::int64_t stamp_ns);

  // Sends the oldest ones.
  void Send(std::size_t count);

  // How many have been gathered since the last call.
  std::size_t TakeCount();

  [[nodiscard]] bool is_full() const { return capacity_ > 0 && steps_ >= capacity_; }

 private:
  struct Letter {
    std::shared_ptr<Sink> sink;
    std::size_t start;
    std::size_t size;
  };

  std::vector<Letter> letters_;
  std::string bytes_;
  std::size_t sent_ = 0;
  std::size_t counted_ = 0;
  std::int64_t last_stamp_ns_ = -1;
  int steps_ = 0;
  int capacity_ = 0;
};

}  // namespace mujoco_ros
