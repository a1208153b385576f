#include "kernels.h"

namespace mujoco_ros::cpu {

// In kernels/. Only those of this architecture exist.
extern const Kernels kPlainKernels;
extern const Kernels kSse4Kernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;
extern const Kernels kNeonKernels;

std::vector<const Kernels*> UsableKernels() {
  std::vector<const Kernels*> usable{&kPlainKernels};
#if defined(MUJOCO_ROS_VECTORS) && defined(__x86_64__)
  if (__builtin_cpu_supports("sse4.1")) usable.push_back(&kSse4Kernels);
  if (__builtin_cpu_supports("avx2")) usable.push_back(&kAvx2Kernels);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    usable.push_back(&kAvx512Kernels);
  }
#elif defined(MUJOCO_ROS_VECTORS) && defined(__aarch64__)
  usable.push_back(&kNeonKernels);
#endif
  return usable;
}

}  // namespace mujoco_ros::cpu
