// The module mujoco_ros._render. Models and data cross as addresses.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <utility>

#include "mujoco_ros_render_core/render_core.h"

namespace mujoco_ros {
namespace {

namespace py = pybind11;
using NoGil = py::call_guard<py::gil_scoped_release>;

template <typename T>
T* At(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A lease as a read-only buffer. Whatever views it keeps it alive.
struct Pixels {
  std::unique_ptr<FrameLease> lease;
};

// Frame slots that are held for a capture to come.
struct Room {
  std::vector<std::shared_ptr<Frame>> frames;
};

void BindStatus(py::module_& module) {
  py::class_<FrameStatus>(module, "FrameStatus")
      .def_property_readonly("code", [](const FrameStatus& s) { return static_cast<int>(s.code); })
      .def_readonly("message", &FrameStatus::message);
  py::class_<BackendInfo>(module, "BackendInfo")
      .def_readonly("status", &BackendInfo::status)
      .def_readonly("name", &BackendInfo::name)
      .def_readonly("gl_renderer", &BackendInfo::gl_renderer);
}

void BindCapture(py::module_& module) {
  py::class_<CameraLayout>(module, "CameraLayout")
      .def(py::init<int, int, int, PlaneMask, int, double, double, bool, bool>(),
           py::arg("camera_id"), py::arg("width"), py::arg("height"), py::arg("planes"),
           py::arg("history_depth"), py::arg("near"), py::arg("far"), py::arg("fast"),
           py::arg("use_segid"))
      .def_readwrite("fog", &CameraLayout::fog)
      .def("intrinsics", [](const CameraLayout& layout, std::uintptr_t model) {
        const Intrinsics k = ComputeIntrinsics(At<mjModel>(model), layout);
        return std::tuple(k.fx, k.fy, k.cx, k.cy);
      });
  py::class_<Pixels>(module, "Pixels", py::buffer_protocol()).def_buffer([](const Pixels& pixels) {
    return py::buffer_info(pixels.lease->data(), static_cast<py::ssize_t>(pixels.lease->size()));
  });
  py::class_<Capture>(module, "Capture")
      .def_readonly("id", &Capture::id)
      .def_readonly("generation", &Capture::generation)
      .def_readonly("stamp_ns", &Capture::stamp_ns)
      .def_readonly("width", &Capture::width)
      .def_readonly("height", &Capture::height)
      .def_property_readonly("planes", &Capture::planes)
      .def_property_readonly("intrinsics",
                             [](const Capture& capture) {
                               const Intrinsics& k = capture.intrinsics;
                               return std::tuple(k.fx, k.fy, k.cx, k.cy);
                             })
      .def(
          "lease",
          [](const Capture& capture, int plane) {
            auto pixels = std::make_unique<Pixels>();
            FrameStatus status = capture.Lease(plane, &pixels->lease);
            if (!status.ok()) pixels.reset();
            return std::pair(std::move(status), std::move(pixels));
          },
          NoGil());
  py::class_<Room>(module, "Room").def(py::init()).def("release", [](Room& room) {
    room.frames.clear();
  });
  py::class_<Consumer>(module, "Consumer")
      .def("pop", &Consumer::Pop)
      .def("captures", &Consumer::Captures);
}

std::pair<FrameStatus, Capture> Submit(
    RenderCore& core, std::size_t camera, PlaneMask planes,
    const std::vector<std::pair<Consumer*, PlaneMask>>& consumers, std::int64_t stamp_ns,
    std::uint64_t moment, std::uintptr_t model, std::uintptr_t data) {
  CaptureRequest request{camera, planes, stamp_ns, moment, {}};
  for (const auto& [consumer, wanted] : consumers) request.consumers.push_back({consumer, wanted});
  Capture capture;
  FrameStatus status = core.Submit(request, At<mjModel>(model), At<mjData>(data), &capture);
  return {std::move(status), std::move(capture)};
}

void BindCore(py::module_& module) {
  py::enum_<BackendChoice>(module, "BackendChoice")
      .value("any", BackendChoice::kAny)
      .value("egl", BackendChoice::kEgl)
      .value("osmesa", BackendChoice::kOsMesa)
      .value("cpu", BackendChoice::kCpu)
      .value("fastest", BackendChoice::kFastest);
  module.attr("WITH_GUI") = ThisBuild().with_gui;
  module.def("offers", [](BackendChoice choice) { return !BackendOrder(choice).empty(); });
  py::class_<RenderCore>(module, "RenderCore")
      .def(py::init([](std::size_t slots, std::size_t bytes, BackendChoice choice) {
        return std::make_unique<RenderCore>(FrameCapacity{slots, bytes}, BackendOrder(choice));
      }))
      .def("load", &RenderCore::Load)
      .def("reconfigure", &RenderCore::Reconfigure)
      .def("mark_model_edited", &RenderCore::MarkModelEdited)
      .def("submit", &Submit)
      .def("hold_room", [](RenderCore& core, const std::vector<std::size_t>& cameras,
                           Room& room) { return core.HoldRoom(cameras, &room.frames); })
      .def("stop", &RenderCore::Stop, NoGil())
      .def("backend", &RenderCore::backend, NoGil())
      .def("take_omissions", &RenderCore::TakeOmissions)
      .def("status", &RenderCore::status)
      .def("busy", &RenderCore::busy)
      .def("planes_drawn", &RenderCore::planes_drawn)
      .def(
          "wait_for_capacity", [](RenderCore& core) { return core.boundary()->WaitForCapacity(); },
          NoGil())
      .def("consumer",
           [](RenderCore& core, bool history, std::size_t depth) {
             const auto kind = history ? Consumer::Kind::kHistory : Consumer::Kind::kQueue;
             return std::make_unique<Consumer>(core.boundary(), kind, depth);
           })
      .def("set_intrinsics",
           [](RenderCore& core, std::size_t camera, double fx, double fy, double cx, double cy) {
             core.set_intrinsics(camera, {fx, fy, cx, cy});
           })
      .def("set_geom_group",
           [](RenderCore& core, std::size_t camera, unsigned group, bool visible) {
             if (group >= mjNGROUP) throw py::index_error("no such geom group");
             core.view_options(camera).geomgroup[group] = visible;
           })
      .def("set_visual_flag", [](RenderCore& core, std::size_t camera, unsigned flag, bool on) {
        if (flag >= mjNVISFLAG) throw py::index_error("no such visual flag");
        core.view_options(camera).flags[flag] = on;
      });
}

}  // namespace
}  // namespace mujoco_ros

PYBIND11_MODULE(_render, module) {
  module.attr("MUJOCO_VERSION") = mjVERSION_HEADER;
  mujoco_ros::BindStatus(module);
  mujoco_ros::BindCapture(module);
  mujoco_ros::BindCore(module);
}
