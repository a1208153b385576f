#pragma once

#include "stage.h"

namespace mujoco_ros::cpu {

// From the geom's frame to the stage's, whose origin is the camera.
Affine PoseOf(const mjvGeom& geom, const mjvScene& scene);

// The height above the plane at that `z` of a pose's frame.
Linear HeightAbove(const Affine& pose, float z);

bool CastsShadow(const mjvGeom& geom);

// Puts the instances that make up a geom on a stage.
class GeomShaper {
 public:
  GeomShaper(const mjvScene& scene, Library& library, Stage& stage, bool for_color)
      : scene_(scene), library_(library), stage_(stage), for_color_(for_color) {}

  // `like` has the geom's pose, and all else that its instances share.
  void Add(const mjvGeom& geom, const Instance& like);

 private:
  // `place` leads to the geom's frame.
  void AddShape(Shape shape, const Affine& place, int id = 0);
  void AddTriangles(const Triangles& triangles);
  void AddArrow(int type, Vec3 size);
  void AddLine(Vec3 from, Vec3 to, float width, Triangles& out) const;
  void AddLines(const mjvGeom& geom);
  void AddFlex(const mjvGeom& geom);

  const mjvScene& scene_;
  Library& library_;
  Stage& stage_;
  const bool for_color_;
  Instance like_;
};

}  // namespace mujoco_ros::cpu
