// The module mujoco_ros._stepper. Models and data cross as addresses.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "fields.h"
#include "mujoco_guard.h"
#include "noise.h"
#include "routine_binding.h"
#include "stepper.h"
#include "watch.h"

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

// The number of steps taken, and whether they ended in divergence.
std::pair<std::int64_t, bool> Advance(Stepper& stepper, std::int64_t steps, double seconds,
                                      int stage, Routines* routines) {
  const py::gil_scoped_release release;
  const std::int64_t done = stepper.Advance(steps, seconds, static_cast<Stage>(stage), routines);
  return {done, stepper.divergence().has_value()};
}

bool Refresh(Stepper& stepper, int stage) {
  if (stage <= stepper.stage()) return true;
  const py::gil_scoped_release release;
  stepper.Refresh(static_cast<Stage>(stage));
  return !stepper.divergence();
}

using ReachTuple = std::tuple<double, double, double, double, double, double>;
using LawTuple = std::tuple<int, int, double, double, double, double, double, bool, bool, double,
                            double, double, std::vector<ReachTuple>>;

void SetDrive(Stepper& stepper, const std::vector<LawTuple>& tuples, std::vector<int> muted,
              std::vector<std::pair<int, double>> caps) {
  std::vector<JointLaw> laws;
  laws.reserve(tuples.size());
  for (const auto& [joint, mode, position, velocity, effort, kp, kd, kp_by_inertia, kd_by_inertia,
                    low, high, cap, reach] : tuples) {
    laws.push_back({joint, static_cast<JointLaw::Mode>(mode), position, velocity, effort, kp, kd,
                    kp_by_inertia, kd_by_inertia, low, high, cap, Structs<Reach>(reach)});
  }
  stepper.drive().Set(std::move(laws), std::move(muted), std::move(caps));
  stepper.Invalidate();
}

void SetRamps(Stepper& stepper,
              const std::vector<std::tuple<int, double, double, double, double, double>>& ramps,
              const std::vector<std::tuple<int, int, double>>& controls) {
  stepper.drive().SetRamps(Structs<Ramp>(ramps), Structs<ControlOffset>(controls));
  stepper.Invalidate();
}

using MotorTuple = std::tuple<int, int, int, double, std::vector<std::pair<int, double>>>;

void SetMotors(Stepper& stepper, const std::vector<MotorTuple>& motors) {
  stepper.drive().SetMotors(Structs<Motor>(motors));
  stepper.Invalidate();
}

using StreamTuple = std::tuple<int, int, double, std::vector<std::tuple<int, double, Command>>>;

void SetStreams(Stepper& stepper, const std::vector<StreamTuple>& tuples) {
  std::vector<Stream> streams;
  streams.reserve(tuples.size());
  for (const auto& [joint, parts, speed, controls] : tuples) {
    streams.push_back({joint, parts, speed, Structs<StreamedControl>(controls)});
  }
  stepper.drive().SetStreams(streams);
}

bool Follow(Stepper& stepper, int joint, const Command& command) {
  stepper.Invalidate();
  return stepper.drive().Follow(joint, command);
}

// Whether all are served, and whether the state was found to have diverged.
std::pair<bool, bool> ServeLinks(Stepper& stepper, bool may_tick) {
  const py::gil_scoped_release release;
  const bool is_done = stepper.ServeLinks(may_tick);
  return {is_done, stepper.divergence().has_value()};
}

void SetMoment(Stepper& stepper, std::int64_t episode_ns, std::int64_t stamp_ns,
               std::int64_t episode_steps, std::int64_t step_ns) {
  stepper.SetMoment({episode_ns, stamp_ns, episode_steps}, step_ns);
}

void Wire(Link& link, const std::vector<JointTuple>& joints,
          const std::vector<SensorTuple>& sensors, std::vector<int> commanded, int stage) {
  link.Wire({Structs<JointReading>(joints), Structs<SensorReading>(sensors)}, std::move(commanded),
            stage);
}

