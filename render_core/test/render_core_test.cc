#include "mujoco_ros_render_core/render_core.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>

#include "random_scene.h"

namespace mujoco_ros {
namespace {

using Backends = std::vector<Backend>;
constexpr FrameCapacity kBudget{64, 64 << 20};

// A red wall, 2 m in front of the camera.
struct Scene {
  Scene() {
    mjSpec* spec = mj_parseXMLString(R"(<mujoco><worldbody><camera name="eye"/>
        <geom type="box" size="5 5 .5" pos="0 0 -2.5" rgba="1 0 0 1"/></worldbody></mujoco>)",
                                     nullptr, nullptr, 0);
    model = mj_compile(spec, nullptr);
    mj_deleteSpec(spec);
    data = mj_makeData(model);
    mj_forward(model, data);
    layout.width = 33;
    layout.height = 21;
    layout.planes = kAllPlanes;
  }
  ~Scene() {
    mj_deleteData(data);
    mj_deleteModel(model);
  }

  FrameStatus Lease(RenderCore& core, int plane, std::uint64_t moment = 1) {
    FrameStatus status = core.Submit({0, Bit(plane), 0, moment, {}}, model, data, &capture);
    return status.ok() ? capture.Lease(plane, &lease) : status;
  }

  mjModel* model;
  mjData* data;
  CameraLayout layout;
  Capture capture;
  std::unique_ptr<FrameLease> lease;
};

bool DrawsTheWall(Backend backend, const char* name) {
  Scene scene;
  RenderCore core(kBudget, {backend});
  if (core.backend().name != name || !core.Load({scene.layout}).ok()) return false;
  if (!scene.Lease(core, kRgb).ok() || scene.lease->data()[0] < 50) return false;
  if (!scene.Lease(core, kSegment).ok() || scene.lease->data()[0] != 1) return false;
  float depth = 0;
  if (scene.Lease(core, kDepth).ok()) std::memcpy(&depth, scene.lease->data(), sizeof(depth));
  return std::abs(depth - 2) < 1e-3;
}

TEST(Backends, EglRenders) { EXPECT_TRUE(DrawsTheWall(Backend::kEgl, "egl")); }

TEST(Backends, TheCpuRenders) { EXPECT_TRUE(DrawsTheWall(Backend::kCpu, "cpu")); }

TEST(Backends, BothPaintersDrawFogAlike) {
  RandomScene scene(3);
  const auto paint = [&](Backend backend, bool fog) {
    BackendInfo info;
    scene.job().snapshot->scene().flags[mjRND_FOG] = fog;
    return scene.PaintWith(*OpenFirst({backend}, &info));
  };
  const std::vector<std::uint8_t> expected = paint(Backend::kEgl, true);
  const auto mean_error = [&](const std::vector<std::uint8_t>& planes) {
    const std::size_t count = scene.job().layout.PlaneBytes(kRgb);
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += std::abs(planes.at(i) - expected.at(i));
    return sum / static_cast<double>(count);
  };
  EXPECT_LT(mean_error(paint(Backend::kCpu, true)), 1.5);
  EXPECT_GT(mean_error(paint(Backend::kCpu, false)), 10);
}

// In a process of its own: MuJoCo binds to the first OpenGL that it meets.
TEST(Backends, OsMesaRenders) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(std::_Exit(DrawsTheWall(Backend::kOsMesa, "osmesa") ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

TEST(Backends, OrderFollowsTheBuildAndANamedOneNeverFallsBack) {
  using Choice = BackendChoice;
  EXPECT_EQ(BackendOrder(Choice::kAny, {true, Choice::kAny}),
            (Backends{Backend::kEglOnGpu, Backend::kGlfw, Backend::kEgl}));
  EXPECT_EQ(BackendOrder(Choice::kAny, {false, Choice::kAny}),
            (Backends{Backend::kEgl, Backend::kOsMesa}));
  EXPECT_EQ(BackendOrder(Choice::kEgl, {true, Choice::kAny}), Backends{Backend::kEgl});
  EXPECT_EQ(BackendOrder(Choice::kOsMesa, {false, Choice::kAny}), Backends{Backend::kOsMesa});
  EXPECT_EQ(BackendOrder(Choice::kAny, {false, Choice::kOsMesa}), Backends{Backend::kOsMesa});
  EXPECT_EQ(BackendOrder(Choice::kOsMesa, {true, Choice::kAny}), Backends{});
  EXPECT_EQ(BackendOrder(Choice::kEgl, {false, Choice::kOsMesa}), Backends{});
  EXPECT_EQ(BackendOrder(Choice::kAny, {true, Choice::kDisable}), Backends{});
  EXPECT_EQ(BackendOrder(Choice::kFastest, {true, Choice::kAny}),
            (Backends{Backend::kEglOnGpu, Backend::kCpu}));
  EXPECT_EQ(BackendOrder(Choice::kFastest, {false, Choice::kOsMesa}), Backends{Backend::kCpu});
  EXPECT_EQ(BackendOrder(Choice::kCpu, {true, Choice::kEgl}), Backends{Backend::kCpu});
  EXPECT_EQ(BackendOrder(Choice::kCpu, {true, Choice::kDisable}), Backends{});
}

TEST(Backends, DisabledIsTerminal) {
  Scene scene;
  RenderCore core(kBudget, {});
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  const FrameStatus status = scene.Lease(core, kRgb);
  EXPECT_EQ(status.code, FrameStatusCode::kBackendUnavailable);
  EXPECT_EQ(status.message, "render backend is disabled");
}

TEST(Backends, AFailureSaysWhy) {
  unsetenv("DISPLAY");
  unsetenv("WAYLAND_DISPLAY");
  const FrameStatus status = RenderCore(kBudget, {Backend::kGlfw}).backend().status;
  EXPECT_EQ(status.code, FrameStatusCode::kBackendFailure);
  EXPECT_EQ(status.message, "graphics context initialization failed (glfw: no display)");
}

TEST(Backends, EndingOneEglCoreLeavesAnotherWorking) {
  Scene scene;
  RenderCore core(kBudget, {Backend::kEgl});
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  ASSERT_TRUE(scene.Lease(core, kSegment).ok());
  ASSERT_TRUE(DrawsTheWall(Backend::kEgl, "egl"));
  ASSERT_TRUE(scene.Lease(core, kSegment, 2).ok());
  EXPECT_EQ(scene.lease->data()[0], 1);
}

TEST(RenderCore, OneMomentIsOneCaptureAndEachPlaneIsDrawnOnce) {
  Scene scene;
  RenderCore core(kBudget, {Backend::kEgl});
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  Consumer consumer(core.boundary(), Consumer::Kind::kQueue, 1);
  const CaptureRequest request{0, 0, 0, 1, {{&consumer, Bit(kDepth)}}};
  ASSERT_TRUE(core.Submit(request, scene.model, scene.data, nullptr).ok());
  EXPECT_EQ(core.Submit(request, scene.model, scene.data, nullptr).code,
            FrameStatusCode::kFrameSlotsExhausted);
  ASSERT_TRUE(scene.Lease(core, kDepth).ok());
  ASSERT_TRUE(scene.Lease(core, kSegment).ok());
  EXPECT_EQ(consumer.Pop()->id, scene.capture.id);
  EXPECT_EQ(core.planes_drawn(), (std::array<std::uint64_t, 3>{0, 1, 1}));
  EXPECT_EQ(scene.capture.Lease(kRgb, &scene.lease).code, FrameStatusCode::kNoFrame);
  ASSERT_TRUE(scene.Lease(core, kDepth, 2).ok());
  EXPECT_EQ(scene.capture.id, 2U);
}

TEST(RenderCore, AMissingPlaneFailsAloneAndAResizeStartsAGeneration) {
  Scene scene;
  scene.layout.planes = Bit(kDepth);
  RenderCore core(kBudget, {Backend::kEgl});
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  EXPECT_EQ(scene.Lease(core, kRgb).code, FrameStatusCode::kInvalidLayout);
  ASSERT_TRUE(scene.Lease(core, kDepth).ok());
  scene.layout.width = 100;
  ASSERT_TRUE(core.Reconfigure({scene.layout}).ok());
  ASSERT_TRUE(scene.Lease(core, kDepth).ok());
  EXPECT_EQ(scene.capture.generation, 2U);
  EXPECT_EQ(scene.lease->size(), 100U * 21 * 4);
  core.Stop();
  EXPECT_EQ(scene.Lease(core, kDepth, 2).code, FrameStatusCode::kStopped);
}

TEST(RenderCore, AMujocoErrorBecomesAStatusThatEndsWithItsModel) {
  Scene scene;
  RenderCore core(kBudget, {Backend::kEgl});
  scene.model->vis.quality.shadowsize = 1 << 20;
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  EXPECT_EQ(scene.Lease(core, kRgb).code, FrameStatusCode::kTerminalError);
  EXPECT_EQ(core.status().code, FrameStatusCode::kTerminalError);
  scene.model->vis.quality.shadowsize = 64;
  ASSERT_TRUE(core.Load({scene.layout}).ok());
  EXPECT_TRUE(scene.Lease(core, kRgb).ok());
}

}  // namespace
}  // namespace mujoco_ros
