// Loads, stores and updates with a memory order and a scope, for <cuda/atomic>. An order is one of __ATOMIC_*.
// Device code uses the PTX instruction with just that order and scope, so that the race check sees no more than was
// asked for. Host code uses the compiler's built-in functions.
#pragma once

#include "../cuda_runtime.h"

namespace cuda {
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
}

namespace __shakedown {

#ifdef __CUDA_ARCH__

#define SHAKEDOWN_IN_SCOPE(before, after, ...)                \
  if constexpr (scope == cuda::thread_scope_system) {         \
    asm volatile(before ".sys" after __VA_ARGS__ : "memory"); \
  } else if constexpr (scope == cuda::thread_scope_device) {  \
    asm volatile(before ".gpu" after __VA_ARGS__ : "memory"); \
  } else {                                                    \
    asm volatile(before ".cta" after __VA_ARGS__ : "memory"); \
  }

template <cuda::thread_scope scope>
SHAKEDOWN_DEVICE void fence(int order) {
  if (order == __ATOMIC_SEQ_CST) {
    SHAKEDOWN_IN_SCOPE("fence.sc", ";", : :)
  } else if (order != __ATOMIC_RELAXED) {
    SHAKEDOWN_IN_SCOPE("fence.acq_rel", ";", : :)
  }
}

// A sequentially consistent access is a fence, and then an access that acquires or releases.
#define SHAKEDOWN_ACCESS(instruction, ordered, after, ...)         \
  if (order == __ATOMIC_SEQ_CST) fence<scope>(order);              \
  if (order == __ATOMIC_RELAXED) {                                 \
    SHAKEDOWN_IN_SCOPE(instruction ".relaxed", after, __VA_ARGS__) \
  } else {                                                         \
    SHAKEDOWN_IN_SCOPE(instruction ordered, after, __VA_ARGS__)    \
  }

#define SHAKEDOWN_ATOM(after, ...)                              \
  if (order == __ATOMIC_ACQUIRE || order == __ATOMIC_CONSUME) { \
    SHAKEDOWN_IN_SCOPE("atom.acquire", after, __VA_ARGS__)      \
  } else if (order == __ATOMIC_RELEASE) {                       \
    SHAKEDOWN_IN_SCOPE("atom.release", after, __VA_ARGS__)      \
  } else {                                                      \
    SHAKEDOWN_ACCESS("atom", ".acq_rel", after, __VA_ARGS__)    \
  }

#define SHAKEDOWN_LOAD_AND_STORE(T, Register, type, constraint)                                                     \
  template <cuda::thread_scope scope>                                                                               \
  SHAKEDOWN_DEVICE T load(const T* address, int order) {                                                            \
    Register value;                                                                                                 \
    SHAKEDOWN_ACCESS("ld", ".acquire", type " %0, [%1];", : "=" constraint(value) : "l"(address))                   \
    return value;                                                                                                   \
  }                                                                                                                 \
  template <cuda::thread_scope scope>                                                                               \
  SHAKEDOWN_DEVICE void store(T* address, T value, int order) {                                                     \
    SHAKEDOWN_ACCESS("st", ".release", type " [%0], %1;", ::"l"(address), constraint(static_cast<Register>(value))) \
  }

SHAKEDOWN_LOAD_AND_STORE(unsigned char, unsigned short, ".u8", "h")
SHAKEDOWN_LOAD_AND_STORE(unsigned short, unsigned short, ".b16", "h")
SHAKEDOWN_LOAD_AND_STORE(unsigned, unsigned, ".b32", "r")
SHAKEDOWN_LOAD_AND_STORE(unsigned long long, unsigned long long, ".b64", "l")

#define SHAKEDOWN_COMPARE_AND_SWAP(T, type, constraint)                                                          \
  template <cuda::thread_scope scope>                                                                            \
  SHAKEDOWN_DEVICE T compare_and_swap(T* address, T expected, T value, int order) {                              \
    T old;                                                                                                       \
    SHAKEDOWN_ATOM(".cas" type " %0, [%1], %2, %3;", : "=" constraint(old) : "l"(address), constraint(expected), \
                   constraint(value))                                                                            \
    return old;                                                                                                  \
  }

SHAKEDOWN_COMPARE_AND_SWAP(unsigned short, ".b16", "h")
SHAKEDOWN_COMPARE_AND_SWAP(unsigned, ".b32", "r")
SHAKEDOWN_COMPARE_AND_SWAP(unsigned long long, ".b64", "l")

template <cuda::thread_scope scope>
SHAKEDOWN_DEVICE unsigned char compare_and_swap(unsigned char*, unsigned char expected, unsigned char, int) {
  require(false, "an atomic update of a single byte is not simulated");
  return expected;
}

#else

template <cuda::thread_scope scope>
inline void fence(int order) {
  __atomic_thread_fence(order);
}

template <cuda::thread_scope scope, class T>
inline T load(const T* address, int order) {
  return __atomic_load_n(address, order);
}

template <cuda::thread_scope scope, class T>
inline void store(T* address, T value, int order) {
  __atomic_store_n(address, value, order);
}

template <cuda::thread_scope scope, class T>
inline T compare_and_swap(T* address, T expected, T value, int) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

#endif

template <size_t bytes>
struct BitsOfSize;
template <>
struct BitsOfSize<1> {
  using type = unsigned char;
};
template <>
struct BitsOfSize<2> {
  using type = unsigned short;
};
template <>
struct BitsOfSize<4> {
  using type = unsigned;
};
template <>
struct BitsOfSize<8> {
  using type = unsigned long long;
};
template <class T>
using Bits = typename BitsOfSize<sizeof(T)>::type;

// Any update can be made by swapping until no other thread came between.
#define SHAKEDOWN_UPDATE_BY_SWAPPING(name, expression)                                                                \
  template <cuda::thread_scope scope, class T>                                                                        \
  SHAKEDOWN_HOST_DEVICE T name(T* address, T value, int order) {                                                      \
    auto* const bits = reinterpret_cast<Bits<T>*>(address);                                                           \
    for (Bits<T> seen = load<scope>(bits, __ATOMIC_RELAXED);;) {                                                      \
      const Bits<T> expected = seen;                                                                                  \
      const T old = __builtin_bit_cast(T, seen);                                                                      \
      seen = compare_and_swap<scope>(bits, expected, __builtin_bit_cast(Bits<T>, static_cast<T>(expression)), order); \
      if (seen == expected) return old;                                                                               \
    }                                                                                                                 \
  }

SHAKEDOWN_UPDATE_BY_SWAPPING(exchange, (value))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_add, (old + value))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_and, (old & value))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_or, (old | value))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_xor, (old ^ value))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_min, (value < old ? value : old))
SHAKEDOWN_UPDATE_BY_SWAPPING(fetch_max, (old < value ? value : old))