void BindLink(py::module_& module) {
  using Names = std::vector<std::string>;
  py::class_<Link, std::shared_ptr<Link>>(module, "Link")
      .def(py::init([](const Names& states, const Names& joints, const std::string& description) {
        return std::make_shared<Link>(exchange::Layout{states, joints, description});
      }))
      .def("wire", &Wire)
      .def("owe_start", &Link::OweStart)
      .def("owe_show", &Link::OweShow)
      .def("take_unplanned", &Link::TakeUnplanned)
      .def("take_failure", [](Link& link) { return py::bytes(link.TakeFailure()); })
      .def("has_news", &Link::has_news)
      .def("is_waiting", &Link::is_waiting)
      .def("is_starting", &Link::is_starting)
      .def("descriptor", &Link::descriptor)
      .def("rate", &Link::rate)
      .def("ticks", &Link::ticks)
      .def("requests", &Link::requests);
}

// A struct within a model as an array of bytes, which keeps `owner` alive.
template <typename Struct>
py::array_t<std::uint8_t> BytesOf(Struct& part, const py::object& owner) {
  return py::array_t<std::uint8_t>(sizeof(part), reinterpret_cast<std::uint8_t*>(&part), owner);
}

py::dict ModelStructs(const py::object& owner) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* model = reinterpret_cast<mjModel*>(owner.attr("_address").cast<std::uintptr_t>());
  return py::dict(py::arg("opt") = BytesOf(model->opt, owner),
                  py::arg("vis") = BytesOf(model->vis, owner),
                  py::arg("stat") = BytesOf(model->stat, owner));
}

void BindWatch(py::module_& module) {
  module.def("model_structs", &ModelStructs);
  py::class_<Watch>(module, "Watch")
      .def(py::init())
      .def("add",
           [](Watch& watch, py::array& live, py::array& copy) {
             if (live.nbytes() != copy.nbytes()) throw py::value_error("the sizes differ");
             watch.Add(const_cast<void*>(live.data()), copy.mutable_data(), copy.nbytes());
           })
      .def("differing", &Watch::Differing)
      .def("keep", &Watch::Keep)
      .def("put_back", &Watch::PutBack);
}

// The number of steps, their digests, and the writes.
py::tuple TakeBlock(Tape& tape) {
  const Tape::Block block = tape.Take();
  const py::bytes digests(reinterpret_cast<const char*>(block.digests.data()),
                          block.digests.size() * sizeof(std::uint16_t));
  return py::make_tuple(block.steps, digests, py::bytes(block.writes));
}

void BindTape(py::module_& module) {
  py::class_<Tape, std::shared_ptr<Tape>>(module, "Tape")
      .def(py::init([](std::uintptr_t model, std::uintptr_t data, std::size_t capacity) {
        // NOLINTBEGIN(performance-no-int-to-ptr)
        return std::make_shared<Tape>(reinterpret_cast<mjModel*>(model),
                                      reinterpret_cast<mjData*>(data), capacity);
        // NOLINTEND(performance-no-int-to-ptr)
      }))
      .def("watch",
           [](Tape& tape, int field, std::size_t offset, const py::array& live, int level) {
             tape.Watch(field, offset, live.data(), live.nbytes(), static_cast<Tape::Level>(level));
           })
      .def("expect", [](Tape& tape, int level) { tape.Expect(static_cast<Tape::Level>(level)); })
      .def("note_writes", [](Tape& tape, Stepper& stepper) { tape.NoteWrites(stepper.drive()); })
      .def("take", &TakeBlock)
      .def("has_overflowed", &Tape::has_overflowed);
}

void Bind(py::module_& module) {
  BindFields(module);
  BindTape(module);
  BindWatch(module);
  BindLink(module);
  BindRoutines(module);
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
      .def("advance", &Advance, py::arg("steps"), py::arg("seconds"), py::arg("stage"),
           py::arg("routines") = nullptr)
      .def("run_routine", &Stepper::RunRoutine)
      .def("refresh", &Refresh)
      .def("invalidate", &Stepper::Invalidate)
      .def("interrupt", &Stepper::Interrupt)
      .def("set_drive", &SetDrive)
      .def("set_ramps", &SetRamps)
      .def("set_motors", &SetMotors)
      .def("set_streams", &SetStreams)
      .def("follow", &Follow)
      .def("take_followed", [](Stepper& stepper) { return stepper.drive().TakeFollowed(); })
      .def("set_links", &Stepper::SetLinks)
      .def("set_tape", &Stepper::SetTape)
      .def("set_moment", &SetMoment)
      .def("serve_links", &ServeLinks)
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
