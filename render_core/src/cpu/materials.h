#pragma once

#include <set>
#include <string>

#include "stage.h"

namespace mujoco_ros::cpu {

// Null for one that cannot be drawn, which is then named in `omissions`.
const Texture* TextureOf(int id, Library& library, std::set<std::string>& omissions);

Material MaterialOf(const mjvGeom& geom, Library& library, std::set<std::string>& omissions);

}  // namespace mujoco_ros::cpu
