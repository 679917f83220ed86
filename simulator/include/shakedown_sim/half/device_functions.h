// The functions of one 16-bit format that only device code may call. See format.h.
#pragma clang system_header

#define SHAKEDOWN_FMA(Type, Bits, name, opcode, constraint)                                     \
  SHAKEDOWN_MATH_DEVICE Type name(Type __a, Type __b, Type __c) {                               \
    Bits __d;                                                                                   \
    asm(opcode " %0, %1, %2, %3;"                                                               \
        : "=" constraint(__d)                                                                   \
        : constraint(__builtin_bit_cast(Bits, __a)), constraint(__builtin_bit_cast(Bits, __b)), \
          constraint(__builtin_bit_cast(Bits, __c)));                                           \
    return __builtin_bit_cast(Type, __d);                                                       \
  }
SHAKEDOWN_FMA(SHAKEDOWN_ONE, unsigned short, __hfma, "fma.rn." SHAKEDOWN_PTX, "h")
SHAKEDOWN_FMA(SHAKEDOWN_ONE, unsigned short, __hfma_relu, "fma.rn.relu." SHAKEDOWN_PTX, "h")
SHAKEDOWN_FMA(SHAKEDOWN_TWO, unsigned, __hfma2, "fma.rn." SHAKEDOWN_PTX "x2", "r")
SHAKEDOWN_FMA(SHAKEDOWN_TWO, unsigned, __hfma2_relu, "fma.rn.relu." SHAKEDOWN_PTX "x2", "r")
SHAKEDOWN_MATH_DEVICE SHAKEDOWN_ONE __hfma_sat(SHAKEDOWN_ONE __a, SHAKEDOWN_ONE __b, SHAKEDOWN_ONE __c) {
  return __sim_saturate(__hfma(__a, __b, __c));
}
SHAKEDOWN_MATH_DEVICE SHAKEDOWN_TWO __hfma2_sat(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b, SHAKEDOWN_TWO __c) {
  return __sim_saturate(__hfma2(__a, __b, __c));
}

// a * b + c, for complex numbers.
SHAKEDOWN_MATH_DEVICE SHAKEDOWN_TWO __hcmadd(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b, SHAKEDOWN_TWO __c) {
  return SHAKEDOWN_TWO(__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
                       __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y)));
}

#define SHAKEDOWN_THROUGH_FLOAT(name, function)                                     \
  SHAKEDOWN_MATH_DEVICE SHAKEDOWN_ONE h##name(SHAKEDOWN_ONE __a) {                  \
    return SHAKEDOWN_NAMED(__float2, )(function(SHAKEDOWN_NAMED(__, 2float)(__a))); \
  }                                                                                 \
  SHAKEDOWN_MATH_DEVICE SHAKEDOWN_TWO h2##name(SHAKEDOWN_TWO __a) {                 \
    return SHAKEDOWN_TWO(h##name(__a.x), h##name(__a.y));                           \
  }
SHAKEDOWN_THROUGH_FLOAT(ceil, ceilf)
SHAKEDOWN_THROUGH_FLOAT(cos, cosf)
SHAKEDOWN_THROUGH_FLOAT(exp, expf)
SHAKEDOWN_THROUGH_FLOAT(exp10, exp10f)
SHAKEDOWN_THROUGH_FLOAT(exp2, exp2f)
SHAKEDOWN_THROUGH_FLOAT(floor, floorf)
SHAKEDOWN_THROUGH_FLOAT(log, logf)
SHAKEDOWN_THROUGH_FLOAT(log10, log10f)
SHAKEDOWN_THROUGH_FLOAT(log2, log2f)
SHAKEDOWN_THROUGH_FLOAT(rcp, __frcp_rn)
SHAKEDOWN_THROUGH_FLOAT(rint, rintf)
SHAKEDOWN_THROUGH_FLOAT(rsqrt, rsqrtf)
SHAKEDOWN_THROUGH_FLOAT(sin, sinf)
SHAKEDOWN_THROUGH_FLOAT(sqrt, sqrtf)
SHAKEDOWN_THROUGH_FLOAT(tanh, tanhf)
SHAKEDOWN_THROUGH_FLOAT(tanh_approx, __tanhf)
SHAKEDOWN_THROUGH_FLOAT(trunc, truncf)

#define SHAKEDOWN_SHUFFLE(name, Lane)                                                                           \
  SHAKEDOWN_MATH_DEVICE SHAKEDOWN_ONE name(unsigned __mask, SHAKEDOWN_ONE __a, Lane __lane, int __width = 32) { \
    return SHAKEDOWN_NAMED(__ushort_as_, )(name(__mask, (unsigned)__a.__x, __lane, __width));                   \
  }                                                                                                             \
  SHAKEDOWN_MATH_DEVICE SHAKEDOWN_TWO name(unsigned __mask, SHAKEDOWN_TWO __a, Lane __lane, int __width = 32) { \
    return __builtin_bit_cast(SHAKEDOWN_TWO, name(__mask, __builtin_bit_cast(unsigned, __a), __lane, __width)); \
  }
SHAKEDOWN_SHUFFLE(__shfl_sync, int)
SHAKEDOWN_SHUFFLE(__shfl_up_sync, unsigned)
SHAKEDOWN_SHUFFLE(__shfl_down_sync, unsigned)
SHAKEDOWN_SHUFFLE(__shfl_xor_sync, int)

#define SHAKEDOWN_ATOMIC_ADD(Type, Bits, type, constraint)                   \
  SHAKEDOWN_MATH_DEVICE Type atomicAdd(Type* __address, Type __a) {          \
    Bits __old;                                                              \
    asm volatile("atom.add.noftz." type " %0, [%1], %2;"                     \
                 : "=" constraint(__old)                                     \
                 : "l"(__address), constraint(__builtin_bit_cast(Bits, __a)) \
                 : "memory");                                                \
    return __builtin_bit_cast(Type, __old);                                  \
  }
SHAKEDOWN_ATOMIC_ADD(SHAKEDOWN_ONE, unsigned short, SHAKEDOWN_PTX, "h")
SHAKEDOWN_ATOMIC_ADD(SHAKEDOWN_TWO, unsigned, SHAKEDOWN_PTX "x2", "r")

#undef SHAKEDOWN_FMA
#undef SHAKEDOWN_THROUGH_FLOAT
#undef SHAKEDOWN_SHUFFLE
#undef SHAKEDOWN_ATOMIC_ADD
