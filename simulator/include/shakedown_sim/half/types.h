// The types of one 16-bit format. See format.h.
#pragma clang system_header

struct __attribute__((aligned(2))) SHAKEDOWN_ONE_RAW {
  unsigned short x;
};

struct __attribute__((aligned(4))) SHAKEDOWN_TWO_RAW {
  unsigned short x, y;
};

#ifndef SHAKEDOWN_EACH_INTEGER
#define SHAKEDOWN_EACH_INTEGER(DEFINE) \
  DEFINE(short, short)                 \
  DEFINE(unsigned short, ushort)       \
  DEFINE(int, int)                     \
  DEFINE(unsigned, uint)               \
  DEFINE(long, ll)                     \
  DEFINE(unsigned long, ull)           \
  DEFINE(long long, ll)                \
  DEFINE(unsigned long long, ull)
#endif

struct __attribute__((aligned(2))) SHAKEDOWN_ONE {
  SHAKEDOWN_ONE() = default;
  SHAKEDOWN_MATH_BOTH constexpr SHAKEDOWN_ONE(const SHAKEDOWN_ONE_RAW& __raw) : __x(__raw.x) {}
  SHAKEDOWN_MATH_BOTH operator SHAKEDOWN_ONE_RAW() const { return {__x}; }
  SHAKEDOWN_MATH_BOTH operator SHAKEDOWN_ONE_RAW() const volatile { return {__x}; }
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE& operator=(const SHAKEDOWN_ONE_RAW& __raw) {
    __x = __raw.x;
    return *this;
  }
  SHAKEDOWN_MATH_BOTH volatile SHAKEDOWN_ONE& operator=(const SHAKEDOWN_ONE_RAW& __raw) volatile {
    __x = __raw.x;
    return *this;
  }

#ifndef SHAKEDOWN_NO_CONVERSIONS
#define SHAKEDOWN_DECLARE(Number, name)      \
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE(Number); \
  SHAKEDOWN_MATH_BOTH operator Number() const;
  SHAKEDOWN_EACH_INTEGER(SHAKEDOWN_DECLARE)
  SHAKEDOWN_DECLARE(float, float)
#undef SHAKEDOWN_DECLARE
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_ONE(double);
  SHAKEDOWN_MATH_BOTH operator signed char() const;
  SHAKEDOWN_MATH_BOTH operator unsigned char() const;
  SHAKEDOWN_MATH_BOTH operator char() const { return (char)-1 < 0 ? operator signed char() : operator unsigned char(); }
  SHAKEDOWN_MATH_BOTH constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif

  unsigned short __x;
};

struct __attribute__((aligned(4))) SHAKEDOWN_TWO {
  SHAKEDOWN_ONE x, y;

  SHAKEDOWN_TWO() = default;
  SHAKEDOWN_MATH_BOTH constexpr SHAKEDOWN_TWO(const SHAKEDOWN_ONE& __low, const SHAKEDOWN_ONE& __high)
      : x(__low), y(__high) {}
  SHAKEDOWN_MATH_BOTH SHAKEDOWN_TWO(const SHAKEDOWN_TWO_RAW& __raw)
      : x(SHAKEDOWN_ONE_RAW{__raw.x}), y(SHAKEDOWN_ONE_RAW{__raw.y}) {}
  SHAKEDOWN_MATH_BOTH operator SHAKEDOWN_TWO_RAW() const { return {x.__x, y.__x}; }
};
