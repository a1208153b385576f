// The module mujoco_ros._stepper. Models and data cross as addresses.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "mujoco_guard.h"
#include "noise.h"
#include "stepper.h"

namespace mujoco_ros {
namespace {

namespace py = pybind11;

constexpr std::size_t kMaxWarnings = 32;
thread_local std::vector<std::string> warnings;

void CollectWarning(const mjLogMessage* message) {
  if (message->level == mjLOG_ERROR) {  // Reached only by a call that nothing guards.
    std::fprintf(stderr, "MuJoCo error: %s\n", message->subject);
    std::abort();
  }
  if (message->level == mjLOG_WARNING && warnings.size() < kMaxWarnings) {
    warnings.emplace_back(message->subject);
  }
}

// The batch's length, negated and less one if it ended in divergence: the common case then needs
// no second call.
std::int64_t Advance(Stepper& stepper, std::int64_t steps, double seconds, int stage) {
  const py::gil_scoped_release release;
  const std::int64_t done = stepper.Advance(steps, seconds, static_cast<Stage>(stage));
  return stepper.divergence() ? -done - 1 : done;
}

bool Refresh(Stepper& stepper, int stage) {
  if (stage <= stepper.stage()) return true;
  const py::gil_scoped_release release;
  stepper.Refresh(static_cast<Stage>(stage));
  return !stepper.divergence();
}

using LawTuple = std::tuple<int, double, double, double, double, double, double, double>;

void SetDrive(Stepper& stepper, const std::vector<LawTuple>& tuples, const std::vector<int>& muted,
              const std::vector<std::pair<int, double>>& caps) {
  std::vector<JointLaw> laws;
  laws.reserve(tuples.size());
  for (const auto& [joint, position, velocity, effort, kp, kd, low, high] : tuples) {
    laws.push_back({joint, position, velocity, effort, kp, kd, low, high});
  }
  stepper.drive().Set(std::move(laws), muted, caps);
  stepper.Invalidate();
}

void Bind(py::module_& module) {
  module.attr("MUJOCO_VERSION") = mjVERSION_HEADER;
  module.def("collect_warnings", [] { _mjPRIVATE_setTlsLogHandler(&CollectWarning); });
  module.def("take_warnings", [] { return std::exchange(warnings, {}); });
  module.def("gaussian", [](std::uint64_t key, std::uint64_t step, std::size_t count) {
    py::array_t<double> values(static_cast<py::ssize_t>(count));
    FillGaussian(key, step, values.mutable_data(), count);
    return values;
  });
  py::class_<Stepper>(module, "Stepper")
      .def(py::init([](std::uintptr_t model, std::uintptr_t data) {
        // NOLINTBEGIN(performance-no-int-to-ptr)
        return std::make_unique<Stepper>(reinterpret_cast<mjModel*>(model),
                                         reinterpret_cast<mjData*>(data));
        // NOLINTEND(performance-no-int-to-ptr)
      }))
      .def("advance", &Advance)
      .def("refresh", &Refresh)
      .def("invalidate", &Stepper::Invalidate)
      .def("interrupt", &Stepper::Interrupt)
      .def("set_drive", &SetDrive)
      .def("divergence",
           [](const Stepper& stepper) {
             const Divergence found = stepper.divergence().value_or(Divergence{});
             return std::tuple(found.what, found.qpos, found.dof);
           })
      .def("drive_force", [](const py::object& self) {
        std::vector<double>& force = self.cast<Stepper&>().drive().force();
        return py::array_t<double>(static_cast<py::ssize_t>(force.size()), force.data(), self);
      });
}

}  // namespace
}  // namespace mujoco_ros

PYBIND11_MODULE(_stepper, module) { mujoco_ros::Bind(module); }
