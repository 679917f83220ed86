// Runs the statements of rows.def.
#include <cuComplex.h>

#include "row_macros.hpp"
#include "rows.hpp"

namespace {

constexpr int threads = 32;

#define READ(T, position) from_bits<operand::T::Register>(in[position])

#ifdef HAS_THE_INSTRUCTIONS
struct Cells {
  u64* global;
  u64* shared;
};

// Each row is a function of its own, since compilers are slow on one huge function.
template <int row>
__device__ u64 result_of_row(const u64* in, Cells cells);

constexpr int first_definition = __COUNTER__ + 1;
#define ALSO_ON_HOST(...)
#define ROW(name, R, A, B, C, D, statement, ...)                                          \
  template <>                                                                             \
  __device__ __attribute__((noinline)) u64 result_of_row<__COUNTER__ - first_definition>( \
      const u64* in, [[maybe_unused]] Cells cells) {                                      \
    [[maybe_unused]] const auto a = READ(A, 0);                                           \
    [[maybe_unused]] const auto b = READ(B, 1);                                           \
    [[maybe_unused]] const auto c = READ(C, 2);                                           \
    [[maybe_unused]] const auto d = READ(D, 3);                                           \
    operand::R::Register r;                                                               \
    statement;                                                                            \
    return to_bits(r);                                                                    \
  }
#include "rows.def"
#undef ROW

__device__ u64 result_of(int row, const u64* in, Cells cells) {
  constexpr int first_case = __COUNTER__ + 1;
#define CASE(index) \
  case index: return result_of_row<index>(in, cells);
#define ROW(...) CASE(__COUNTER__ - first_case)
  switch (row) {
#include "rows.def"
    default: return 0;
  }
}
#undef ROW
#undef ALSO_ON_HOST
#endif

__global__ void run_row([[maybe_unused]] int row, [[maybe_unused]] const u64* inputs, [[maybe_unused]] int count,
                        [[maybe_unused]] u64* results) {
#ifdef HAS_THE_INSTRUCTIONS
  __shared__ u64 shared_cells[threads];
#pragma unroll 1
  for (int i = threadIdx.x; i < count; i += threads) {
    results[i] = result_of(row, inputs + i * most_sources, {&results[i], &shared_cells[threadIdx.x]});
  }
#endif
}

}  // namespace

std::vector<u64> results_on_device(int row, const std::vector<Inputs>& cases) {
  const DeviceArray<Inputs> inputs(cases);
  const DeviceArray<u64> results(cases.size());
  run_row<<<1, threads>>>(row, reinterpret_cast<const u64*>(inputs.data()), cases.size(), results.data());
  return results.read();
}

std::vector<u64> results_on_host(int row, const std::vector<Inputs>& cases) {
  u64 (*function)(const Inputs&) = nullptr;
  int current = -1;
#define ROW(...) ++current;
#define ALSO_ON_HOST(call, R, A, B)               \
  if (current == row) {                           \
    function = [](const Inputs& in) {             \
      [[maybe_unused]] const auto a = READ(A, 0); \
      [[maybe_unused]] const auto b = READ(B, 1); \
      return to_bits<operand::R::Register>(call); \
    };                                            \
  }
#include "rows.def"
  std::vector<u64> results;
  if (function == nullptr) return results;
  results.reserve(cases.size());
  for (const Inputs& in : cases) results.push_back(function(in));
  return results;
}
