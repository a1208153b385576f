#ifdef __x86_64__

#include <immintrin.h>

#include "common.h"

BEGIN_INSTRUCTIONS("avx2")

namespace mujoco_ros::cpu {
namespace {

constexpr int kLanes = 8;

#include "lanes.h"

inline unsigned Bits(Ints mask) { return _mm256_movemask_ps(AsFloats(mask)); }
inline Floats Sqrt(Floats value) { return _mm256_sqrt_ps(value); }

inline Floats Pick(const float* values, Ints lanes) {
  return _mm256_permutevar8x32_ps(Load(values), reinterpret_cast<__m256i>(lanes));
}

#include "all.h"

}  // namespace

extern const Kernels kAvx2Kernels{"AVX2", &Draw, &Cover, &Shade, &ToMetres, &ToLabels};

}  // namespace mujoco_ros::cpu

END_INSTRUCTIONS

#endif
