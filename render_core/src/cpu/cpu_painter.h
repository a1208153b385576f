#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "../painter.h"
#include "crew.h"
#include "library.h"
#include "tile_painter.h"

namespace mujoco_ros::cpu {

// Draws what MuJoCo's classic renderer draws, without OpenGL.
//
// A snapshot becomes a Stage of instances. A Layer bounds their clusters of triangles in one view.
// Then each tile, on any thread, finds the nearest triangle at each of its samples, and lights only
// those. Shadow maps are drawn page by page as the tiles ask for them.
class CpuPainter : public Painter {
 public:
  CpuPainter(const Kernels& kernels, int threads);

  FrameStatus Paint(const Job& job) override;
  std::vector<std::string> TakeOmissions() override;

 private:
  void PaintTiles(Picture& picture);

  Library library_;
  std::uint64_t model_id_ = 0;
  std::set<std::string> omitted_;  // Ever.
  std::vector<std::string> untold_;
  std::vector<std::unique_ptr<TilePainter>> tile_painters_;  // For each member of the crew.
  Crew crew_;
};

}  // namespace mujoco_ros::cpu
