#include <gmock/gmock.h>

#include "../../common/sample/src/benchmark_summary.hpp"
#include "../../common/sample/src/stopwatch.hpp"

namespace shakedown {
namespace {

// A job of 2 GB. No entry has the same median, mean and best reading, so each test shows which of them counts.
class BenchmarkArithmetic : public testing::Test {
 protected:
  static auto is_metric(const std::string& name, double value, const std::string& unit) {
    return testing::FieldsAre(name, testing::DoubleEq(value), unit, "");
  }

  const JobSize size{2'000'000'000};
  // The fastest is not the last.
  const std::vector<TimedRuns> versions{{"plain", {9, 2, 1}}, {"fast", {0.5, 0.1, 3}}, {"clever", {1, 0.8, 7}}};
  // The second has the slower best reading, and the first has the slower median.
  const std::vector<TimedRuns> ceilings{{"up", {0.2, 0.9, 0.9}}, {"down", {0.41, 0.4, 5}}};
  const std::vector<TimedRuns> peers{{"CUB", {0.1, 1, 8}}, {"other", {4}}};
};

TEST_F(BenchmarkArithmetic, MeasuresTheFastestMedianAgainstTheBestReadingOfTheSlowestCeiling) {
  EXPECT_THAT(benchmark_metrics(summarize_benchmark(versions, ceilings, {}), size),
              testing::ElementsAre(is_metric("time: plain", 2000, "ms"), is_metric("time: fast", 500, "ms"),
                                   is_metric("time: clever", 1000, "ms"), is_metric("throughput", 4, "GB/s"),
                                   is_metric("ceiling", 5, "GB/s"), is_metric("of_limit", 0.8, "ratio"),
                                   is_metric("speedup", 4, "ratio"), testing::Field(&Metric::name, "spread")));
}

TEST_F(BenchmarkArithmetic, TheSpreadIsThatOfTheMiddleHalfOfTheFastestVersionsReadings) {
  const TimedRuns slow{"slow", {50, 100, 150}};
  const TimedRuns fast{"fast", {9, 1000, 10, 11, 1}};
  EXPECT_DOUBLE_EQ(summarize_benchmark({slow, fast}, {}, {}).spread, 0.2);
  EXPECT_EQ(spread_of({3}), 0);
}

TEST_F(BenchmarkArithmetic, TheTableGivesAShareOnlyToTheLimitingCeiling) {
  EXPECT_EQ(benchmark_table(summarize_benchmark(versions, ceilings, {}), size, true),
            "\n"
            "2000.0 MB                                   ms      GB/s  of limit\n"
            "plain                                 2000.000       1.0      0.20\n"
            "fast                                   500.000       4.0      0.80\n"
            "clever                                1000.000       2.0      0.40\n"
            "limit: up                              200.000      10.0         -\n"
            "limit: down                            400.000       5.0      1.00\n"
            "The fastest version is 4.0 times as fast as the first.\n"
            "\n");
}

TEST_F(BenchmarkArithmetic, TheOrderOfThePeersDoesNotMatter) {
  EXPECT_EQ(summarize_benchmark(versions, {}, {peers[0], peers[1]}).limit_seconds, 1);
  EXPECT_EQ(summarize_benchmark(versions, {}, {peers[1], peers[0]}).limit_seconds, 1);
}

TEST_F(BenchmarkArithmetic, TheFastestPeersMedianTakesTheCeilingsPlaceAndMayBeBeaten) {
  const BenchmarkSummary summary = summarize_benchmark({versions[1]}, {ceilings[0]}, peers);
  EXPECT_THAT(benchmark_metrics(summary, size),
              testing::ElementsAre(is_metric("time: fast", 500, "ms"), is_metric("throughput", 4, "GB/s"),
                                   is_metric("ceiling", 2, "GB/s"), is_metric("of_limit", 2, "ratio"),
                                   is_metric("peer: CUB", 1000, "ms"), is_metric("peer: other", 4000, "ms"),
                                   is_metric("speedup", 1, "ratio"), testing::Field(&Metric::name, "spread")));
  EXPECT_EQ(benchmark_table(summary, size, true),
            "\n"
            "2000.0 MB                                   ms      GB/s   of peer\n"
            "fast                                   500.000       4.0      2.00\n"
            "limit: up                              200.000      10.0         -\n"
            "peer: CUB                             1000.000       2.0      1.00\n"
            "peer: other                           4000.000       0.5      0.25\n"
            "The fastest version is 1.0 times as fast as the first.\n"
            "\n");
}

TEST_F(BenchmarkArithmetic, WithNoLimitThereIsNoShare) {
  const JobSize flops(Flops{3e12});
  const BenchmarkSummary summary = summarize_benchmark({versions[0]}, {}, {});
  EXPECT_THAT(benchmark_metrics(summary, flops),
              testing::ElementsAre(is_metric("time: plain", 2000, "ms"), is_metric("throughput", 1.5, "TFLOP/s"),
                                   is_metric("speedup", 1, "ratio"), testing::Field(&Metric::name, "spread")));
  EXPECT_THAT(benchmark_table(summary, flops, true),
              testing::StartsWith("\n"
                                  "3000.0 GFLOP                                ms   TFLOP/s\n"
                                  "plain                                 2000.000       1.5\n"));
}

TEST_F(BenchmarkArithmetic, ACeilingIsUnsteadyWhenItsMedianIsUnder95PercentOfItsBest) {
  EXPECT_THAT(summarize_benchmark({{"slow", {2}}}, {{"copy", {0.951, 1, 50}}}, {}).warnings, testing::IsEmpty());
  EXPECT_THAT(summarize_benchmark({{"slow", {2}}}, {{"copy", {0.944, 1, 1}}}, {}).warnings,
              testing::ElementsAre("The limit is unsteady: its own median is only 0.94 of its best reading."));
}

TEST_F(BenchmarkArithmetic, ACeilingIsBeatenByMoreThanTwoPercent) {
  EXPECT_THAT(summarize_benchmark({{"fast", {0.5, 1, 1}}}, {{"copy", {1.019}}}, {}).warnings, testing::IsEmpty());
  EXPECT_THAT(summarize_benchmark({{"fast", {0.5, 1, 1}}}, {{"copy", {1.021}}}, {}).warnings,
              testing::ElementsAre("A version beat the limit, so don't trust the limit."));
}

TEST_F(BenchmarkArithmetic, WarningsArePrintedOnlyUnderBench) {
  const BenchmarkSummary summary = summarize_benchmark({{"fast", {1}}}, {{"copy", {2, 4, 4}}}, {});
  EXPECT_THAT(benchmark_table(summary, size, true),
              testing::EndsWith("first.\nThe limit is unsteady: its own median is only 0.50 of its best reading.\n"
                                "A version beat the limit, so don't trust the limit.\n\n"));
  EXPECT_THAT(benchmark_table(summary, size, false),
              testing::EndsWith("first.\nThese are quick readings; --bench gives figures worth quoting.\n\n"));
}

TEST(GpuClock, IsTrustedOnlyIfItsEventsEnclosedTheWork) {
  const WallReading long_kernel{/*call*/ 5e-6, /*whole*/ 200e-6};
  EXPECT_FALSE(events_missed_work(185e-6, long_kernel));
  EXPECT_TRUE(events_missed_work(3e-6, long_kernel)) << "Only a memset was in the events' stream.";
  const WallReading short_kernel{13e-6, 22e-6};
  EXPECT_FALSE(events_missed_work(2e-6, short_kernel));
  EXPECT_TRUE(events_missed_work(0.5e-6, short_kernel)) << "Nothing was in the events' stream.";
  EXPECT_FALSE(events_missed_work(2e-6, {5000e-6, 5008e-6})) << "A slow call is not the GPU's time.";
}

}  // namespace
}  // namespace shakedown
