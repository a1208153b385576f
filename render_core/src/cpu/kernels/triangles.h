// Prepares a vector of triangles for filling, and turns away those that cover no sample.

// Where OpenGL puts four samples, from a pixel's top left corner.
inline constexpr float kSampleX[4] = {0.375F, 0.875F, 0.125F, 0.625F};
inline constexpr float kSampleY[4] = {0.875F, 0.625F, 0.375F, 0.125F};

// Corners are rounded to this part of a pixel, as OpenGL's are.
inline constexpr float kSubpixel = 1.0F / 256;

// How far a shadow map's triangles are set back, in texels of their own slope.
inline constexpr float kShadowBias = 1.5F;

// A sample at (x, y) is inside if `run * (y - from_y) - gap >= rise * (x - from_x)`. Two triangles
// measure their common edge from the same end, so no sample slips between them.
struct Edges {
  Floats run;
  Floats rise;
  Floats from_x;
  Floats from_y;
  Floats gap;  // Gives a sample on the edge to just one of them.

  // In row `r` of blocks, the triangle keeps between the columns `left + r * slope` and
  // `right + r * slope`. One of the two is infinite. Only large triangles need these.
  Floats slope;
  Floats left;
  Floats right;
};

struct Prepared {
  Edges edges[3];
  Floats nearness;  // At the tile's corner.
  Floats nearness_by_x;
  Floats nearness_by_y;
  Floats farthest;
  Floats nearest;
  Ints left;  // The blocks that it may cover, inclusive.
  Ints right;
  Ints top;
  Ints bottom;
  Ints blocks;  // How many those are.
};

// Pixels from the tile's corner, and nearness.
inline Vectors ToScreen(const Vectors& projected, bool orthographic) {
  if (orthographic) return {projected.x, projected.y, -projected.z};
  const Floats nearness = 1 / projected.z;
  return {projected.x * nearness, projected.y * nearness, nearness};
}

// `sign` is that of the triangle's area.
inline void PrepareEdge(Floats x0, Floats y0, Floats x1, Floats y1, Floats sign, Edges& out) {
  out.run = (x1 - x0) * sign;
  out.rise = (y1 - y0) * sign;
  out.from_x = y0 < y1 ? x0 : x1;
  out.from_y = Min(y0, y1);
  const Floats owner = out.rise != 0 ? out.rise : out.run;
  out.gap = owner < 0 ? Splat(0.0F) : Splat(kSubpixel * kSubpixel / 2);
}

// `side` is a block's, in pixels.
inline void PrepareSpan(float side, Edges& edge) {
  edge.slope = edge.rise != 0 ? edge.run / edge.rise : Floats{};
  const Floats middle = (edge.from_x + (edge.slope * ((side / 2) - edge.from_y))) * (1 / side);
  const Floats spread = (Abs(edge.slope) * 0.51F) + 0.01F;
  edge.left = edge.rise < 0 ? middle - spread : Splat(-INFINITY);
  edge.right = edge.rise > 0 ? middle + spread : Splat(INFINITY);
}

inline void PrepareNearness(const Vectors (&screen)[3], bool set_back, Prepared& out) {
  const Vectors normal = Cross(screen[1] - screen[0], screen[2] - screen[0]);
  const Floats scale = -1 / normal.z;
  out.nearness_by_x = normal.x * scale;
  out.nearness_by_y = normal.y * scale;
  Floats bias{};
  if (set_back) {
    bias = Within(Max(Abs(out.nearness_by_x), Abs(out.nearness_by_y)), 0, 1e30F) * kShadowBias;
  }
  out.nearness =
      screen[0].z - (out.nearness_by_x * screen[0].x) - (out.nearness_by_y * screen[0].y) - bias;
  out.farthest = Min(Min(screen[0].z, screen[1].z), screen[2].z) - bias;
  out.nearest = Max(Max(screen[0].z, screen[1].z), screen[2].z) - bias;
}

// Returns those of `lanes` that are to be filled. Their blocks lie within the window, whatever the
// corners are.
template <int kSamples>
[[gnu::always_inline]] inline unsigned Prepare(const Vectors (&screen)[3], unsigned lanes,
                                               const Window& window, float winding, bool set_back,
                                               Prepared& out) {
  Floats x[3];
  Floats y[3];
  for (int k = 0; k < 3; ++k) {
    x[k] = Round(screen[k].x, kSubpixel);
    y[k] = Round(screen[k].y, kSubpixel);
  }
  const Floats area = ((x[1] - x[0]) * (y[2] - y[0])) - ((x[2] - x[0]) * (y[1] - y[0]));
  lanes &= Bits((winding == 0 ? Abs(area) : area * winding) > 0);
  if (lanes == 0) return 0;

  // Samples lie on a lattice with `kSamples` lines a pixel. These are the lines within the bounds.
  constexpr float kLines = kSamples;
  const float columns = kLines * static_cast<float>(window.width);
  const float rows = kLines * static_cast<float>(window.height);
  const Floats left = -Floor(0.5F - (Min(Min(x[0], x[1]), x[2]) * kLines));
  const Floats top = -Floor(0.5F - (Min(Min(y[0], y[1]), y[2]) * kLines));
  const Floats right = Floor((Max(Max(x[0], x[1]), x[2]) * kLines) - 0.5F);
  const Floats bottom = Floor((Max(Max(y[0], y[1]), y[2]) * kLines) - 0.5F);
  const Ints first_x = Truncate(Within(left, 0, columns));
  const Ints first_y = Truncate(Within(top, 0, rows));
  const Ints last_x = Truncate(Within(right, -1, columns - 1));
  const Ints last_y = Truncate(Within(bottom, -1, rows - 1));
  lanes &= Bits(Min(last_x - first_x, last_y - first_y) >= 0);
  if (kSamples > 1) {
    Ints spare = Splat(-1);  // Not negative if the bounds hold one of the four kinds of sample.
    for (int k = 0; k < 4; ++k) {
      const Ints column = first_x + ((static_cast<int>(4 * kSampleX[k]) - first_x) & 3);
      const Ints row = first_y + ((static_cast<int>(4 * kSampleY[k]) - first_y) & 3);
      spare = Max(spare, Min(last_x - column, last_y - row));
    }
    lanes &= Bits(spare >= 0);
  }
  if (lanes == 0) return 0;

  constexpr int kShift = kSamples == 1 ? 2 : 3;  // From lines to blocks.
  out.left = first_x >> kShift;
  out.right = last_x >> kShift;
  out.top = first_y >> kShift;
  out.bottom = last_y >> kShift;
  const Floats sign = area > 0 ? Splat(1.0F) : Splat(-1.0F);
  PrepareEdge(x[0], y[0], x[1], y[1], sign, out.edges[0]);
  PrepareEdge(x[1], y[1], x[2], y[2], sign, out.edges[1]);
  PrepareEdge(x[2], y[2], x[0], y[0], sign, out.edges[2]);
  out.blocks = (out.right - out.left + 1) * (out.bottom - out.top + 1);
  PrepareNearness(screen, set_back, out);
  return lanes;
}
