// Loads and stores that say how to cache their data: __ldg, __ldcg, __stcs and their like.
#pragma once

#include "address_spaces.h"

namespace __shakedown {

// The registers that one access moves.
template <size_t bytes>
struct Words;
template <>
struct Words<1> {
  unsigned char x;
};
template <>
struct Words<2> {
  unsigned short x;
};
template <>
struct Words<4> {
  unsigned x;
};
template <>
struct Words<8> {
  unsigned long long x;
};
template <>
struct Words<16> {
  unsigned x, y, z, w;
};

template <class T>
struct Identity {
  using type = T;
};

}  // namespace __shakedown

#define SHAKEDOWN_LOAD(name, hint)                                                                \
  template <class T>                                                                              \
  SHAKEDOWN_DEVICE T name(const T* pointer) {                                                     \
    const size_t address = __cvta_generic_to_global(pointer);                                     \
    __shakedown::Words<sizeof(T)> words;                                                          \
    if constexpr (sizeof(T) == 1) {                                                               \
      unsigned short wide;                                                                        \
      asm volatile("ld.global." hint ".u8 %0, [%1];" : "=h"(wide) : "l"(address) : "memory");     \
      words.x = wide;                                                                             \
    } else if constexpr (sizeof(T) == 2) {                                                        \
      asm volatile("ld.global." hint ".b16 %0, [%1];" : "=h"(words.x) : "l"(address) : "memory"); \
    } else if constexpr (sizeof(T) == 4) {                                                        \
      asm volatile("ld.global." hint ".b32 %0, [%1];" : "=r"(words.x) : "l"(address) : "memory"); \
    } else if constexpr (sizeof(T) == 8) {                                                        \
      asm volatile("ld.global." hint ".b64 %0, [%1];" : "=l"(words.x) : "l"(address) : "memory"); \
    } else {                                                                                      \
      asm volatile("ld.global." hint ".v4.b32 {%0, %1, %2, %3}, [%4];"                            \
                   : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)                   \
                   : "l"(address)                                                                 \
                   : "memory");                                                                   \
    }                                                                                             \
    return __builtin_bit_cast(T, words);                                                          \
  }

#define SHAKEDOWN_STORE(name, hint)                                                                                \
  template <class T>                                                                                               \
  SHAKEDOWN_DEVICE void name(T* pointer, typename __shakedown::Identity<T>::type value) {                          \
    const size_t address = __cvta_generic_to_global(pointer);                                                      \
    const auto words = __builtin_bit_cast(__shakedown::Words<sizeof(T)>, value);                                   \
    if constexpr (sizeof(T) == 1) {                                                                                \
      asm volatile("st.global." hint ".u8 [%0], %1;" ::"l"(address), "h"((unsigned short)words.x) : "memory");     \
    } else if constexpr (sizeof(T) == 2) {                                                                         \
      asm volatile("st.global." hint ".b16 [%0], %1;" ::"l"(address), "h"(words.x) : "memory");                    \
    } else if constexpr (sizeof(T) == 4) {                                                                         \
      asm volatile("st.global." hint ".b32 [%0], %1;" ::"l"(address), "r"(words.x) : "memory");                    \
    } else if constexpr (sizeof(T) == 8) {                                                                         \
      asm volatile("st.global." hint ".b64 [%0], %1;" ::"l"(address), "l"(words.x) : "memory");                    \
    } else {                                                                                                       \
      asm volatile("st.global." hint ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(words.x), "r"(words.y), \
                   "r"(words.z), "r"(words.w)                                                                      \
                   : "memory");                                                                                    \
    }                                                                                                              \
  }

SHAKEDOWN_LOAD(__ldg, "nc")
SHAKEDOWN_LOAD(__ldca, "ca")
SHAKEDOWN_LOAD(__ldcg, "cg")
SHAKEDOWN_LOAD(__ldcs, "cs")
SHAKEDOWN_LOAD(__ldlu, "lu")
SHAKEDOWN_LOAD(__ldcv, "cv")

SHAKEDOWN_STORE(__stwb, "wb")
SHAKEDOWN_STORE(__stcg, "cg")
SHAKEDOWN_STORE(__stcs, "cs")
SHAKEDOWN_STORE(__stwt, "wt")

#undef SHAKEDOWN_LOAD
#undef SHAKEDOWN_STORE
