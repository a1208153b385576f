#ifdef __aarch64__

#include <arm_neon.h>

#include "common.h"

namespace mujoco_ros::cpu {
namespace {

constexpr int kLanes = 4;

#include "lanes.h"

inline unsigned Bits(Ints mask) { return vaddvq_s32(mask & Ints{1, 2, 4, 8}); }
inline Floats Sqrt(Floats value) { return vsqrtq_f32(value); }

inline Floats Pick(const float* values, Ints lanes) {
  const Ints bytes = (lanes * 0x04040404) + 0x03020100;
  return reinterpret_cast<Floats>(
      vqtbl1q_u8(reinterpret_cast<uint8x16_t>(Load(values)), reinterpret_cast<uint8x16_t>(bytes)));
}

#include "all.h"

}  // namespace

extern const Kernels kNeonKernels{"NEON", &Draw, &Cover, &Shade, &ToMetres, &ToLabels};

}  // namespace mujoco_ros::cpu

#endif
