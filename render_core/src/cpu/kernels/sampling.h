// Reads textures, with linear filtering within and between their levels.

// Colours with 16 bits for each channel.
struct Texels {
  Halves red_blue;
  Halves green_alpha;
};

inline Texels Widen(Words colors) {
  const auto halves = reinterpret_cast<Halves>(colors);
  return {halves & 255, halves >> 8};
}

// `weight` is that of `b`, of 256.
inline Texels Mix(const Texels& a, const Texels& b, Ints weight) {
  const auto of_b = reinterpret_cast<Halves>(weight | (weight << 16));
  const Halves of_a = 256 - of_b;
  return {((a.red_blue * of_a) + (b.red_blue * of_b) + 128) >> 8,
          ((a.green_alpha * of_a) + (b.green_alpha * of_b) + 128) >> 8};
}

// Between the texel at each index and the one to its right.
inline Texels MixAlongRow(const Rgba* texels, Ints index, Ints weight) {
  Words left;
  Words right;
  GatherPairs(texels, index, left, right);
  return Mix(Widen(left), Widen(right), weight);
}

// A place in a texture, and how it changes from one pixel to the next.
struct Footprint {
  Floats u;  // From 0 to 1.
  Floats v;
  Ints face;
  Floats u_by[2];  // Along x and y.
  Floats v_by[2];
};

inline Texels ReadLevel(const Texture& texture, const Footprint& at, Ints level) {
  Ints start{};
  for (unsigned rest = kAllLanes; rest != 0;) {
    const int each = level[FirstLane(rest)];
    start = level == each ? Splat(texture.levels[each]) : start;
    rest &= ~Bits(level == each);
  }
  const Ints width = Max(Splat(texture.width) >> level, Splat(1));
  const Ints height = Max(Splat(texture.height) >> level, Splat(1));
  // In 256ths of a texel, from the centre of the border's first.
  const Ints x = Truncate((at.u * ToFloats(width << 8)) + 128.5F);
  const Ints y = Truncate((at.v * ToFloats(height << 8)) + 128.5F);
  const Ints stride = width + 2;
  const Ints index = start + (((at.face * (height + 2)) + (y >> 8)) * stride) + (x >> 8);
  const Rgba* texels = texture.texels.data();
  return Mix(MixAlongRow(texels, index, x & 255), MixAlongRow(texels, index + stride, x & 255),
             y & 255);
}

inline Texels Read(const Texture& texture, const Footprint& at) {
  Floats longest{};  // The square of a pixel's longer side, in texels.
  for (int k = 0; k < 2; ++k) {
    const Floats across = at.u_by[k] * static_cast<float>(texture.width);
    const Floats down = at.v_by[k] * static_cast<float>(texture.height);
    longest = Max((across * across) + (down * down), longest);
  }
  // A float's bits are close to its logarithm. This is the level, in 256ths.
  const int last = static_cast<int>(texture.levels.size()) - 1;
  const Ints detail = Min(Max((AsInts(longest) >> 16) - (127 << 7), Ints{}), Splat(last << 8));
  const Texels finer = ReadLevel(texture, at, detail >> 8);
  if (Bits((detail & 255) != 0) == 0) return finer;
  return Mix(finer, ReadLevel(texture, at, Min((detail >> 8) + 1, Splat(last))), detail & 255);
}

// `at` holds the coordinates, and `by` their changes along x and y.
inline Texels ReadFlat(const Texture& texture, const Vectors& at, const Vectors (&by)[2]) {
  return Read(texture, {Within(at.x - Floor(at.x), 0, 1),
                        Within(at.y - Floor(at.y), 0, 1),
                        Ints{},
                        {by[0].x, by[1].x},
                        {by[0].y, by[1].y}});
}

// The face of a cube that a direction points at.
struct CubeFaces {
  Ints is_x;
  Ints is_y;    // Counts only where it is not x.
  Floats sign;  // Of the direction along the face's axis.

  // To the right on the face, down it, and out through it, as OpenGL lays them out.
  [[nodiscard]] Vectors Onto(const Vectors& a) const {
    return {is_x ? -a.z * sign : (is_y ? a.x : a.x * sign),
            is_x ? -a.y : (is_y ? a.z * sign : -a.y), (is_x ? a.x : (is_y ? a.y : a.z)) * sign};
  }
};

inline Texels ReadCube(const Texture& texture, const Vectors& at, const Vectors (&by)[2]) {
  CubeFaces faces{Abs(at.x) >= Max(Abs(at.y), Abs(at.z)), Abs(at.y) >= Abs(at.z), {}};
  const Ints is_negative = (faces.is_x ? at.x : (faces.is_y ? at.y : at.z)) < 0;
  faces.sign = is_negative ? Splat(-1.0F) : Splat(1.0F);
  const Vectors on_face = faces.Onto(at);
  const Floats scale = 1 / on_face.z;
  const Floats right = on_face.x * scale;
  const Floats down = on_face.y * scale;
  Footprint footprint{
      Within((right + 1) * 0.5F, 0, 1), Within((down + 1) * 0.5F, 0, 1), {}, {}, {}};
  if (texture.faces > 1) {
    footprint.face = (faces.is_x ? Ints{} : (faces.is_y ? Splat(2) : Splat(4))) - is_negative;
  }
  for (int k = 0; k < 2; ++k) {
    const Vectors step = faces.Onto(by[k]);
    footprint.u_by[k] = (step.x - (right * step.z)) * scale * 0.5F;
    footprint.v_by[k] = (step.y - (down * step.z)) * scale * 0.5F;
  }
  return Read(texture, footprint);
}
