// The operations that reductions and scans take. `less` and `greater` give a value, and not a truth.
#pragma once

#include "../qualifiers.h"

namespace cooperative_groups {

#define SHAKEDOWN_OPERATION(name, expression)                            \
  template <class T>                                                     \
  struct name {                                                          \
    SHAKEDOWN_DEVICE T operator()(T a, T b) const { return expression; } \
  };

SHAKEDOWN_OPERATION(plus, (a + b))
SHAKEDOWN_OPERATION(less, (b < a ? b : a))
SHAKEDOWN_OPERATION(greater, (a < b ? b : a))
SHAKEDOWN_OPERATION(bit_and, (a & b))
SHAKEDOWN_OPERATION(bit_or, (a | b))
SHAKEDOWN_OPERATION(bit_xor, (a ^ b))

#undef SHAKEDOWN_OPERATION

}  // namespace cooperative_groups
