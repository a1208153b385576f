#include "snapshot.h"

#include <cstddef>
#include <cstdint>

#include "mujoco_guard.h"

namespace mujoco_ros {
namespace {

// MuJoCo draws segid + 1 into 24 bits, and leaves out a negative segid.
constexpr std::uint32_t kColorMask = 0xFFFFFF;

// Multiplying by an odd number permutes the 24-bit values and keeps 0 in its place.
constexpr std::uint32_t kColorSpread = 0x9E3779;

// Room for tendons, sites and the decorations that visual flags add.
int SceneCapacity(const mjModel* model) {
  return static_cast<int>(2000 + (4 * (model->ngeom + model->nsite + model->nbody)) +
                          (20 * model->nwrap));
}

}  // namespace

FrameStatus Snapshot::Take(const mjModel* model, mjData* data, const CameraLayout& layout,
                           const mjvOption& options) {
  const auto error = Guarded([&] {
    if (scene_.maxgeom == 0) mjv_makeScene(model, &scene_, SceneCapacity(model));
    // Aimed first: endless planes and the headlight are placed by where the camera is.
    Aim(model, data, layout);
    mjvCamera camera;
    mjv_defaultCamera(&camera);
    camera.type = mjCAMERA_USER;
    mjv_updateScene(model, data, &options, nullptr, &camera, mjCAT_ALL, &scene_);
  });
  if (error) return {FrameStatusCode::kTerminalError, "cannot take a snapshot: " + *error};
  scene_.flags[mjRND_FOG] = layout.fog;
  Label(layout.use_segid);
  return {};
}

void Snapshot::Aim(const mjModel* model, const mjData* data, const CameraLayout& layout) {
  const std::ptrdiff_t id = layout.camera_id;
  const mjtNum* position = data->cam_xpos + (3 * id);
  const mjtNum* axes = data->cam_xmat + (9 * id);
  mjvGLCamera eye{};
  for (std::ptrdiff_t i = 0; i < 3; ++i) {
    eye.pos[i] = static_cast<float>(position[i]);
    eye.forward[i] = static_cast<float>(-axes[(3 * i) + 2]);
    eye.up[i] = static_cast<float>(axes[(3 * i) + 1]);
  }
  eye.frustum_near = static_cast<float>(layout.near);
  eye.frustum_far = static_cast<float>(layout.far);
  if (model->cam_projection[id] == mjPROJ_ORTHOGRAPHIC) {
    eye.orthographic = 1;
    eye.frustum_top = static_cast<float>(model->cam_fovy[id] / 2);
    eye.frustum_bottom = -eye.frustum_top;
  } else {
    // The frustum follows from the published intrinsics, so that the two cannot disagree.
    const Intrinsics k = ComputeIntrinsics(model, layout);
    const double x_pixel = layout.near / k.fx;
    const double y_pixel = layout.near / k.fy;
    eye.frustum_width = static_cast<float>(x_pixel * layout.width / 2);
    eye.frustum_center = static_cast<float>(x_pixel * (((layout.width - 1) / 2.0) - k.cx));
    eye.frustum_top = static_cast<float>(y_pixel * (k.cy + 0.5));
    eye.frustum_bottom = static_cast<float>(y_pixel * (k.cy + 0.5 - layout.height));
  }
  scene_.camera[0] = scene_.camera[1] = eye;
}

void Snapshot::Label(bool use_segid) {
  for (int i = 0; i < scene_.ngeom; ++i) {
    mjvGeom& geom = scene_.geoms[i];
    if (geom.objtype == mjOBJ_SITE || geom.category == mjCAT_DECOR) {
      geom.segid = -1;  // A marker is not matter: it has no depth, and hides no label.
      continue;
    }
    // Tendons, flexes and skins hide what lies behind them, but have no geom id.
    std::uint32_t label = geom.objtype == mjOBJ_GEOM ? geom.objid + 1 : 0;
    if (!use_segid) label *= kColorSpread;
    geom.segid = static_cast<int>((label - 1) & kColorMask);
  }
}

}  // namespace mujoco_ros
