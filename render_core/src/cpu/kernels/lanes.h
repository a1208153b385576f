// Vectors of `kLanes` values. A comparison gives Ints, with all bits set where it holds.

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));
using Words = std::uint32_t __attribute__((vector_size(4 * kLanes)));
using Halves = std::uint16_t __attribute__((vector_size(4 * kLanes)));

inline Floats Splat(float value) { return value - Floats{}; }
inline Ints Splat(int value) { return value + Ints{}; }

inline Floats AsFloats(Ints bits) { return reinterpret_cast<Floats>(bits); }
inline Ints AsInts(Floats value) { return reinterpret_cast<Ints>(value); }
inline Floats ToFloats(Ints value) { return __builtin_convertvector(value, Floats); }
inline Ints Truncate(Floats value) { return __builtin_convertvector(value, Ints); }

inline Floats Load(const float* values) {
  Floats vector;
  std::memcpy(&vector, values, sizeof(vector));
  return vector;
}

inline Ints LoadInts(const void* values) {
  Ints vector;
  std::memcpy(&vector, values, sizeof(vector));
  return vector;
}

inline void Store(float* values, Floats vector) { std::memcpy(values, &vector, sizeof(vector)); }
inline void Store(void* values, Ints vector) { std::memcpy(values, &vector, sizeof(vector)); }

inline Ints LaneNumbers() {
  static constexpr std::int32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return LoadInts(kNumbers);
}

// The four-byte values at these indices. Single loads are as quick as the processors' gathers.
inline Floats Gather(const void* values, Ints index) {
  Floats result;
  for (int lane = 0; lane < kLanes; ++lane) {
    float value = 0;
    std::memcpy(&value, static_cast<const char*>(values) + (4L * index[lane]), sizeof(value));
    result[lane] = value;
  }
  return result;
}

// The words at these indices, and those that follow them.
inline void GatherPairs(const std::uint32_t* words, Ints index, Words& first, Words& second) {
  using Pairs = std::uint64_t __attribute__((vector_size(8 * kLanes)));
  Pairs pairs;
  for (int lane = 0; lane < kLanes; ++lane) {
    std::uint64_t pair = 0;
    std::memcpy(&pair, words + index[lane], sizeof(pair));
    pairs[lane] = pair;
  }
  first = __builtin_convertvector(pairs, Words);
  second = __builtin_convertvector(pairs >> 32, Words);
}
