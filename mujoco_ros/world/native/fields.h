#pragma once

#include <pybind11/pybind11.h>

namespace mujoco_ros {

// Adds what shows every field of a model and of its data by name, and makes a model of such fields.
void BindFields(pybind11::module_& module);

}  // namespace mujoco_ros
