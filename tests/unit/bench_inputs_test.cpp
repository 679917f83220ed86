// The sizes and the real-valued inputs of benchmarks.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <shakedown/matrices.hpp>
#include <shakedown/sample.hpp>

#include "../../common/sample/src/arguments.hpp"
#include "../../common/sample/src/bench_size.hpp"
#include "../../common/sample/src/benchmark_summary.hpp"

namespace shakedown {
namespace {

std::size_t bench_size_on(std::uint64_t memory_mib, int sms, Scale scale, std::size_t quick = 100) {
  DeviceFacts gpu;
  gpu.memory_bytes = memory_mib << 20;
  gpu.attributes[Attribute::multiprocessors] = sms;
  return bench_size({"size", "", quick, 4096, 4096, scale}, gpu);
}

TEST(BenchSize, FollowsTotalMemory) {
  EXPECT_EQ(bench_size_on(81'000, 132, Scale::with_memory), 4096);
  EXPECT_EQ(bench_size_on(15'000, 4, Scale::with_memory), 4096);
  EXPECT_EQ(bench_size_on(7'600, 8, Scale::with_memory), 2048);
  EXPECT_EQ(bench_size_on(3'400, 4, Scale::with_memory), 1024);
  EXPECT_EQ(bench_size_on(4'096, 4, Scale::with_memory), 1024);
}

TEST(BenchSize, FollowsTheSmCount) {
  EXPECT_EQ(bench_size_on(81'000, 132, Scale::with_sms), 4096);
  EXPECT_EQ(bench_size_on(64'000, 16, Scale::with_sms), 2048);
  EXPECT_EQ(bench_size_on(3'400, 4, Scale::with_sms), 1024);
}

TEST(BenchSize, ShrinksOnlyIfAskedAndNeverBelowTheQuickSize) {
  EXPECT_EQ(bench_size_on(3'400, 4, Scale::fixed), 4096);
  EXPECT_EQ(bench_size_on(0, 0, Scale::with_memory), 4096);
  EXPECT_EQ(bench_size_on(3'400, 4, Scale::with_memory, 3000), 3000);
}

TEST(Options, BothKindsAreParsedWithTheirDefaultsAndLimits) {
  constexpr Option mistake{"mistake", "", /*quick*/ 2};
  constexpr Option percent{"percent", "", 0, 0, /*limit*/ 99};
  Description sample;
  sample.options = {SizeOption{"elements", "", 3, 4}, mistake, percent};
  const std::array words{"sample", "--bench", "--percent", "99", "--percent=100"};
  EXPECT_THROW(parse_arguments(sample, 2, std::array{words[0], words[4]}.data()), UsageError);
  const shakedown::Run run(sample, parse_arguments(sample, 4, words.data()).settings, {});
  EXPECT_EQ(run.value(sample.options[0]), 4);
  EXPECT_EQ(run.value(mistake), 2);
  EXPECT_EQ(run.value(percent), 99);
}

TEST(BenchSize, AJobInStepsShowsTheTimeOfOne) {
  const BenchmarkSummary summary = summarize_benchmark({{"launches", {0.005}}}, {}, {});
  const JobSize size(StepCount{2000});
  const std::string table = benchmark_table(summary, size, /*bench=*/true);
  EXPECT_NE(table.find("ms   us/step\n"), std::string::npos) << table;
  EXPECT_NE(table.find("5.000       2.5\n"), std::string::npos) << table;
  EXPECT_DOUBLE_EQ(benchmark_metrics(summary, size).at(1).value, 400);  // steps in a millisecond
}

TEST(NormalValues, HaveTheMomentsOfTheNormalDistribution) {
  seed_random(1);
  const std::vector<float> values = normal_values(200'001);
  const auto moment = [&](int power) {
    double sum = 0;
    for (const float value : values) sum += std::pow(value, power);
    return sum / static_cast<double>(values.size());
  };
  EXPECT_NEAR(moment(1), 0, 0.02);
  EXPECT_NEAR(moment(2), 1, 0.03);
  EXPECT_NEAR(moment(4), 3, 0.2);  // a uniform distribution has 1.8
}

float to_significant_bits(float value, int bits) {
  int exponent = 0;
  const float fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

// Multiplies as a kernel would that keeps so many bits of its inputs and of its sums.
bool real_product_passes(Shape shape, cudaDataType inputs, int input_bits, int sum_bits) {
  const RealProduct product(shape, inputs);
  const std::size_t pitch = shape.columns + 1;
  std::vector<float> c(shape.rows * pitch);
  for (std::size_t i = 0; i < shape.rows * shape.columns; ++i) {
    const std::size_t row = i / shape.columns;
    const std::size_t column = i % shape.columns;
    float& sum = c[row * pitch + column];
    for (std::size_t k = 0; k < shape.depth; ++k) {
      const float term = to_significant_bits(product.a()[row * shape.depth + k], input_bits) *
                         to_significant_bits(product.b()[k * shape.columns + column], input_bits);
      sum = to_significant_bits(sum + term, sum_bits);
    }
  }
  shakedown::Run run({}, {}, {});
  try {
    product.check(run, "the product", c, pitch);
  } catch (const Failure&) {
    return false;
  }
  return true;
}

TEST(RealProduct, AcceptsFloatSumsAndNoticesLostPrecisionAtAnyDepth) {
  for (const Shape shape : {Shape{300, 301, 1}, Shape{5, 7, 101}, Shape{5, 7, 4096}}) {
    EXPECT_TRUE(real_product_passes(shape, CUDA_R_32F, 24, 24)) << shape.depth;
    EXPECT_TRUE(real_product_passes(shape, CUDA_R_16F, 11, 24)) << shape.depth;
    EXPECT_TRUE(real_product_passes(shape, CUDA_R_16BF, 8, 24)) << shape.depth;
    EXPECT_FALSE(real_product_passes(shape, CUDA_R_32F, 11, 24)) << "TF32 inputs, at depth " << shape.depth;
    EXPECT_FALSE(real_product_passes(shape, CUDA_R_16F, 11, 11)) << "fp16 sums, at depth " << shape.depth;
  }
}

}  // namespace
}  // namespace shakedown
