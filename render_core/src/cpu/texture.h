#pragma once

#include <mujoco/mujoco.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mujoco_ros::cpu {

// Red in the lowest byte, then green, blue and alpha.
using Rgba = std::uint32_t;

// An image at each level of detail, each half the size of the one before.
//
// A level holds its faces one after the other. Each has a border of one texel, which wraps round
// for a 2D texture and repeats the edge for a cube, so that sampling needs no special case.
struct Texture {
  int width = 0;  // Of a face at level 0, without the border.
  int height = 0;
  int faces = 1;  // Six for a cube whose faces differ.
  bool is_cube = false;
  std::vector<int> levels;  // Where each begins in `texels`. Empty if it cannot be drawn.
  std::vector<Rgba> texels;
};

Texture MakeTexture(const mjModel& model, std::ptrdiff_t id);

}  // namespace mujoco_ros::cpu
