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

// For each size of a small triangle, its blocks from the top left one, as `row * 32 + column`.
struct BlockLists {
  using List = std::uint16_t __attribute__((vector_size(2 * kSmallBlocks)));

  constexpr BlockLists() {
    for (int columns = 1; columns <= kSmallBlocks; ++columns) {
      for (int i = 0; i < kSmallBlocks; ++i) {
        by_width[columns - 1][i] = static_cast<std::uint16_t>((i / columns * 32) + (i % columns));
      }
    }
  }

  std::uint16_t by_width[kSmallBlocks][kSmallBlocks]{};
};

inline constexpr BlockLists kBlockLists;

// Most triangles are small, and a loop over each one's blocks would cost more in wrongly guessed
// branches than in work. So their blocks go into one list.
template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void FillSmall(const Prepared& triangles, int first,
                                             const Sink& sink) {
  std::uint16_t blocks[kLanes * kSmallBlocks];
  std::uint16_t* end = blocks;
  const Ints corners = (LaneNumbers() << 10) | (triangles.top << 5) | triangles.left;
  const Ints widths = triangles.right - triangles.left;
  for (unsigned rest = triangles.small; rest != 0; rest &= rest - 1) {
    const int lane = FirstLane(rest);
    BlockLists::List list;
    std::memcpy(&list, kBlockLists.by_width[widths[lane]], sizeof(list));
    list += static_cast<std::uint16_t>(corners[lane]);
    std::memcpy(end, &list, sizeof(list));
    end += triangles.blocks[lane];
  }
  for (const std::uint16_t* block = blocks; block != end; ++block) {
    const int lane = *block >> 10;
    const int column = *block & 31;
    FillRow<kSamples>(triangles, lane, first + lane, (*block >> 5) & 31, column, column, sink);
  }
}

// `first` is the number of lane 0's triangle within the cluster.
template <int kSamples, typename Sink>
[[gnu::always_inline]] inline void Fill(const Prepared& triangles, unsigned lanes, int first,
                                        const Sink& sink) {
  if (!Sink::kKeepsOrder) {
    FillSmall<kSamples>(triangles, first, sink);
    lanes &= ~triangles.small;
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
