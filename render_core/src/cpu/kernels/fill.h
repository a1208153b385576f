// Walks the blocks of one triangle, and hands the samples that it covers to a sink.

// Where a block's samples lie, from its top left corner.
template <int kSamples>
struct BlockLayout {
  static constexpr int kSide = 1 << BlockShift(kSamples);
  static constexpr int kPerRow = kTileSize / kSide;

  constexpr BlockLayout() {
    for (int i = 0; i < kBlockSamples; ++i) {
      const int column = i / kSamples % kSide;
      const int row = i / kSamples / kSide;
      x[i] = static_cast<float>(column) + (kSamples == 1 ? 0.5F : kSampleX[i % 4]);
      y[i] = static_cast<float>(row) + (kSamples == 1 ? 0.5F : kSampleY[i % 4]);
    }
  }

  float x[kBlockSamples]{};
  float y[kBlockSamples]{};
};

template <int kSamples>
inline constexpr BlockLayout<kSamples> kBlockLayout;

// Keeps the nearest triangle, with its id.
struct KeepNearest {
  static constexpr bool kSetsBack = false;
  float* stored;
  std::int32_t* ids;
  std::int32_t first_id;

  void Take(int triangle, int sample, Ints inside, Floats nearness) const {
    const Ints id = Splat(first_id + triangle);
    const Floats before = Load(stored + sample);
    const Ints id_before = LoadInts(ids + sample);
    const Floats offered = inside ? nearness : Splat(-INFINITY);
    const Ints tied = offered == before ? Max(id, id_before) : id_before;
    Store(ids + sample, offered > before ? id : tied);
    Store(stored + sample, Max(offered, before));
  }
};

// Keeps the nearest nearness alone.
struct CastShadow {
  static constexpr bool kSetsBack = true;
  float* stored;

  void Take(int /*triangle*/, int sample, Ints inside, Floats nearness) const {
    const Floats before = Load(stored + sample);
    Store(stored + sample, inside ? Max(nearness, before) : before);
  }
};

// Lists what is not hidden.
template <int kSamples>
struct ListFragments {
  static constexpr bool kSetsBack = false;
  const float* stored;
  Coverage* coverage;
  std::uint32_t first_triangle;

  void Take(int triangle, int sample, Ints inside, Floats nearness) const {
    unsigned bits = Bits(inside & (nearness >= Load(stored + sample)));
    if (bits == 0) return;
    std::vector<std::uint32_t>& triangles = coverage->triangles;
    if (triangles.empty() || triangles.back() != first_triangle + triangle) {
      triangles.push_back(first_triangle + triangle);
    }
    const auto slot = static_cast<Fragment>(triangles.size() - 1) << kSlotShift;
    bits <<= sample % kSamples;  // A vector may be narrower than a pixel.
    for (Fragment pixel = sample / kSamples; bits != 0; ++pixel, bits >>= kSamples) {
      const unsigned covered = kSamples == 1 ? (bits & 1) * kAllSamples : bits & kAllSamples;
      if (covered != 0) coverage->fragments.push_back(slot | (covered << kCoverageShift) | pixel);
    }
  }
};

// Bounds a wide triangle in each row of blocks. It is a little generous.
class Spans {
 public:
  Spans(const Prepared& triangles, int lane, float side) {
    for (int k = 0; k < 3; ++k) {
      const Edges& edge = triangles.edges[k];
      const float rise = edge.rise[lane];
      const float slope = rise != 0 ? edge.run[lane] / rise : 0;
      const float middle = (edge.from_x[lane] + (slope * ((side / 2) - edge.from_y[lane]))) / side;
      const float spread = (std::abs(slope) * 0.51F) + 0.01F;
      slope_[k] = slope;
      left_[k] = rise < 0 ? middle - spread : -INFINITY;
      right_[k] = rise > 0 ? middle + spread : INFINITY;
    }
  }

  void Narrow(int row, int& left, int& right) const {
    auto low = static_cast<float>(left);
    auto high = static_cast<float>(right);
    for (int k = 0; k < 3; ++k) {
      const float shift = slope_[k] * static_cast<float>(row);
      low = left_[k] + shift > low ? left_[k] + shift : low;
      high = right_[k] + shift < high ? right_[k] + shift : high;
    }
    left = static_cast<int>(low < kTileSize ? low : kTileSize);
    right = static_cast<int>((high > -1 ? high : -1) + 1) - 1;
  }

 private:
  float slope_[3];
  float left_[3];
  float right_[3];
};

template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void FillRow(const Prepared& triangles, int lane, int triangle,
                                           int row, int left, int right, const Sink& sink) {
  using Layout = BlockLayout<kSamples>;
  const Edges* edges = triangles.edges;
  for (int part = 0; part < kBlockSamples; part += kLanes) {
    const Floats y = Load(kBlockLayout<kSamples>.y + part) + static_cast<float>(row * Layout::kSide);
    Floats x = Load(kBlockLayout<kSamples>.x + part) + static_cast<float>(left * Layout::kSide);
    Floats limits[3];
    Floats rises[3];
    Floats froms[3];
    for (int k = 0; k < 3; ++k) {
      limits[k] = (edges[k].run[lane] * (y - edges[k].from_y[lane])) - edges[k].gap[lane];
      rises[k] = Splat(edges[k].rise[lane]);
      froms[k] = Splat(edges[k].from_x[lane]);
    }
    const Floats at_left = triangles.nearness[lane] + (triangles.nearness_by_y[lane] * y);
    const Floats by_x = Splat(triangles.nearness_by_x[lane]);
    const Floats farthest = Splat(triangles.farthest[lane]);
    const Floats nearest = Splat(triangles.nearest[lane]);
    int sample = (((row * Layout::kPerRow) + left) * kBlockSamples) + part;
    for (int block = left; block <= right; ++block) {
      const Floats spare = Min(Min(limits[0] - (rises[0] * (x - froms[0])),
                                   limits[1] - (rises[1] * (x - froms[1]))),
                               limits[2] - (rises[2] * (x - froms[2])));
      // The limits keep a sliver's steep plane from reaching through its neighbours.
      sink.Take(triangle, sample, spare >= 0, Min(Max(at_left + (by_x * x), farthest), nearest));
      x += float{Layout::kSide};
      sample += kBlockSamples;
    }
  }
}

// `triangle` is its number within the cluster.
template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void Fill(const Prepared& triangles, int lane, int triangle,
                                        const Sink& sink) {
  const int left = triangles.left[lane];
  const int right = triangles.right[lane];
  const int bottom = triangles.bottom[lane];
  int row = triangles.top[lane];
  if (right - left < 3 || row == bottom) {
    for (; row <= bottom; ++row) FillRow<kSamples>(triangles, lane, triangle, row, left, right, sink);
    return;
  }
  const Spans spans(triangles, lane, BlockLayout<kSamples>::kSide);
  for (; row <= bottom; ++row) {
    int first = left;
    int last = right;
    spans.Narrow(row, first, last);
    FillRow<kSamples>(triangles, lane, triangle, row, first, last, sink);
  }
}
