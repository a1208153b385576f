// The memory that the simulator shares with a controller manager, and how the two take turns.
// It knows neither ROS nor MuJoCo.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mujoco_ros::exchange {

// A joint's command is this many values: position, velocity and effort. NaN is "not commanded".
constexpr std::size_t kCommandSize = 3;

// What the simulator asks for. Each request comes with the states and their stamp.
enum class Request : std::uint8_t {
  kStart,  // Start the controllers afresh.
  kShow,   // Take note of a state that no step led to.
  kTick,   // Run one control cycle, and give its commands.
};

// What the values mean. It is fixed when the exchange is made.
struct Layout {
  std::vector<std::string> states;  // Like "elbow/position".
  std::vector<std::string> joints;  // Those that take commands.
  std::string description;          // The robot's URDF.
};

struct Header;

// One mapping of the shared memory. That is a file without a name, so the system frees it when the
// last process that has it ends, in whatever way.
class Memory {
 public:
  explicit Memory(int descriptor);  // Takes it over.
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Header& header() const { return *static_cast<Header*>(address_); }
  [[nodiscard]] double* values() const;

 private:
  int descriptor_;
  std::size_t size_ = 0;
  void* address_ = nullptr;
};

// The end that asks. It trusts nothing that the other end writes, and waits only when told to.
// The values are its own, except between Post and the Await that returns true.
class SimulatorEnd {
 public:
  explicit SimulatorEnd(const Layout& layout);

  // For the manager's process to inherit.
  [[nodiscard]] int descriptor() const { return memory_.descriptor(); }

  [[nodiscard]] double* states() const { return memory_.values(); }
  [[nodiscard]] const double* commands() const { return memory_.values() + state_count_; }

  void Post(Request request, std::int64_t stamp_ns);

  // Whether the last request has been answered, or is within that time.
  [[nodiscard]] bool Await(std::chrono::nanoseconds patience) const;

  // Of the last answer: the manager's cycles a second, and why it failed, if it did.
  [[nodiscard]] std::uint32_t rate() const;
  [[nodiscard]] std::string failure() const;

 private:
  Memory memory_;
  std::size_t state_count_;
  std::uint32_t posted_ = 0;
};

// The end that answers. The values are its own from the Await that gives a request until Answer.
class ManagerEnd {
 public:
  // Throws if `descriptor` is not that of a SimulatorEnd of the same version.
  explicit ManagerEnd(int descriptor);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const double* states() const { return memory_.values(); }
  [[nodiscard]] double* commands() const { return memory_.values() + layout_.states.size(); }
  [[nodiscard]] std::int64_t stamp_ns() const;

  std::optional<Request> Await(std::chrono::nanoseconds patience);
  void Answer(std::uint32_t rate, const std::string& failure = "");

 private:
  Memory memory_;
  Layout layout_;
  std::uint32_t taken_ = 0;
};

}  // namespace mujoco_ros::exchange
