#include "log_tap.h"

#include <rcutils/logging.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <string_view>
#include <utility>

namespace mujoco_ros::control {
namespace {

constexpr std::size_t kMostKept = 2000;
constexpr std::array<std::string_view, 3> kDropped{
    "The use of remapping arguments",  // It is that of /clock.
    "No clock received",               // The time is 0.
    "Component '%s' does not have read or write statistics",
};

rcutils_logging_output_handler_t next_handler = nullptr;
std::mutex errors_mutex;
std::string errors;

void Keep(const char* format, va_list* arguments) {
  std::array<char, 1000> text{};
  va_list copy;
  va_copy(copy, *arguments);
  std::vsnprintf(text.data(), text.size(), format, copy);
  va_end(copy);
  const std::scoped_lock lock(errors_mutex);
  if (errors.size() < kMostKept) errors += std::string("\n  ") + text.data();
}

void Handle(const rcutils_log_location_t* location, int severity, const char* name,
            rcutils_time_point_value_t time, const char* format, va_list* arguments) {
  for (const std::string_view start : kDropped) {
    if (std::string_view(format).substr(0, start.size()) == start) return;
  }
  if (severity >= RCUTILS_LOG_SEVERITY_ERROR) Keep(format, arguments);
  next_handler(location, severity, name, time, format, arguments);
}

}  // namespace

void TapLog() {
  next_handler = rcutils_logging_get_output_handler();
  rcutils_logging_set_output_handler(&Handle);
}

std::string TakeLoggedErrors() {
  const std::scoped_lock lock(errors_mutex);
  return std::exchange(errors, {});
}

}  // namespace mujoco_ros::control
