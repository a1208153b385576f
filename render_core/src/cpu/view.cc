#include "view.h"

#include <algorithm>

namespace mujoco_ros::cpu {
namespace {

// The image's edges in metres; in perspective, at a distance of 1 m.
struct Opening {
  float left;
  float right;
  float bottom;
  float top;
};

// Sets `project`, from the eye and the size that `view` has.
void Aim(View& view, Vec3 forward, Vec3 up, const Opening& opening) {
  const Vec3 right = Unit(Cross(Unit(forward), up));
  const Linear x = Along(right, view.eye);
  const Linear y = Along(Unit(Cross(right, forward)), view.eye);
  const Linear distance = Along(Unit(forward), view.eye);
  const Linear unit = view.orthographic ? Linear{{}, 1} : distance;
  const float x_scale = static_cast<float>(view.width) / (opening.right - opening.left);
  const float y_scale = static_cast<float>(view.height) / (opening.top - opening.bottom);
  view.project = {(x - (unit * opening.left)) * x_scale, ((unit * opening.top) - y) * y_scale,
                  distance};
}

}  // namespace

float View::PixelSize() const { return 1 / Length(Cross(project.y.slope, project.z.slope)); }

View CameraView(const mjvGLCamera& camera, int width, int height) {
  View view;
  view.orthographic = camera.orthographic != 0;
  view.width = width;
  view.height = height;
  view.near = camera.frustum_near;
  view.far = camera.frustum_far;
  const float aspect = static_cast<float>(width) / static_cast<float>(height);
  const float half_width = camera.frustum_width != 0
                               ? camera.frustum_width
                               : aspect * (camera.frustum_top - camera.frustum_bottom) / 2;
  const float distance = view.orthographic ? 1 : view.near;
  Aim(view, ToVec3(camera.forward), ToVec3(camera.up),
      {(camera.frustum_center - half_width) / distance,
       (camera.frustum_center + half_width) / distance, camera.frustum_bottom / distance,
       camera.frustum_top / distance});
  return view;
}

View MirrorView(const View& view, const Linear& surface) {
  const Affine same;
  const Vec3 twice = surface.slope * 2;
  const Affine reflect{same.x - (surface * twice.x), same.y - (surface * twice.y),
                       same.z - (surface * twice.z)};
  View mirrored = view;
  mirrored.project = view.project * reflect;
  mirrored.eye = reflect(view.eye);
  mirrored.mirrored = true;
  mirrored.clip = surface;
  return mirrored;
}

View LightView(const mjvLight& light, const mjModel& model, const mjvGLCamera& camera) {
  View view;
  view.orthographic = light.type == mjLIGHT_DIRECTIONAL;
  view.width = model.vis.quality.shadowsize;
  view.height = view.width;
  view.near = camera.frustum_near;
  view.far = camera.frustum_far;
  view.eye = ToVec3(light.pos) - ToVec3(camera.pos);
  const double half_angle = std::min(light.cutoff * model.vis.map.shadowscale, 80.0F) * mjPI / 180;
  const auto half = static_cast<float>(
      view.orthographic ? model.stat.extent * model.vis.map.shadowclip : std::tan(half_angle));
  const Vec3 direction = ToVec3(light.dir);
  Aim(view, direction, Across(direction), {-half, half, -half, half});
  return view;
}

}  // namespace mujoco_ros::cpu
