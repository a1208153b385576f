#include "common.h"

namespace mujoco_ros::cpu {
namespace {

constexpr int kLanes = 1;

#include "lanes.h"

inline unsigned Bits(Ints mask) { return mask[0] != 0 ? 1 : 0; }
inline Floats Sqrt(Floats value) { return Floats{std::sqrt(value[0])}; }
inline Floats Pick(const float* values, Ints lanes) { return Floats{values[lanes[0]]}; }

#include "all.h"

}  // namespace

extern const Kernels kPlainKernels{"plain", &Draw, &Cover, &Shade, &ToMetres, &ToLabels};

}  // namespace mujoco_ros::cpu
