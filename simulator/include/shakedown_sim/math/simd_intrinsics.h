// The SIMD intrinsics, which treat a word as two halves or four bytes.
#pragma once
#pragma clang system_header

#include "wrappers.h"

SHAKEDOWN_MATH_DEVICE int __sim_distance(int __x, int __y) { return __x < __y ? __y - __x : __x - __y; }
SHAKEDOWN_MATH_DEVICE int __sim_clamp(int __x, int __low, int __high) {
  return __x < __low ? __low : __x > __high ? __high : __x;
}

// Computes `value` from each part __x of __a and __y of __b. The results are packed, or with `packed` at 0, summed.
#define SHAKEDOWN_PARTS(name, Part, packed, value)                          \
  SHAKEDOWN_MATH_DEVICE unsigned name(unsigned __a, unsigned __b) {         \
    const unsigned __width = 8 * sizeof(Part);                              \
    unsigned __d = 0;                                                       \
    for (unsigned __shift = 0; __shift < 32; __shift += __width) {          \
      const int __x = (Part)(__a >> __shift), __y = (Part)(__b >> __shift); \
      __d += ((value) & ((1u << __width) - 1)) << (packed ? __shift : 0);   \
    }                                                                       \
    return __d;                                                             \
  }

#define SHAKEDOWN_COMPARISON(name, Part, comparison)            \
  SHAKEDOWN_PARTS(__vcmp##name, Part, 1, -(__x comparison __y)) \
  SHAKEDOWN_PARTS(__vset##name, Part, 1, __x comparison __y)

// `kind` is s or u, and then the number of parts.
#define SHAKEDOWN_OF_ONE_SIGN(kind, saturating, Part, low, high)                  \
  SHAKEDOWN_PARTS(__vabsdiff##kind, Part, 1, __sim_distance(__x, __y))            \
  SHAKEDOWN_PARTS(__vsad##kind, Part, 0, __sim_distance(__x, __y))                \
  SHAKEDOWN_PARTS(__vmin##kind, Part, 1, __x < __y ? __x : __y)                   \
  SHAKEDOWN_PARTS(__vmax##kind, Part, 1, __x < __y ? __y : __x)                   \
  SHAKEDOWN_PARTS(__vavg##kind, Part, 1, (__x + __y + (__x + __y >= 0)) >> 1)     \
  SHAKEDOWN_PARTS(__vadd##saturating, Part, 1, __sim_clamp(__x + __y, low, high)) \
  SHAKEDOWN_PARTS(__vsub##saturating, Part, 1, __sim_clamp(__x - __y, low, high)) \
  SHAKEDOWN_COMPARISON(lt##kind, Part, <)                                         \
  SHAKEDOWN_COMPARISON(le##kind, Part, <=)                                        \
  SHAKEDOWN_COMPARISON(gt##kind, Part, >)                                         \
  SHAKEDOWN_COMPARISON(ge##kind, Part, >=)

#define SHAKEDOWN_OF_ONE_WIDTH(count, Part, high)                                                   \
  SHAKEDOWN_OF_ONE_SIGN(s##count, ss##count, signed Part, -high - 1, high)                          \
  SHAKEDOWN_OF_ONE_SIGN(u##count, us##count, unsigned Part, 0, 2 * high + 1)                        \
  SHAKEDOWN_PARTS(__vadd##count, unsigned Part, 1, __x + __y)                                       \
  SHAKEDOWN_PARTS(__vsub##count, unsigned Part, 1, __x - __y)                                       \
  SHAKEDOWN_PARTS(__vhaddu##count, unsigned Part, 1, (__x + __y) >> 1)                              \
  SHAKEDOWN_COMPARISON(eq##count, unsigned Part, ==)                                                \
  SHAKEDOWN_COMPARISON(ne##count, unsigned Part, !=)                                                \
  SHAKEDOWN_MATH_DEVICE unsigned __vneg##count(unsigned __a) { return __vsub##count(0, __a); }      \
  SHAKEDOWN_MATH_DEVICE unsigned __vnegss##count(unsigned __a) { return __vsubss##count(0, __a); }  \
  SHAKEDOWN_MATH_DEVICE unsigned __vabs##count(unsigned __a) { return __vabsdiffs##count(__a, 0); } \
  SHAKEDOWN_MATH_DEVICE unsigned __vabsss##count(unsigned __a) { return __vmaxs##count(__a, __vnegss##count(__a)); }

SHAKEDOWN_OF_ONE_WIDTH(2, short, 32767)
SHAKEDOWN_OF_ONE_WIDTH(4, char, 127)

#undef SHAKEDOWN_OF_ONE_WIDTH
#undef SHAKEDOWN_OF_ONE_SIGN
#undef SHAKEDOWN_COMPARISON
#undef SHAKEDOWN_PARTS
