// ldmatrix and mma. The matrices hold small whole numbers, so that every sum is exact in whatever order it is added.
#include <algorithm>
#include <climits>

#include "formats.hpp"

namespace {

constexpr u32 lanes = 32;

// One lane's registers.
struct Fragments {
  u32 a[4], b[2], c[4];
};
struct Results {
  u32 d[4];
};

// Of the 32 rows of eight halves, lane i names this one.
__host__ __device__ u32 row_of(u32 lane) { return (lane * 5 + 3) % lanes; }

#define LOADS(ROW)                           \
  ROW(0, "x1", 1, false, "{%0}")             \
  ROW(1, "x2", 2, false, "{%0, %1}")         \
  ROW(2, "x4", 4, false, "{%0, %1, %2, %3}") \
  ROW(3, "x1.trans", 1, true, "{%0}")        \
  ROW(4, "x2.trans", 2, true, "{%0, %1}")    \
  ROW(5, "x4.trans", 4, true, "{%0, %1, %2, %3}")

__global__ void load_matrices([[maybe_unused]] int load, [[maybe_unused]] Results* results) {
#ifdef HAS_THE_INSTRUCTIONS
  __shared__ __align__(16) u16 rows[lanes][8];
  for (u32 column = 0; column < 8; ++column) rows[threadIdx.x][column] = 0x8000 + threadIdx.x * 8 + column;
  __syncwarp();
  const auto address = static_cast<u32>(__cvta_generic_to_shared(rows[row_of(threadIdx.x)]));
  u32* const d = results[threadIdx.x].d;
#define AS_LOAD_CASE(index, options, count, transposed, registers)                        \
  case index:                                                                             \
    asm volatile("ldmatrix.sync.aligned.m8n8." options ".shared.b16 " registers ", [%4];" \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                         \
                 : "r"(address)                                                           \
                 : "memory");                                                             \
    break;
  switch (load) { LOADS(AS_LOAD_CASE) }
#endif
}

void check_load(int load, const char* name, u32 count, bool transposed, Tally& tally) {
  const DeviceArray<Results> outputs(lanes);
  load_matrices<<<1, lanes>>>(load, outputs.data());
  const std::vector<Results> results = outputs.read();
  for (u32 lane = 0; lane < lanes; ++lane) {
    for (u32 half = 0; half < 2 * count; ++half) {
      u32 row = lane / 4;
      u32 column = lane % 4 * 2 + half % 2;
      if (transposed) std::swap(row, column);
      const u32 actual = results[lane].d[half / 2] >> (half % 2 * 16) & 0xffff;
      tally.expect(name, "8 * lane + half", 8 * lane + half, actual, 0x8000 + row_of(half / 2 * 8 + row) * 8 + column);
    }
  }
}

struct Element {
  u32 width;
  const Format* real;  // null for an integer
  int lowest, highest;
};
const Element f16_element{16, &formats::f16, -4, 4};
const Element bf16_element{16, &formats::bf16, -100, 100};
const Element f32_element{32, &formats::f32, -500, 500};
const Element f64_element{64, &formats::f64, -1000000, 1000000};
const Element s8_element{8, nullptr, -128, 127};
const Element u8_element{8, nullptr, 0, 255};
const Element s4_element{4, nullptr, -8, 7};
const Element u4_element{4, nullptr, 0, 15};
const Element s32_element{32, nullptr, INT_MAX - 100000, INT_MAX};  // so that sums overflow
const Element& tf32_element = f32_element;

// In the operands, D is %0 to %3, A is %4 to %7, B is %8 and %9, and C is %10 to %13.
#define WIDE_SUM(a, b) "{%0, %1, %2, %3}, " a ", " b ", {%10, %11, %12, %13};"
#define NARROW_SUM(a, b) "{%0, %1}, " a ", " b ", {%10, %11};"
#define LONG_SHAPE(SUM) SUM("{%4, %5, %6, %7}", "{%8, %9}")
#define SHORT_SHAPE(SUM) SUM("{%4, %5}", "{%8}")
#define DOUBLES \
  "{ .reg .f64 a, b, c, e; mov.b64 a, {%4, %5}; mov.b64 b, {%8, %9}; mov.b64 c, {%10, %11}; mov.b64 e, {%12, %13}; "
#define PRODUCTS(ROW)                                                       \
  ROW(0, 16, 16, "", f16, f16, f32, "", LONG_SHAPE(WIDE_SUM))               \
  ROW(1, 16, 16, "", f16, f16, f16, "", LONG_SHAPE(NARROW_SUM))             \
  ROW(2, 16, 8, "", f16, f16, f32, "", SHORT_SHAPE(WIDE_SUM))               \
  ROW(3, 16, 8, "", f16, f16, f16, "", SHORT_SHAPE(NARROW_SUM))             \
  ROW(4, 16, 16, "", bf16, bf16, f32, "", LONG_SHAPE(WIDE_SUM))             \
  ROW(5, 16, 8, "", bf16, bf16, f32, "", SHORT_SHAPE(WIDE_SUM))             \
  ROW(6, 16, 8, "", tf32, tf32, f32, "", LONG_SHAPE(WIDE_SUM))              \
  ROW(7, 16, 4, "", tf32, tf32, f32, "", SHORT_SHAPE(WIDE_SUM))             \
  ROW(8, 16, 32, "", s8, s8, s32, "", LONG_SHAPE(WIDE_SUM))                 \
  ROW(9, 16, 32, ".satfinite", u8, s8, s32, "", LONG_SHAPE(WIDE_SUM))       \
  ROW(10, 16, 16, "", s8, u8, s32, "", SHORT_SHAPE(WIDE_SUM))               \
  ROW(11, 8, 16, "", u8, u8, s32, "", NARROW_SUM("{%4}", "{%8}"))           \
  ROW(12, 8, 16, ".satfinite", s8, s8, s32, "", NARROW_SUM("{%4}", "{%8}")) \
  ROW(13, 16, 64, "", s4, u4, s32, "", LONG_SHAPE(WIDE_SUM))                \
  ROW(14, 16, 32, "", u4, s4, s32, "", SHORT_SHAPE(WIDE_SUM))               \
  ROW(15, 8, 32, "", s4, s4, s32, "", NARROW_SUM("{%4}", "{%8}"))           \
  ROW(16, 8, 4, "", f64, f64, f64, DOUBLES, "{c, e}, {a}, {b}, {c, e}; mov.b64 {%0, %1}, c; mov.b64 {%2, %3}, e; }")
#define MMA(m, k, options, A, B, C) "mma.sync.aligned.m" #m "n8k" #k ".row.col" options "." #C "." #A "." #B "." #C

__global__ void multiply_matrices([[maybe_unused]] int product, [[maybe_unused]] const Fragments* inputs,
                                  [[maybe_unused]] Results* results) {
#ifdef HAS_THE_INSTRUCTIONS
  const Fragments in = inputs[threadIdx.x];
  u32* const d = results[threadIdx.x].d;
#define AS_PRODUCT_CASE(index, m, k, options, A, B, C, before, operands)                                             \
  case index:                                                                                                        \
    asm volatile(before MMA(m, k, options, A, B, C) " " operands                                                     \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                                    \
                 : "r"(in.a[0]), "r"(in.a[1]), "r"(in.a[2]), "r"(in.a[3]), "r"(in.b[0]), "r"(in.b[1]), "r"(in.c[0]), \
                   "r"(in.c[1]), "r"(in.c[2]), "r"(in.c[3]));                                                        \
    break;
  switch (product) { PRODUCTS(AS_PRODUCT_CASE) }
#endif
}

struct Product {
  const char* name;
  u32 m, k;
  bool saturates;
  Element a, b, c;
};

struct Matrix {
  s64 at[64][64];

