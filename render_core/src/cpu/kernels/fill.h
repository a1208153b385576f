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
  static constexpr bool kKeepsOrder = false;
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
  static constexpr bool kKeepsOrder = false;
  float* stored;
  std::int32_t first_id;  // Unused.

  void Take(int /*triangle*/, int sample, Ints inside, Floats nearness) const {
    const Floats before = Load(stored + sample);
    Store(stored + sample, inside ? Max(nearness, before) : before);
  }
};

// Lists what is not hidden.
template <int kSamples>
struct ListFragments {
  static constexpr bool kSetsBack = false;
  static constexpr bool kKeepsOrder = true;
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

// Narrows the columns of a wide triangle to those of one row.
inline void Narrow(const Prepared& triangles, int lane, int row, int& left, int& right) {
  auto low = static_cast<float>(left);
  auto high = static_cast<float>(right);
  for (const Edges& edge : triangles.edges) {
    const float shift = edge.slope[lane] * static_cast<float>(row);
    const float from = edge.left[lane] + shift;
    const float to = edge.right[lane] + shift;
    low = from > low ? from : low;
    high = to < high ? to : high;
  }
  if (low < high + 1) {
    left = static_cast<int>(low);
    right = static_cast<int>(high);
  } else {
    right = left - 1;
  }
}

template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void FillRow(const Prepared& triangles, int lane, int triangle,
                                           int row, int left, int right, const Sink& sink) {
  using Layout = BlockLayout<kSamples>;
  const Edges* edges = triangles.edges;
  for (int part = 0; part < kBlockSamples; part += kLanes) {
    const Floats y =
        Load(kBlockLayout<kSamples>.y + part) + static_cast<float>(row * Layout::kSide);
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
      const Floats spare =
          Min(Min(limits[0] - (rises[0] * (x - froms[0])), limits[1] - (rises[1] * (x - froms[1]))),
              limits[2] - (rises[2] * (x - froms[2])));
      // The limits keep a sliver's steep plane from reaching through its neighbours.
      sink.Take(triangle, sample, spare >= 0, Min(Max(at_left + (by_x * x), farthest), nearest));
      x += float{Layout::kSide};
      sample += kBlockSamples;
    }
  }
}

// `first` is the number of lane 0's triangle within the cluster.
template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void Fill(const Prepared& triangles, unsigned lanes, int first,
                                        const Sink& sink) {
  if (!Sink::kKeepsOrder) {  // Most are tiny. Taken together, they leave no branch to guess.
    for (unsigned rest = triangles.single; rest != 0; rest &= rest - 1) {
      const int lane = FirstLane(rest);
      const int column = triangles.left[lane];
      FillRow<kSamples>(triangles, lane, first + lane, triangles.top[lane], column, column, sink);
    }
    lanes &= ~triangles.single;
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = FirstLane(lanes);
    const int bottom = triangles.bottom[lane];
    for (int row = triangles.top[lane]; row <= bottom; ++row) {
      int left = triangles.left[lane];
      int right = triangles.right[lane];
      if (((triangles.wide >> lane) & 1) != 0) Narrow(triangles, lane, row, left, right);
      FillRow<kSamples>(triangles, lane, first + lane, row, left, right, sink);
    }
  }
}
