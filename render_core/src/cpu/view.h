#pragma once

#include <mujoco/mujoco.h>

#include "vectors.h"

namespace mujoco_ros::cpu {

// Where a camera or a light sees points. All points are relative to the camera's position, so that
// single precision lasts far from the world's origin.
struct View {
  // Its z is the distance along the axis. Its x and y are pixels from the top left corner of the
  // image; in perspective, times z.
  Affine project;
  bool orthographic = false;
  int width = 0;
  int height = 0;
  float near = 0;
  float far = 0;
  Vec3 eye;
  bool mirrored = false;
  Linear clip{{}, 1};  // Where it is negative, nothing is drawn.

  // What the depth buffer holds: greater is nearer, and it is linear across the image.
  [[nodiscard]] float Nearness(float distance) const {
    return orthographic ? -distance : 1 / distance;
  }

  // The width of a pixel in metres; in perspective, at a distance of 1 m.
  [[nodiscard]] float PixelSize() const;
};

View CameraView(const mjvGLCamera& camera, int width, int height);

// What `view` sees in a mirror. `surface` is the height above it.
View MirrorView(const View& view, const Linear& surface);

// A light's shadow map, of the size and reach that the model gives it.
View LightView(const mjvLight& light, const mjModel& model, const mjvGLCamera& camera);

}  // namespace mujoco_ros::cpu