  Matrix(const Element& element, Random& random) {
    for (auto& row : at) {
      for (s64& value : row)
        value = element.lowest + static_cast<s64>(random.below(element.highest - element.lowest + 1));
    }
  }
};

void put(u32* registers, u32 index, const Element& element, s64 value) {
  const u64 bits = element.real != nullptr ? element.real->round(value, rn) : value;
  for (u32 bit = 0; bit < element.width; ++bit) {
    const u32 place = index * element.width + bit;
    registers[place / 32] |= (bits >> bit & 1) << place % 32;
  }
}

// A lane's group picks the row of A and C and the column of B. Its place in the group picks along the other axis.
void check_product(int index, const Product& product, Tally& tally) {
  Random random;
  const Matrix a(product.a, random);
  const Matrix b(product.b, random);
  const Matrix c(product.c, random);
  const u32 packed = std::max(32 / product.a.width, 1U);
  const u32 bands = product.m / 8;
  std::vector<Fragments> fragments(lanes);
  std::vector<Results> expected(lanes);
  for (u32 lane = 0; lane < lanes; ++lane) {
    const u32 group = lane / 4;
    const auto along_k = [&](u32 step, u32 i) { return (4 * step + lane % 4) * packed + i % packed; };
    for (u32 i = 0; i < product.m * product.k / lanes; ++i) {
      put(fragments[lane].a, i, product.a, a.at[group + i / packed % bands * 8][along_k(i / packed / bands, i)]);
    }
    for (u32 i = 0; i < 8 * product.k / lanes; ++i)
      put(fragments[lane].b, i, product.b, b.at[along_k(i / packed, i)][group]);
    for (u32 i = 0; i < 2 * bands; ++i) {
      const u32 row = group + i / 2 * 8;
      const u32 column = lane % 4 * 2 + i % 2;
      s64 sum = c.at[row][column];
      put(fragments[lane].c, i, product.c, sum);
      for (u32 k = 0; k < product.k; ++k) sum += a.at[row][k] * b.at[k][column];
      put(expected[lane].d, i, product.c, product.saturates ? std::min<s64>(sum, INT_MAX) : sum);
    }
  }

  const DeviceArray<Fragments> inputs(fragments);
  const DeviceArray<Results> outputs(lanes);
  multiply_matrices<<<1, lanes>>>(index, inputs.data(), outputs.data());
  const std::vector<Results> results = outputs.read();
  for (u32 i = 0; i < 4 * lanes; ++i) {
    tally.expect(product.name, "4 * lane + register", i, results[i / 4].d[i % 4], expected[i / 4].d[i % 4]);
  }
}

}  // namespace

void check_matrix_instructions(Tally& tally) {
#define AS_LOAD_CHECK(index, options, count, transposed, registers) \
  check_load(index, "ldmatrix." options, count, transposed, tally);
  LOADS(AS_LOAD_CHECK)
#define AS_PRODUCT_CHECK(index, m, k, options, A, B, C, before, operands) \
  check_product(                                                          \
      index, {MMA(m, k, options, A, B, C), m, k, sizeof(options) > 1, A##_element, B##_element, C##_element}, tally);
  PRODUCTS(AS_PRODUCT_CHECK)
}
