// Arithmetic and comparisons in one 16-bit format, for host and device. See format.h.
#pragma clang system_header

// One instruction on the device. The host computes `on_host` from the doubles __x and __y, and rounds it.
#define SHAKEDOWN_BINARY(name, pair_name, opcode, on_host)                                                      \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE name(SHAKEDOWN_ONE __a, SHAKEDOWN_ONE __b) {                                \
    SHAKEDOWN_ONE __d;                                                                                          \
    SHAKEDOWN_EITHER(asm(opcode "." SHAKEDOWN_PTX " %0, %1, %2;" : "=h"(__d.__x) : "h"(__a.__x), "h"(__b.__x)), \
                     const double __x = SHAKEDOWN_NAMED(__, 2float)(__a);                                       \
                     const double __y = SHAKEDOWN_NAMED(__, 2float)(__b);                                       \
                     __d = SHAKEDOWN_NAMED(__double2, )(on_host));                                              \
    return __d;                                                                                                 \
  }                                                                                                             \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO pair_name(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {                           \
    unsigned __d;                                                                                               \
    SHAKEDOWN_EITHER(                                                                                           \
        asm(opcode "." SHAKEDOWN_PTX "x2 %0, %1, %2;" : "=r"(__d) : "r"(__builtin_bit_cast(unsigned, __a)),     \
            "r"(__builtin_bit_cast(unsigned, __b))),                                                            \
        __d = name(__a.x, __b.x).__x | (unsigned)name(__a.y, __b.y).__x << 16);                                 \
    return __builtin_bit_cast(SHAKEDOWN_TWO, __d);                                                              \
  }

SHAKEDOWN_BINARY(__hadd, __hadd2, "add", __x + __y)
SHAKEDOWN_BINARY(__hsub, __hsub2, "sub", __x - __y)
SHAKEDOWN_BINARY(__hmul, __hmul2, "mul", __x* __y)
SHAKEDOWN_BINARY(__hadd_rn, __hadd2_rn, "add.rn", __x + __y)
SHAKEDOWN_BINARY(__hsub_rn, __hsub2_rn, "sub.rn", __x - __y)
SHAKEDOWN_BINARY(__hmul_rn, __hmul2_rn, "mul.rn", __x* __y)
SHAKEDOWN_BINARY(__hmin, __hmin2, "min", __shakedown::smaller(__x, __y))
SHAKEDOWN_BINARY(__hmax, __hmax2, "max", __shakedown::larger(__x, __y))
SHAKEDOWN_BINARY(__hmin_nan, __hmin2_nan, "min.NaN",
                 __builtin_isunordered(__x, __y) ? NAN : __shakedown::smaller(__x, __y))
SHAKEDOWN_BINARY(__hmax_nan, __hmax2_nan, "max.NaN",
                 __builtin_isunordered(__x, __y) ? NAN : __shakedown::larger(__x, __y))

// A double has so many more digits that rounding its quotient again gives the correctly rounded one.
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE __hdiv(SHAKEDOWN_ONE __a, SHAKEDOWN_ONE __b) {
  return SHAKEDOWN_NAMED(__double2, )((double)SHAKEDOWN_NAMED(__, 2float)(__a) / SHAKEDOWN_NAMED(__, 2float)(__b));
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __h2div(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {
  return SHAKEDOWN_TWO(__hdiv(__a.x, __b.x), __hdiv(__a.y, __b.y));
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE __hneg(SHAKEDOWN_ONE __a) {
  return SHAKEDOWN_NAMED(__float2, )(-SHAKEDOWN_NAMED(__, 2float)(__a));
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __hneg2(SHAKEDOWN_TWO __a) { return SHAKEDOWN_TWO(__hneg(__a.x), __hneg(__a.y)); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE __habs(SHAKEDOWN_ONE __a) {
  return SHAKEDOWN_NAMED(__float2, )(__builtin_fabsf(SHAKEDOWN_NAMED(__, 2float)(__a)));
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __habs2(SHAKEDOWN_TWO __a) { return SHAKEDOWN_TWO(__habs(__a.x), __habs(__a.y)); }

// Between 0 and 1, and 0 for NaN.
SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE __sim_saturate(SHAKEDOWN_ONE __a) {
  return __hmin(__hmax(__a, SHAKEDOWN_NAMED(__float2, )(0)), SHAKEDOWN_NAMED(__float2, )(1));
}
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __sim_saturate(SHAKEDOWN_TWO __a) {
  return SHAKEDOWN_TWO(__sim_saturate(__a.x), __sim_saturate(__a.y));
}

#define SHAKEDOWN_SATURATING(Type, name) \
  SHAKEDOWN_MATH_BOTH Type name##_sat(Type __a, Type __b) { return __sim_saturate(name(__a, __b)); }
SHAKEDOWN_SATURATING(SHAKEDOWN_ONE, __hadd)
SHAKEDOWN_SATURATING(SHAKEDOWN_ONE, __hsub)
SHAKEDOWN_SATURATING(SHAKEDOWN_ONE, __hmul)
SHAKEDOWN_SATURATING(SHAKEDOWN_TWO, __hadd2)
SHAKEDOWN_SATURATING(SHAKEDOWN_TWO, __hsub2)
SHAKEDOWN_SATURATING(SHAKEDOWN_TWO, __hmul2)

// Of pairs, __heq2 gives 1.0 or 0.0 in each half, __heq2_mask gives masks, and __hbeq2 says whether both halves hold.
#define SHAKEDOWN_COMPARISON(name, condition)                                                   \
  SHAKEDOWN_MATH_BOTH bool __h##name(SHAKEDOWN_ONE __a, SHAKEDOWN_ONE __b) {                    \
    const float __x = SHAKEDOWN_NAMED(__, 2float)(__a), __y = SHAKEDOWN_NAMED(__, 2float)(__b); \
    return condition;                                                                           \
  }                                                                                             \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __h##name##2(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {        \
    return SHAKEDOWN_NAMED(__floats2, 2_rn)(__h##name(__a.x, __b.x), __h##name(__a.y, __b.y));  \
  }                                                                                             \
  SHAKEDOWN_MATH_BOTH unsigned __h##name##2_mask(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {        \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;           \
  }                                                                                             \
  SHAKEDOWN_MATH_BOTH bool __hb##name##2(SHAKEDOWN_TWO __a, SHAKEDOWN_TWO __b) {                \
    return __h##name##2_mask(__a, __b) == ~0u;                                                  \
  }

SHAKEDOWN_COMPARISON(eq, __x == __y)
SHAKEDOWN_COMPARISON(ne, __builtin_islessgreater(__x, __y))
SHAKEDOWN_COMPARISON(lt, __x < __y)
SHAKEDOWN_COMPARISON(le, __x <= __y)
SHAKEDOWN_COMPARISON(gt, __x > __y)
SHAKEDOWN_COMPARISON(ge, __x >= __y)
SHAKEDOWN_COMPARISON(equ, !__builtin_islessgreater(__x, __y))
SHAKEDOWN_COMPARISON(neu, __x != __y)
SHAKEDOWN_COMPARISON(ltu, !(__x >= __y))
SHAKEDOWN_COMPARISON(leu, !(__x > __y))
SHAKEDOWN_COMPARISON(gtu, !(__x <= __y))
SHAKEDOWN_COMPARISON(geu, !(__x < __y))

SHAKEDOWN_MATH_BOTH bool __hisnan(SHAKEDOWN_ONE __a) { return __hneu(__a, __a); }
SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO __hisnan2(SHAKEDOWN_TWO __a) { return __hneu2(__a, __a); }
SHAKEDOWN_MATH_BOTH int __hisinf(SHAKEDOWN_ONE __a) {
  return __builtin_isinf(SHAKEDOWN_NAMED(__, 2float)(__a)) ? (__a.__x & 0x8000 ? -1 : 1) : 0;
}

#define SHAKEDOWN_OPERATOR(Type, symbol, function)                                                          \
  SHAKEDOWN_MATH_BOTH Type operator symbol(const Type& __a, const Type& __b) { return function(__a, __b); } \
  SHAKEDOWN_MATH_BOTH Type& operator symbol##=(Type & __a, const Type & __b) { return __a = function(__a, __b); }
#define SHAKEDOWN_STEP(Type, symbol, function, one)                                          \
  SHAKEDOWN_MATH_BOTH Type& operator symbol(Type & __a) { return __a = function(__a, one); } \
  SHAKEDOWN_MATH_BOTH Type operator symbol(Type& __a, int) {                                 \
    const Type __old = __a;                                                                  \
    symbol __a;                                                                              \
    return __old;                                                                            \
  }
#define SHAKEDOWN_RELATION(Type, symbol, function) \
  SHAKEDOWN_MATH_BOTH bool operator symbol(const Type& __a, const Type& __b) { return function(__a, __b); }

// For pairs, the functions' names have a 2 at the end, and those of the comparisons a b near the start.
#define SHAKEDOWN_OPERATORS(Type, b, two, divide, one)                \
  SHAKEDOWN_OPERATOR(Type, +, __hadd##two)                            \
  SHAKEDOWN_OPERATOR(Type, -, __hsub##two)                            \
  SHAKEDOWN_OPERATOR(Type, *, __hmul##two)                            \
  SHAKEDOWN_OPERATOR(Type, /, divide)                                 \
  SHAKEDOWN_STEP(Type, ++, __hadd##two, one)                          \
  SHAKEDOWN_STEP(Type, --, __hsub##two, one)                          \
  SHAKEDOWN_RELATION(Type, ==, __h##b##eq##two)                       \
  SHAKEDOWN_RELATION(Type, !=, __h##b##neu##two)                      \
  SHAKEDOWN_RELATION(Type, <, __h##b##lt##two)                        \
  SHAKEDOWN_RELATION(Type, <=, __h##b##le##two)                       \
  SHAKEDOWN_RELATION(Type, >, __h##b##gt##two)                        \
  SHAKEDOWN_RELATION(Type, >=, __h##b##ge##two)                       \
  SHAKEDOWN_MATH_BOTH Type operator+(const Type& __a) { return __a; } \
  SHAKEDOWN_MATH_BOTH Type operator-(const Type& __a) { return __hneg##two(__a); }

#ifndef SHAKEDOWN_NO_OPERATORS
SHAKEDOWN_OPERATORS(SHAKEDOWN_ONE, , , __hdiv, SHAKEDOWN_NAMED(__float2, )(1))
#endif
#ifndef SHAKEDOWN_NO_PAIR_OPERATORS
SHAKEDOWN_OPERATORS(SHAKEDOWN_TWO, b, 2, __h2div, SHAKEDOWN_NAMED(__float2, 2_rn)(1))
#endif

#undef SHAKEDOWN_BINARY
#undef SHAKEDOWN_SATURATING
#undef SHAKEDOWN_COMPARISON
#undef SHAKEDOWN_OPERATOR
#undef SHAKEDOWN_STEP
#undef SHAKEDOWN_RELATION
#undef SHAKEDOWN_OPERATORS
