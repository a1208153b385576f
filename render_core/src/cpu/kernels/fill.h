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

// The columns of blocks that a triangle may cover, inclusive, for each of its rows from the top.
struct Spans {
  std::int32_t left[kTileSize];
  std::int32_t right[kTileSize];
};

inline void FindSpans(const Prepared& triangles, int lane, Spans& out) {
  const int top = triangles.top[lane];
  for (int first = 0; top + first <= triangles.bottom[lane]; first += kLanes) {
    const Floats rows = ToFloats(LaneNumbers() + (top + first));
    Floats low = ToFloats(Splat(triangles.left[lane]));
    Floats high = ToFloats(Splat(triangles.right[lane]));
    for (const Edges& edge : triangles.edges) {
      const Floats shift = edge.slope[lane] * rows;
      low = Max(edge.left[lane] + shift, low);
      high = Min(edge.right[lane] + shift, high);
    }
    Store(out.left + first, Truncate(Min(low, Splat(float{kTileSize}))));
    Store(out.right + first, Truncate(Max(high + 1, Floats{})) - 1);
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

inline constexpr int kSmallBlocks = 8;  // The most that a small triangle may cover.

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
[[gnu::always_inline]] inline void FillSmall(const Prepared& triangles, unsigned lanes, int first,
                                             const Sink& sink) {
  std::uint16_t blocks[kLanes * kSmallBlocks];
  std::uint16_t* end = blocks;
  const Ints corners = (LaneNumbers() << 10) | (triangles.top << 5) | triangles.left;
  const Ints widths = triangles.right - triangles.left;
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = FirstLane(lanes);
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
[[gnu::always_inline]] inline void Fill(Prepared& triangles, unsigned lanes, int first,
                                        const Sink& sink) {
  const unsigned small = Sink::kKeepsOrder ? 0 : lanes & Bits(triangles.blocks <= kSmallBlocks);
  if (small != 0) FillSmall<kSamples>(triangles, small, first, sink);
  lanes &= ~small;
  if (lanes == 0) return;
  for (Edges& edge : triangles.edges) PrepareSpan(BlockLayout<kSamples>::kSide, edge);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = FirstLane(lanes);
    const int top = triangles.top[lane];
    const int rows = triangles.bottom[lane] - top + 1;
    Spans spans;
    FindSpans(triangles, lane, spans);
    for (int i = 0; i < rows; ++i) {
      FillRow<kSamples>(triangles, lane, first + lane, top + i, spans.left[i], spans.right[i],
                        sink);
    }
  }
}
