#ifdef __x86_64__

#include <smmintrin.h>

#include "common.h"

BEGIN_INSTRUCTIONS("sse4.1")

namespace mujoco_ros::cpu {
namespace {

constexpr int kLanes = 4;

#include "lanes.h"

inline unsigned Bits(Ints mask) { return _mm_movemask_ps(AsFloats(mask)); }
inline Floats Sqrt(Floats value) { return _mm_sqrt_ps(value); }

inline Floats Pick(const float* values, Ints lanes) {
  const Ints bytes = (lanes * 0x04040404) + 0x03020100;
  return reinterpret_cast<Floats>(
      _mm_shuffle_epi8(reinterpret_cast<__m128i>(Load(values)), reinterpret_cast<__m128i>(bytes)));
}

#include "all.h"

}  // namespace

extern const Kernels kSse4Kernels{"SSE4", &Draw, &Cover, &Shade, &ToMetres, &ToLabels};

}  // namespace mujoco_ros::cpu

END_INSTRUCTIONS

#endif
