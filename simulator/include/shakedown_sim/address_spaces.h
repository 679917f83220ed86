// Asking which memory a pointer points to, and converting it to an address in that memory, as inline PTX needs.
#pragma once

#include <stddef.h>

#include "qualifiers.h"

// The number is the one that LLVM gives the address space.
#define SHAKEDOWN_ADDRESS_SPACE(name, test, ptx_name, number)                                         \
  SHAKEDOWN_DEVICE unsigned test(const void* pointer) { return __nvvm_isspacep_##ptx_name(pointer); } \
  SHAKEDOWN_DEVICE size_t __cvta_generic_to_##name(const void* pointer) {                             \
    return (size_t)(const void __attribute__((address_space(number)))*)pointer;                       \
  }                                                                                                   \
  SHAKEDOWN_DEVICE void* __cvta_##name##_to_generic(size_t address) {                                 \
    return (void*)(void __attribute__((address_space(number)))*)address;                              \
  }

SHAKEDOWN_ADDRESS_SPACE(global, __isGlobal, global, 1)
SHAKEDOWN_ADDRESS_SPACE(shared, __isShared, shared, 3)
SHAKEDOWN_ADDRESS_SPACE(constant, __isConstant, const, 4)
SHAKEDOWN_ADDRESS_SPACE(local, __isLocal, local, 5)

#undef SHAKEDOWN_ADDRESS_SPACE
