// The kernels, for vectors of `kLanes` lanes. Each source in this folder includes them within a
// namespace of its own, after lanes.h and these three functions:
//
//   Bits(mask)           a bit for each lane that is set
//   Sqrt(value)          rounded as IEEE 754 demands
//   Pick(values, lanes)  values[lanes[i]] in lane i, for indices below kLanes
//
// No lane's result may depend on another lane, on a fused multiply-add or on an approximate
// instruction. That keeps the picture the same on every processor.

// clang-format off
#include "arithmetic.h"
#include "triangles.h"
#include "sinks.h"
#include "fill.h"
#include "draw.h"
#include "planes.h"
#include "lighting.h"
#include "sampling.h"
#include "shadow_test.h"
#include "corners.h"
#include "shade.h"
// clang-format on
