// Conversions to and from one 16-bit format, and the functions that pack and unpack pairs. See format.h.
#pragma clang system_header

SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE SHAKEDOWN_NAMED(__ushort_as_, )(unsigned short __a) { return SHAKEDOWN_ONE_RAW{__a}; }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE SHAKEDOWN_NAMED(__short_as_, )(short __a) {
  return SHAKEDOWN_ONE_RAW{(unsigned short)__a};
}
SHAKEDOWN_MATH_BOTH unsigned short SHAKEDOWN_NAMED(__, _as_ushort)(SHAKEDOWN_ONE __a) { return __a.__x; }
SHAKEDOWN_MATH_BOTH short SHAKEDOWN_NAMED(__, _as_short)(SHAKEDOWN_ONE __a) { return (short)__a.__x; }

SHAKEDOWN_MATH_BOTH float SHAKEDOWN_NAMED(__, 2float)(SHAKEDOWN_ONE __a) {
  float __d;
  SHAKEDOWN_EITHER(asm("cvt.f32." SHAKEDOWN_PTX " %0, %1;" : "=f"(__d) : "h"(__a.__x)),
                   __d = __shakedown::widen(__a.__x, SHAKEDOWN_FRACTION_BITS));
  return __d;
}

#define SHAKEDOWN_FROM(name, Number, type, constraint, mode, ptx)                                             \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE name(Number __a) {                                                        \
    SHAKEDOWN_ONE __d;                                                                                        \
    SHAKEDOWN_EITHER(asm("cvt." ptx "." SHAKEDOWN_PTX "." type " %0, %1;" : "=h"(__d.__x) : constraint(__a)), \
                     __d.__x = __shakedown::narrow(__shakedown::as_double(__a), SHAKEDOWN_FRACTION_BITS,      \
                                                   __shakedown::round_##mode));                               \
    return __d;                                                                                               \
  }

#define SHAKEDOWN_TO(name, Integer, Register, type, constraint, mode, ptx)                                    \
  SHAKEDOWN_MATH_BOTH Integer name(SHAKEDOWN_ONE __a) {                                                       \
    Register __d;                                                                                             \
    SHAKEDOWN_EITHER(                                                                                         \
        asm("cvt." ptx "i." type "." SHAKEDOWN_PTX " %0, %1;" : "=" constraint(__d) : "h"(__a.__x)),          \
        __d = __shakedown::to_integer<Integer>(SHAKEDOWN_NAMED(__, 2float)(__a), __shakedown::round_##mode)); \
    return (Integer)__d;                                                                                      \
  }

#define SHAKEDOWN_INTEGER(name, Integer, type, constraint, mode, ptx)                         \
  SHAKEDOWN_FROM(SHAKEDOWN_NAMED(__##name##2, _##mode), Integer, type, constraint, mode, ptx) \
  SHAKEDOWN_TO(SHAKEDOWN_NAMED(__, 2##name##_##mode), Integer, Integer, type, constraint, mode, ptx)

#define SHAKEDOWN_ROUNDED(mode, ptx)                                               \
  SHAKEDOWN_FROM(SHAKEDOWN_NAMED(__float2, _##mode), float, "f32", "f", mode, ptx) \
  SHAKEDOWN_INTEGER(short, short, "s16", "h", mode, ptx)                           \
  SHAKEDOWN_INTEGER(ushort, unsigned short, "u16", "h", mode, ptx)                 \
  SHAKEDOWN_INTEGER(int, int, "s32", "r", mode, ptx)                               \
  SHAKEDOWN_INTEGER(uint, unsigned, "u32", "r", mode, ptx)                         \
  SHAKEDOWN_INTEGER(ll, long long, "s64", "l", mode, ptx)                          \
  SHAKEDOWN_INTEGER(ull, unsigned long long, "u64", "l", mode, ptx)

SHAKEDOWN_ROUNDED(rn, "rn")
SHAKEDOWN_ROUNDED(rz, "rz")
SHAKEDOWN_ROUNDED(rd, "rm")
SHAKEDOWN_ROUNDED(ru, "rp")
SHAKEDOWN_FROM(SHAKEDOWN_NAMED(__float2, ), float, "f32", "f", rn, "rn")
SHAKEDOWN_FROM(SHAKEDOWN_NAMED(__double2, ), double, "f64", "d", rn, "rn")
SHAKEDOWN_TO(SHAKEDOWN_NAMED(__, 2char_rz), signed char, short, "s8", "h", rz, "rz")
SHAKEDOWN_TO(SHAKEDOWN_NAMED(__, 2uchar_rz), unsigned char, short, "u8", "h", rz, "rz")

#ifndef SHAKEDOWN_NO_CONVERSIONS
#define SHAKEDOWN_DEFINE(Integer, name)                                                                              \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::SHAKEDOWN_ONE(Integer __a) : __x(SHAKEDOWN_NAMED(__##name##2, _rn)(__a).__x) {} \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::operator Integer() const { return SHAKEDOWN_NAMED(__, 2##name##_rz)(*this); }
SHAKEDOWN_EACH_INTEGER(SHAKEDOWN_DEFINE)
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::SHAKEDOWN_ONE(float __a) : __x(SHAKEDOWN_NAMED(__float2, )(__a).__x) {}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::SHAKEDOWN_ONE(double __a) : __x(SHAKEDOWN_NAMED(__double2, )(__a).__x) {}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::operator float() const { return SHAKEDOWN_NAMED(__, 2float)(*this); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::operator signed char() const { return SHAKEDOWN_NAMED(__, 2char_rz)(*this); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE::operator unsigned char() const { return SHAKEDOWN_NAMED(__, 2uchar_rz)(*this); }
#endif

SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(make_, 2)(SHAKEDOWN_ONE __low, SHAKEDOWN_ONE __high) {
  return SHAKEDOWN_TWO(__low, __high);
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__halves2, 2)(SHAKEDOWN_ONE __low, SHAKEDOWN_ONE __high) {
  return SHAKEDOWN_TWO(__low, __high);
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE SHAKEDOWN_NAMED(__low2, )(SHAKEDOWN_TWO __a) { return __a.x; }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE SHAKEDOWN_NAMED(__high2, )(SHAKEDOWN_TWO __a) { return __a.y; }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__low2, 2)(SHAKEDOWN_TWO __a) { return SHAKEDOWN_TWO(__a.x, __a.x); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__high2, 2)(SHAKEDOWN_TWO __a) { return SHAKEDOWN_TWO(__a.y, __a.y); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__lows2, 2)(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {
  return SHAKEDOWN_TWO(__a.x, __b.x);
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__highs2, 2)(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {
  return SHAKEDOWN_TWO(__a.y, __b.y);
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __lowhigh2highlow(SHAKEDOWN_TWO __a) { return SHAKEDOWN_TWO(__a.y, __a.x); }

SHAKEDOWN_MATH_BOTH float __low2float(SHAKEDOWN_TWO __a) { return SHAKEDOWN_NAMED(__, 2float)(__a.x); }
SHAKEDOWN_MATH_BOTH float __high2float(SHAKEDOWN_TWO __a) { return SHAKEDOWN_NAMED(__, 2float)(__a.y); }
SHAKEDOWN_MATH_BOTH float2 SHAKEDOWN_NAMED(__, 22float2)(SHAKEDOWN_TWO __a) {
  return make_float2(__low2float(__a), __high2float(__a));
}

SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__floats2, 2_rn)(float __low, float __high) {
#ifdef __CUDA_ARCH__
  unsigned __d;
  asm("cvt.rn." SHAKEDOWN_PTX "x2.f32 %0, %1, %2;" : "=r"(__d) : "f"(__high), "f"(__low));
  return __builtin_bit_cast(SHAKEDOWN_TWO, __d);
#else
  return SHAKEDOWN_TWO(SHAKEDOWN_NAMED(__float2, )(__low), SHAKEDOWN_NAMED(__float2, )(__high));
#endif
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__float2, 2_rn)(float __a) {
  return SHAKEDOWN_NAMED(__floats2, 2_rn)(__a, __a);
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO SHAKEDOWN_NAMED(__float22, 2_rn)(float2 __a) {
  return SHAKEDOWN_NAMED(__floats2, 2_rn)(__a.x, __a.y);
}

#undef SHAKEDOWN_FROM
#undef SHAKEDOWN_TO
#undef SHAKEDOWN_INTEGER
#undef SHAKEDOWN_ROUNDED
#undef SHAKEDOWN_DEFINE
