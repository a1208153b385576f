// The routines' part of the module mujoco_ros._stepper.
#include "routine_binding.h"

#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include <utility>

#include "feed.h"
#include "follower.h"
#include "odometer.h"
#include "routines.h"

namespace mujoco_ros {
namespace {

namespace py = pybind11;

using KnotTuple = std::tuple<double, std::vector<Numbers>, std::optional<Numbers>>;
using FollowingTuple = std::tuple<int, int, JointTuple, bool, std::array<double, 3>>;
using WheelTuples = std::vector<std::tuple<int, int, double>>;
using TimedTuple = std::tuple<std::shared_ptr<Routine>, std::int64_t, std::int64_t, int>;

std::shared_ptr<Sink> MakeSink(std::uintptr_t function, std::uintptr_t topic) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  return std::make_shared<Sink>(reinterpret_cast<Sink::Function*>(function),
                                reinterpret_cast<void*>(topic));
  // NOLINTEND(performance-no-int-to-ptr)
}

std::shared_ptr<Values> MakeReadValues(const std::vector<JointTuple>& joints,
                                       const std::vector<SensorTuple>& sensors) {
  return std::make_shared<ReadValues>(
      Readings{Structs<JointReading>(joints), Structs<SensorReading>(sensors)});
}

std::shared_ptr<Values> MakeOdometryValues(const std::shared_ptr<Odometer>& odometer,
                                           bool has_twist) {
  return std::make_shared<OdometryValues>(odometer, has_twist);
}

std::shared_ptr<Odometer> MakeOdometer(const WheelTuples& left, const WheelTuples& right,
                                       double separation, std::complex<double> offset,
                                       std::complex<double> ahead, double longest_roll) {
  return std::make_shared<Odometer>(
      Axle{{Structs<Wheel>(left), Structs<Wheel>(right)}, separation, offset, ahead, longest_roll});
}

void SetReckoning(Odometer& odometer, const std::array<double, 3>& pose,
                  const std::array<double, 2>& rolled, std::int64_t updated_ns,
                  std::int64_t until_ns) {
  odometer.Set({pose, rolled, updated_ns}, until_ns);
}

auto GetReckoning(const Odometer& odometer) {
  const Reckoning& reckoning = odometer.reckoning();
  return std::tuple(reckoning.pose, reckoning.rolled, reckoning.updated_ns);
}

std::shared_ptr<Spline> MakeSpline(const std::vector<KnotTuple>& tuples) {
  std::vector<Knot> knots;
  knots.reserve(tuples.size());
  for (const auto& [time, derivatives, effort] : tuples) {
    knots.push_back({time, derivatives, effort.value_or(Numbers{})});
  }
  return std::make_shared<Spline>(std::move(knots));
}

// The positions, the velocities, the accelerations and the efforts.
std::array<Numbers, 4> SampleAt(const Spline& spline, double time) {
  std::vector<Sample> samples;
  spline.At(time, samples);
  std::array<Numbers, 4> rows;
  for (const auto& [motion, effort] : samples) {
    for (std::size_t row = 0; row < motion.size(); ++row) rows[row].push_back(motion[row]);
    rows.back().push_back(effort);
  }
  return rows;
}

std::shared_ptr<Follower> MakeFollower(const std::shared_ptr<Spline>& spline,
                                       const std::vector<FollowingTuple>& tuples) {
  std::vector<FollowingJoint> joints;
  joints.reserve(tuples.size());
  for (const auto& [joint, dof, position, is_endless, tolerance] : tuples) {
    const JointReading reading = Structs<JointReading>(std::vector{position}).front();
    joints.push_back({joint, dof, reading, is_endless, tolerance});
  }
  return std::make_shared<Follower>(spline, std::move(joints));
}

void SetRoutines(Routines& routines, const std::vector<TimedTuple>& tuples) {
  routines.Set(Structs<TimedRoutine>(tuples));
}

// Whether Python has to see to the last step, how many messages wait, and whether no more should.
std::tuple<bool, std::size_t, bool> Report(Routines& routines) {
  Mailbag& mailbag = routines.mailbag();
  return {routines.has_left_a_step(), mailbag.TakeCount(), mailbag.is_full()};
}

void Send(Routines& routines, std::size_t count) {
  const py::gil_scoped_release release;
  routines.mailbag().Send(count);
}

}  // namespace

void BindRoutines(py::module_& module) {
  py::class_<Sink, std::shared_ptr<Sink>>(module, "Sink")
      .def(py::init(&MakeSink))
      .def("close", &Sink::Close)
      .def("is_open", &Sink::is_open);
  const py::class_<Routine, std::shared_ptr<Routine>> routine(module, "Routine");
  py::class_<Values, std::shared_ptr<Values>>(module, "Values").def(py::init(&MakeReadValues));
  py::class_<Feed, Routine, std::shared_ptr<Feed>>(module, "Feed")
      .def(py::init<std::shared_ptr<Sink>, std::string, std::size_t, std::shared_ptr<Values>,
                    std::vector<std::size_t>>())
      .def("stamp_ns", &Feed::stamp_ns);
  py::class_<Odometer, Routine, std::shared_ptr<Odometer>>(module, "Odometer")
      .def(py::init(&MakeOdometer))
      .def("set", &SetReckoning)
      .def("get", &GetReckoning)
      .def("values", &MakeOdometryValues);
  py::class_<Spline, std::shared_ptr<Spline>>(module, "Spline")
      .def(py::init(&MakeSpline))
      .def("at", &SampleAt);
  py::class_<Follower, Routine, std::shared_ptr<Follower>>(module, "Follower")
      .def(py::init(&MakeFollower))
      .def("set_until", &Follower::SetUntil)
      .def("commanded_ns", &Follower::commanded_ns);
  py::class_<Routines, std::shared_ptr<Routines>>(module, "Routines")
      .def(py::init())
      .def("set", &SetRoutines)
      .def("plan", &Routines::Plan)
      .def("report", &Report)
      .def("send", &Send);
}

}  // namespace mujoco_ros
