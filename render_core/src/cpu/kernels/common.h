#pragma once

// What the kernels need from elsewhere. A source includes this before it turns on an instruction
// set: the linker may pick any one copy of an inline function, so all must run on every processor.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../clip.h"
#include "../kernels.h"
#include "../shadows.h"

#define KERNEL_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BEGIN_INSTRUCTIONS(names) \
  KERNEL_PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#define END_INSTRUCTIONS KERNEL_PRAGMA(clang attribute pop)
#else
#define BEGIN_INSTRUCTIONS(names) KERNEL_PRAGMA(GCC push_options) KERNEL_PRAGMA(GCC target(names))
#define END_INSTRUCTIONS KERNEL_PRAGMA(GCC pop_options)
#endif
