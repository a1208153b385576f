#pragma once

#include <cstdint>
#include <vector>

#include "layer.h"

// The inner loops. They are compiled once for each instruction set, and all give the same bits.
namespace mujoco_ros::cpu {

constexpr int kTileSize = 64;
constexpr int kTilePixels = kTileSize * kTileSize;

// A tile's samples are stored in blocks of 16: 4x4 pixels of one sample, or 2x2 pixels of four.
// Blocks, and the pixels within one, go row by row. A pixel's index counts in that order.
constexpr int kBlockSamples = 16;
constexpr int BlockShift(int samples) { return samples == 1 ? 2 : 1; }

// The part of a view that a tile shows.
struct Window {
  int x = 0;
  int y = 0;
  int width = kTileSize;
  int height = kTileSize;
  int samples = 1;  // For each pixel: 1 or 4.
  float scale = 1;  // The tile's pixels for one of the view's. It applies before `x` and `y`.

  [[nodiscard]] Rect InView() const {
    return {static_cast<float>(x) / scale, static_cast<float>(y) / scale,
            static_cast<float>(x + width) / scale, static_cast<float>(y + height) / scale};
  }
};

// Where triangles are drawn to. The buffers are aligned to 64 bytes.
struct Target {
  const Layer* layer;
  Window window;
  float* nearness;
  std::int32_t* ids;  // Null in a shadow map, whose triangles are set back a little instead.
};

// A cluster to draw. Its triangles have the ids from `first_id` on.
struct Visit {
  const Patch* patch;
  std::int32_t first_id;
};

// One triangle within one pixel: the pixel's index, a bit for each sample that it covers, and its
// place in a list of triangles.
using Fragment = std::uint32_t;
constexpr int kCoverageShift = 12;
constexpr int kSlotShift = 16;
constexpr unsigned kAllSamples = 15;

// What a cluster covers, in all its layers.
struct Coverage {
  std::vector<std::uint32_t> triangles;
  std::vector<Fragment> fragments;
};

// Fragments of one instance, in the order of their triangles, each of which has at least one.
struct Batch {
  static constexpr int kMostTriangles = 64;
  const Placed* placed;
  const std::uint32_t* triangles;  // Indices in the mesh.
  int triangle_count;
  int first_slot;
  const Fragment* fragments;
  int fragment_count;
};

class ShadowReader;

// What a batch is lit by.
struct Setting {
  const Stage* stage;
  const View* view;
  Window window;
  float brightness;        // Scales the materials' colours.
  ShadowReader* shadows;   // Null where none fall.
  const Rgba* reflection;  // For each pixel, what a mirror adds. May be null.
};

struct Kernels {
  const char* name;

  // Keeps the nearest triangle of each sample, and of equally near ones that with the highest id.
  void (*draw)(const Target& target, const std::vector<Visit>& visits);

  // Finds what lies in front of the target's contents, and leaves those as they are.
  void (*cover)(const Target& target, const Patch& patch, Coverage& coverage);

  // Writes a colour for each fragment, and up to 15 more after them.
  void (*shade)(const Setting& setting, const Batch& batch, Rgba* colors);

  // Replaces nearness by metres, with infinity where nothing was drawn. For one sample a pixel.
  void (*to_metres)(const Target& target);

  // Replaces each id by `labels[id / kClusterSize]`. Likewise.
  void (*to_labels)(const Target& target, const std::uint32_t* labels);
};

// Those that this processor can run, from the plain one to the fastest.
std::vector<const Kernels*> UsableKernels();

}  // namespace mujoco_ros::cpu
