#ifdef __x86_64__

#include <immintrin.h>

#include "common.h"

BEGIN_INSTRUCTIONS("avx512f,avx512bw,avx512dq,avx512vl")

namespace mujoco_ros::cpu {
namespace {

constexpr int kLanes = 16;

#include "lanes.h"

constexpr __mmask16 kEveryLane = 0xFFFF;

inline unsigned Bits(Ints mask) { return _mm512_movepi32_mask(reinterpret_cast<__m512i>(mask)); }
inline Floats Sqrt(Floats value) { return _mm512_maskz_sqrt_ps(kEveryLane, value); }

inline Floats Pick(const float* values, Ints lanes) {
  return _mm512_maskz_permutexvar_ps(kEveryLane, reinterpret_cast<__m512i>(lanes), Load(values));
}

#include "all.h"

}  // namespace

extern const Kernels kAvx512Kernels{"AVX-512", &Draw, &Cover, &Shade, &ToMetres, &ToLabels};

}  // namespace mujoco_ros::cpu

END_INSTRUCTIONS

#endif