#undef SHAKEDOWN_UPDATE_BY_SWAPPING

#ifdef __CUDA_ARCH__

// These overloads are for the updates that are one instruction.
#define SHAKEDOWN_UPDATE(name, T, operation, constraint)                                                \
  template <cuda::thread_scope scope>                                                                   \
  SHAKEDOWN_HOST_DEVICE T name(T* address, T value, int order) {                                        \
    T old;                                                                                              \
    SHAKEDOWN_ATOM(operation " %0, [%1], %2;", : "=" constraint(old) : "l"(address), constraint(value)) \
    return old;                                                                                         \
  }

#define SHAKEDOWN_INTEGER_UPDATES(T, sign, width, constraint)    \
  SHAKEDOWN_UPDATE(exchange, T, ".exch.b" width, constraint)     \
  SHAKEDOWN_UPDATE(fetch_add, T, ".add.u" width, constraint)     \
  SHAKEDOWN_UPDATE(fetch_and, T, ".and.b" width, constraint)     \
  SHAKEDOWN_UPDATE(fetch_or, T, ".or.b" width, constraint)       \
  SHAKEDOWN_UPDATE(fetch_xor, T, ".xor.b" width, constraint)     \
  SHAKEDOWN_UPDATE(fetch_min, T, ".min." sign width, constraint) \
  SHAKEDOWN_UPDATE(fetch_max, T, ".max." sign width, constraint)

SHAKEDOWN_INTEGER_UPDATES(int, "s", "32", "r")
SHAKEDOWN_INTEGER_UPDATES(unsigned, "u", "32", "r")
SHAKEDOWN_INTEGER_UPDATES(long, "s", "64", "l")
SHAKEDOWN_INTEGER_UPDATES(unsigned long, "u", "64", "l")
SHAKEDOWN_INTEGER_UPDATES(long long, "s", "64", "l")
SHAKEDOWN_INTEGER_UPDATES(unsigned long long, "u", "64", "l")
SHAKEDOWN_UPDATE(fetch_add, float, ".add.f32", "f")
SHAKEDOWN_UPDATE(fetch_add, double, ".add.f64", "d")

#undef SHAKEDOWN_IN_SCOPE
#undef SHAKEDOWN_ACCESS
#undef SHAKEDOWN_ATOM
#undef SHAKEDOWN_LOAD_AND_STORE
#undef SHAKEDOWN_COMPARE_AND_SWAP
#undef SHAKEDOWN_UPDATE
#undef SHAKEDOWN_INTEGER_UPDATES

#endif

}  // namespace __shakedown
