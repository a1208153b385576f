#include "exchange.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <limits>
#include <new>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "turn.h"

namespace mujoco_ros::exchange {

// The memory holds this, the states, the commands, and the layout's texts, each ended by a zero.
struct Header {
  std::uint64_t format = 0;
  std::uint32_t state_count = 0;
  std::uint32_t joint_count = 0;

  Turn posted;
  Request request = Request::kStart;
  std::int64_t stamp_ns = 0;

  Turn answered;
  std::uint32_t rate = 0;
  std::array<char, 4096> failure{};
};

namespace {

constexpr std::uint64_t kFormat = 0x6D6A726F'73000001;  // Count it up with any change of the above.

std::size_t ValueCount(std::size_t states, std::size_t joints) {
  return states + (kCommandSize * joints);
}

std::string Texts(const Layout& layout) {
  std::string texts;
  for (const std::string& name : layout.states) texts += name + '\0';
  for (const std::string& name : layout.joints) texts += name + '\0';
  return texts + layout.description + '\0';
}

std::string TakeText(std::string_view& texts) {
  const std::size_t end = texts.find('\0');
  if (end == std::string_view::npos) throw std::runtime_error("the shared memory is cut short");
  std::string text(texts.substr(0, end));
  texts.remove_prefix(end + 1);
  return text;
}

[[noreturn]] void CloseAndThrow(int descriptor, const char* what) {
  const int error = errno;
  close(descriptor);
  throw std::system_error(error, std::generic_category(), what);
}

// Its size is sealed: a mapping of a file that has shrunk would crash the process that reads it.
int NewFile(const Layout& layout) {
  const std::size_t values = ValueCount(layout.states.size(), layout.joints.size());
  const std::size_t size = sizeof(Header) + (values * sizeof(double)) + Texts(layout).size();
  const int descriptor = memfd_create("mujoco_ros_exchange", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(size)) != 0 ||
      fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    CloseAndThrow(descriptor, "cannot make shared memory");
  }
  return descriptor;
}

}  // namespace

Memory::Memory(int descriptor) : descriptor_(descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) CloseAndThrow(descriptor, "no shared memory was inherited");
  size_ = status.st_size;
  address_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (address_ == MAP_FAILED) CloseAndThrow(descriptor, "cannot map the shared memory");
}

Memory::~Memory() {
  munmap(address_, size_);
  close(descriptor_);
}

double* Memory::values() const { return reinterpret_cast<double*>(&header() + 1); }

SimulatorEnd::SimulatorEnd(const Layout& layout)
    : memory_(NewFile(layout)), state_count_(layout.states.size()) {
  Header& header = *new (&memory_.header()) Header;
  header.format = kFormat;
  header.state_count = layout.states.size();
  header.joint_count = layout.joints.size();
  const std::size_t count = ValueCount(header.state_count, header.joint_count);
  double* end = std::fill_n(memory_.values(), count, std::numeric_limits<double>::quiet_NaN());
  const std::string texts = Texts(layout);
  std::copy(texts.begin(), texts.end(), reinterpret_cast<char*>(end));
}

void SimulatorEnd::Post(Request request, std::int64_t stamp_ns) {
  Header& header = memory_.header();
  header.request = request;
  header.stamp_ns = stamp_ns;
  header.posted.Set(++posted_);
}

bool SimulatorEnd::Await(std::chrono::nanoseconds patience) const {
  const Turn& answered = memory_.header().answered;
  const std::uint32_t last = answered.Get();
  return last == posted_ || answered.AwaitChange(last, patience) == posted_;
}

std::uint32_t SimulatorEnd::rate() const { return memory_.header().rate; }

std::string SimulatorEnd::failure() const {
  const auto& text = memory_.header().failure;
  return {text.data(), strnlen(text.data(), text.size())};
}

ManagerEnd::ManagerEnd(int descriptor) : memory_(descriptor) {
  const Header& header = memory_.header();
  if (memory_.size() < sizeof(Header) || header.format != kFormat) {
    throw std::runtime_error("the server is of another version; build mujoco_ros again");
  }
  const std::size_t count = ValueCount(header.state_count, header.joint_count);
  const std::size_t start = std::min(sizeof(Header) + (count * sizeof(double)), memory_.size());
  std::string_view texts(reinterpret_cast<const char*>(&header) + start, memory_.size() - start);
  while (layout_.states.size() < header.state_count) layout_.states.push_back(TakeText(texts));
  while (layout_.joints.size() < header.joint_count) layout_.joints.push_back(TakeText(texts));
  layout_.description = TakeText(texts);
}

std::int64_t ManagerEnd::stamp_ns() const { return memory_.header().stamp_ns; }

std::optional<Request> ManagerEnd::Await(std::chrono::nanoseconds patience) {
  const Header& header = memory_.header();
  const std::uint32_t posted = header.posted.AwaitChange(taken_, patience);
  if (posted == taken_) return std::nullopt;
  taken_ = posted;
  return header.request;
}

void ManagerEnd::Answer(std::uint32_t rate, const std::string& failure) {
  Header& header = memory_.header();
  header.rate = rate;
  header.failure[failure.copy(header.failure.data(), header.failure.size() - 1)] = '\0';
  header.answered.Set(taken_);
}

}  // namespace mujoco_ros::exchange
