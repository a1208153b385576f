// The module mujoco_ros._lockstep. It takes and answers StepAndObserve requests as C messages:
// rclpy makes a Python object of every nested message, which costs more than the call itself.
// It also has the function with which the stepper publishes.
#include <dlfcn.h>
#include <mujoco_ros_msgs/srv/detail/step_and_observe__struct.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace mujoco_ros {
namespace {

namespace py = pybind11;

using Request = mujoco_ros_msgs__srv__StepAndObserve_Request;
using Response = mujoco_ros_msgs__srv__StepAndObserve_Response;
using Doubles = py::array_t<double, py::array::c_style>;

constexpr int kNothingToTake = 601;  // RCL_RET_SERVICE_TAKE_FAILED
constexpr std::int64_t kSecond = 1'000'000'000;

// Room for an rmw_request_id_t, which takes 24 bytes.
struct RequestId {
  std::array<std::uint64_t, 8> opaque{};
};

template <typename Function>
Function* FromRcl(const char* name) {
  void* library = dlopen("librcl.so", RTLD_NOW);
  void* symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(std::string("librcl.so has no ") + name);
  return reinterpret_cast<Function*>(symbol);
}

// Makes C messages with the functions that a generated class offers to rclpy.
template <typename Message>
class MessageType {
 public:
  explicit MessageType(const py::object& kind)
      : create_(Offered<Message*()>(kind, "_CREATE_ROS_MESSAGE")),
        destroy_(Offered<void(Message*)>(kind, "_DESTROY_ROS_MESSAGE")),
        fill_(Offered<bool(PyObject*, Message*)>(kind, "_CONVERT_FROM_PY")),
        kind_(kind) {}

  auto Create() const {
    std::unique_ptr<Message, void (*)(Message*)> message(create_(), destroy_);
    if (!message) throw std::bad_alloc();
    return message;
  }

  auto Convert(const py::handle& source) const {
    if (!py::isinstance(source, kind_)) throw py::type_error("a message of another type");
    auto message = Create();
    if (!fill_(source.ptr(), message.get())) throw py::error_already_set();
    return message;
  }

 private:
  template <typename Function>
  static Function* Offered(const py::object& kind, const char* name) {
    return reinterpret_cast<Function*>(kind.attr(name).cast<py::capsule>().get_pointer());
  }

  Message* (*create_)();
  void (*destroy_)(Message*);
  bool (*fill_)(PyObject*, Message*);
  py::object kind_;
};

py::object ToPython(double value) { return py::float_(value); }

py::object ToPython(const rosidl_runtime_c__String& text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data, static_cast<Py_ssize_t>(text.size), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(decoded);
}

py::object ToPython(const geometry_msgs__msg__PoseStamped& stamped) {
  const auto& at = stamped.pose.position;
  const auto& turn = stamped.pose.orientation;
  return py::make_tuple(py::make_tuple(at.x, at.y, at.z),
                        py::make_tuple(turn.w, turn.x, turn.y, turn.z),
                        ToPython(stamped.header.frame_id));
}

template <typename Sequence>
py::tuple ToTuple(const Sequence& sequence) {
  py::tuple items(sequence.size);
  for (std::size_t i = 0; i < sequence.size; ++i) items[i] = ToPython(sequence.data[i]);
  return items;
}

// A field of a message that is only read, and does not outlive `items`.
template <typename Field, typename Item>
void Lend(Field& field, const Item* items, std::size_t size) {
  field.data = const_cast<Item*>(items);
  field.size = size;
  field.capacity = size + 1;  // A string's counts its terminator.
}

void Lend(rosidl_runtime_c__String& field, const py::handle& text) {
  Py_ssize_t size = 0;
  const char* encoded = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (encoded == nullptr) throw py::error_already_set();
  Lend(field, encoded, size);
}

void Lend(rosidl_runtime_c__double__Sequence& field, const py::handle& values) {
  if (!Doubles::check_(values)) throw py::type_error("not a contiguous array of float64");
  const auto array = py::reinterpret_borrow<Doubles>(values);
  Lend(field, array.data(), array.size());
}

// Like rclpy's own calls, these keep the GIL.
class Endpoint {
 public:
  explicit Endpoint(const py::object& service)
      : handle_(service.attr("handle")),
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        service_(reinterpret_cast<void*>(handle_.attr("pointer").cast<std::uintptr_t>())),
        request_(service.attr("srv_type").attr("Request")),
        response_(service.attr("srv_type").attr("Response")) {}

