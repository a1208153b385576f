// An interface's value as a double, whatever its data type. Unlike a controller, these wait for the
// interface's lock: a value that was left out would make two runs differ.
#pragma once

#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <tuple>

#include "hardware_interface/handle.hpp"

namespace mujoco_ros::control {

// Calls `function` with a zero of the handle's type.
template <typename Function>
auto WithTypeOf(const hardware_interface::Handle& handle, Function function) {
  using Type = hardware_interface::HandleDataType;
  switch (handle.get_data_type()) {
    case Type::DOUBLE:
      return function(double{});
    case Type::FLOAT32:
      return function(float{});
    case Type::BOOL:
      return function(bool{});
    case Type::UINT8:
      return function(std::uint8_t{});
    case Type::INT8:
      return function(std::int8_t{});
    case Type::UINT16:
      return function(std::uint16_t{});
    case Type::INT16:
      return function(std::int16_t{});
    case Type::UINT32:
      return function(std::uint32_t{});
    case Type::INT32:
      return function(std::int32_t{});
    default:
      throw std::runtime_error("interface '" + handle.get_name() + "' has an unknown data_type");
  }
}

inline double ValueOf(const hardware_interface::Handle& handle) {
  std::shared_lock lock(handle.get_mutex());
  return WithTypeOf(handle, [&](auto zero) {
    return static_cast<double>(handle.get_optional<decltype(zero)>(lock).value_or(zero));
  });
}

inline void SetValue(hardware_interface::Handle& handle, double value) {
  std::unique_lock lock(handle.get_mutex());
  std::ignore = WithTypeOf(handle, [&](auto zero) {
    return handle.set_value(lock, static_cast<decltype(zero)>(value));
  });
}

}  // namespace mujoco_ros::control
