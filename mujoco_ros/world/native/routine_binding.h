#pragma once

#include <pybind11/pybind11.h>

#include <tuple>
#include <vector>

#include "readings.h"

namespace mujoco_ros {

// The structs whose fields are those of the tuples, in their order.
template <typename Struct, typename... Fields>
std::vector<Struct> Structs(const std::vector<std::tuple<Fields...>>& tuples) {
  std::vector<Struct> structs;
  structs.reserve(tuples.size());
  for (const auto& tuple : tuples) {
    structs.push_back(std::apply([](const Fields&... fields) { return Struct{fields...}; }, tuple));
  }
  return structs;
}

using Numbers = std::vector<double>;
using JointTuple = std::tuple<int, int, double, double, double>;
using SensorTuple = std::tuple<int, int, bool, double, std::uint64_t, Numbers, Numbers>;

void BindRoutines(pybind11::module_& module);

}  // namespace mujoco_ros