  py::object Take() const {
    RequestId id;
    const auto request = request_.Create();
    if (const int status = take_(service_, &id, request.get()); status != 0) {
      if (status == kNothingToTake) return py::none();
      reset_error_();
      throw std::runtime_error("rcl_take_request failed with status " + std::to_string(status));
    }
    const auto& joints = request->joints;
    return py::make_tuple(
        id, request->num_steps,
        py::make_tuple(ToTuple(joints.name), ToTuple(joints.position), ToTuple(joints.velocity),
                       ToTuple(joints.effort), ToTuple(joints.kp), ToTuple(joints.kd)),
        py::make_tuple(ToTuple(request->actuators.name), ToTuple(request->actuators.ctrl)),
        py::make_tuple(ToTuple(request->mocap.name), ToTuple(request->mocap.pose)),
        ToTuple(request->cameras), ToPython(request->admin_hash));
  }

  void SendObservation(RequestId id, const py::object& seen) const {
    Response response{};
    response.success = true;
    Lend(response.status_message, "", 0);
    const auto time_ns = seen.attr("time_ns").cast<std::int64_t>();
    response.stamp.sec = static_cast<std::int32_t>(time_ns / kSecond);
    response.stamp.nanosec = time_ns % kSecond;

    auto& joints = response.joints;
    joints.header.stamp = response.stamp;
    Lend(joints.header.frame_id, "", 0);
    const py::tuple joint_names = seen.attr("joint_names");
    std::vector<rosidl_runtime_c__String> names(joint_names.size());
    for (std::size_t i = 0; i < names.size(); ++i) Lend(names[i], joint_names[i]);
    Lend(joints.name, names.data(), names.size());
    Lend(joints.position, seen.attr("position"));
    Lend(joints.velocity, seen.attr("velocity"));
    Lend(joints.effort, seen.attr("effort"));

    const py::dict readings = seen.attr("sensors");
    std::vector<mujoco_ros_msgs__msg__SensorReading> sensors;
    sensors.reserve(readings.size());
    for (const auto& [name, values] : readings) {
      auto& sensor = sensors.emplace_back();
      Lend(sensor.name, name);
      Lend(sensor.values, values);
    }
    Lend(response.sensors, sensors.data(), sensors.size());
    Send(id, response);
  }

  void SendMessage(RequestId id, const py::object& response) const {
    Send(id, *response_.Convert(response));
  }

 private:
  void Send(RequestId& id, Response& response) const {
    if (send_(service_, &id, &response) != 0) reset_error_();  // The client has gone.
  }

  using Transfer = int(const void* service, RequestId* id, void* message);
  Transfer* take_ = FromRcl<Transfer>("rcl_take_request");
  Transfer* send_ = FromRcl<Transfer>("rcl_send_response");
  void (*reset_error_)() = FromRcl<void()>("rcutils_reset_error");
  py::object handle_;
  void* service_;
  MessageType<Request> request_;
  MessageType<Response> response_;
};

// rcutils_uint8_array_t. Publishing does not use its allocator.
struct SerializedMessage {
  const char* buffer;
  std::size_t length;
  std::size_t capacity;
  std::array<void*, 5> allocator{};
};

// The function of a Sink of the stepper, whose topic is an rcl_publisher_t.
bool Publish(void* publisher, const char* message, std::size_t size) {
  static auto* const publish =
      FromRcl<int(void*, const SerializedMessage*, void*)>("rcl_publish_serialized_message");
  static auto* const reset_error = FromRcl<void()>("rcutils_reset_error");
  const SerializedMessage serialized{message, size, size};
  if (publish(publisher, &serialized, nullptr) == 0) return true;
  reset_error();
  return false;
}

void Bind(py::module_& module) {
  module.def("publishing_function", [] { return reinterpret_cast<std::uintptr_t>(&Publish); });
  const py::class_<RequestId> request_id(module, "RequestId");
  py::class_<Endpoint>(module, "Endpoint")
      .def(py::init<const py::object&>())
      .def("take", &Endpoint::Take)
      .def("send_observation", &Endpoint::SendObservation)
      .def("send_message", &Endpoint::SendMessage);
}

}  // namespace
}  // namespace mujoco_ros

PYBIND11_MODULE(_lockstep, module) { mujoco_ros::Bind(module); }
