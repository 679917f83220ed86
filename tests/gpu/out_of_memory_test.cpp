// Real shortages on a real GPU. These hold nearly all of its memory, so nothing else runs beside them.
#include <cuda_runtime.h>

#include <shakedown/text.hpp>

#include "real_gpu.hpp"

namespace shakedown {
namespace {

class RealShortage : public RealGpu {
 protected:
  void SetUp() override {
    RealGpu::SetUp();
    if (gpu.flag(Attribute::integrated) || gpu.wsl) GTEST_SKIP() << "here, filling the GPU would starve the host";
  }

  Completed run_under_limit(std::uint64_t gibibytes, const std::string& arguments) {
    return run(
        {"sh", "-c",
         "ulimit -v " + std::to_string(gibibytes << 20) + R"(; exec "$0" --device 0 --json report.json )" + arguments,
         runner});
  }

  // Leaves `spare` bytes. This process's exit gives the rest back.
  static void hold_all_but(std::size_t spare) {
    std::size_t free = 0;
    std::size_t total = 0;
    void* held = nullptr;
    ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    ASSERT_EQ(cudaMalloc(&held, free - spare), cudaSuccess);
  }

  void expect_one_explanation(const Completed& completed, const std::string& words) const {
    std::cout << completed.out;
    EXPECT_EQ(completed.code, 1);
    EXPECT_EQ(occurrences(completed.out, " ran out"), 1U);
    EXPECT_THAT(completed.out, HasSubstr(words));
  }
};

TEST_F(RealShortage, AnAddressLimitFailsOnlyTheUncappedPoolsAndIsExplainedOnce) {
  if (gpu.memory_bytes < (std::uint64_t{32} << 30)) GTEST_SKIP() << "this GPU's pools would fit under the limit";
  expect_one_explanation(run_under_limit(64, "--jobs 4"), "'ulimit -v' limits each process to 64.0 GiB");
  const Words uncapped = split(UNCAPPED_POOL_SAMPLES, ',');  // each says so in its tests.cmake
  for (const Result& result : results()) {
    if (result.status == Status::waived) {
      EXPECT_EQ(run({sample_path(result.sample)}).code, exit_waived) << result.sample << " was waived for the limit";
    } else if (std::count(uncapped.begin(), uncapped.end(), result.sample) > 0) {
      EXPECT_EQ(result.cause, Cause::address_space) << result.sample;
    } else {
      EXPECT_EQ(result.status, Status::passed) << result.sample;
    }
  }

  expect_one_explanation(run_under_limit(64, "--preflight"), "64.0 GiB");
  EXPECT_THAT(results(), ElementsAre(testing::Field(&Result::sample, "(preflight)")));
}

TEST_F(RealShortage, ALimitTooLowToStartCudaIsAddressSpaceToo) {
  expect_one_explanation(run_under_limit(2, "vectorAdd pinnedCopyOverlap"), "2 FAILED: address_space");
}

TEST_F(RealShortage, AGpuTooFullForAContextIsOutOfMemory) {
  if (gpu.takes_one_process()) GTEST_SKIP() << "the GPU takes one process";
  hold_all_but(32 << 20);
  for (const char* queues : {"8", "1"}) {  // with one, the error may be "busy or unavailable"
    environment["CUDA_DEVICE_MAX_CONNECTIONS"] = queues;
    const Completed completed = run({runner, "--device", "0", "vectorAdd", "cappedMemoryPool"});
    expect_one_explanation(
        completed, "2 FAILED: out_of_memory\n  Device memory ran out: nearly all of it is held, by other processes");
  }
}

TEST_F(RealShortage, AGpuTooFullForTheDataIsOutOfMemory) {
  if (gpu.takes_one_process()) GTEST_SKIP() << "the GPU takes one process";
  hold_all_but(std::size_t{1} << 30);
  const Completed completed = run({sample_path("vectorAdd"), "--elements", "100000000", "--json", "result.json"});
  expect_one_explanation(completed, "Device memory ran out");
  EXPECT_THAT(completed.last_line(), StartsWith("FAILED: cudaMalloc("));
  EXPECT_EQ(read_json("result.json")["cause"], "out_of_memory");
}

}  // namespace
}  // namespace shakedown
