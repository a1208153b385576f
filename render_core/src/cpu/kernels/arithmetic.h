// Functions of vectors.

// These two give `b` if either is not a number.
inline Floats Min(Floats a, Floats b) { return a < b ? a : b; }
inline Floats Max(Floats a, Floats b) { return a > b ? a : b; }
inline Ints Min(Ints a, Ints b) { return a < b ? a : b; }
inline Ints Max(Ints a, Ints b) { return a > b ? a : b; }
inline Floats Abs(Floats value) { return AsFloats(AsInts(value) & 0x7FFFFFFF); }

// Not a number becomes `low`, so the result is always safe as an index.
inline Floats Within(Floats value, float low, float high) {
  return Min(Max(value, Splat(low)), Splat(high));
}

// To the nearest multiple of `step`, a power of two, for values below 2^22 steps.
inline Floats Round(Floats value, float step = 1) {
  const float shift = 12582912 * step;
  return (value + shift) - shift;
}

inline Floats Floor(Floats value) {
  const Floats nearest = Round(value);
  return nearest > value ? nearest - 1 : nearest;
}

inline int FirstLane(unsigned bits) { return __builtin_ctz(bits); }

// For positive values, to within 2e-5, and closer near 1.
inline Floats Log2(Floats value) {
  const Ints exponent = (AsInts(value) - 0x3F3504F3) >> 23;  // Leaves sqrt(1/2) to sqrt(2).
  const Floats rest = AsFloats(AsInts(value) - (exponent * (1 << 23)));
  const Floats ratio = (rest - 1) / (rest + 1);
  const Floats square = ratio * ratio;
  return ToFloats(exponent) + (ratio * (2.88539F + (square * (0.961588F + (square * 0.595781F)))));
}

// For a base from 0 to 1, to within 2e-4.
inline Floats Power(Floats base, float exponent) {
  const Floats logarithm = Within(Log2(Within(base, 1e-30F, 1)) * exponent, -30, 0);
  const Floats whole = Round(logarithm);
  const Floats rest = logarithm - whole;
  const Floats scale = AsFloats((Truncate(whole) + 127) << 23);
  return scale * (1 + (rest * (0.693283F + (rest * (0.242211F + (rest * 0.055009F))))));
}

// A point, a direction or a colour in each lane.
struct Vectors {
  Floats x;
  Floats y;
  Floats z;
};

inline Vectors Splat(Vec3 a) { return {Splat(a.x), Splat(a.y), Splat(a.z)}; }

inline Vectors operator+(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vectors operator*(const Vectors& a, Floats factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

inline Floats Dot(const Vectors& a, const Vectors& b) {
  return (a.x * b.x) + (a.y * b.y) + (a.z * b.z);
}

inline Vectors Cross(const Vectors& a, const Vectors& b) {
  return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}

inline Vectors Unit(const Vectors& a) { return a * (1 / Sqrt(Dot(a, a))); }

inline Vectors Saturate(const Vectors& a) {
  return {Within(a.x, 0, 1), Within(a.y, 0, 1), Within(a.z, 0, 1)};
}

inline Floats Apply(const Linear& function, const Vectors& point) {
  return Dot(Splat(function.slope), point) + function.offset;
}

inline Vectors Apply(const Affine& map, const Vectors& point) {
  return {Apply(map.x, point), Apply(map.y, point), Apply(map.z, point)};
}

// For a difference of points, which is not shifted.
inline Vectors Turn(const Affine& map, const Vectors& step) {
  return {Dot(Splat(map.x.slope), step), Dot(Splat(map.y.slope), step),
          Dot(Splat(map.z.slope), step)};
}
