// Answers, refusals, the memory ledger and injected errors. The sequences of driver calls are those that CUDA 13.0's
// runtime was seen to make on an H100, for the functions of tests/gpu/plain_program.cu that the comments name.
#include <atomic>
#include <thread>

#include "emulated_driver.hpp"

namespace shakedown::inject {
namespace {

using Kind = JournalEntry::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::uint64_t gib = std::uint64_t{1} << 30;
constexpr std::uint64_t real_memory = 80 * gib;

int fails() { return CUDA_ERROR_INVALID_VALUE; }

// The first runtime call that needs a context makes these.
void start_context(EmulatedDriver& driver) {
  std::uint64_t context = 0;
  driver.call("cuCtxGetCurrent", {&context});
  driver.call("cuCtxSetCurrent", {0x50});
  driver.call("cuDevicePrimaryCtxRetain", {&context, 0});
}

int allocate(EmulatedDriver& driver, std::uint64_t address, std::uint64_t bytes,
             const EmulatedDriver::Work& work = {}) {
  return driver.call("cuMemAlloc_v2", {&address, bytes}, work);
}

std::uint64_t free_mib(EmulatedDriver& driver) {
  std::uint64_t free = real_memory;
  std::uint64_t total = real_memory;
  driver.call("cuMemGetInfo_v2", {&free, &total});
  return free >> 20;
}

int attribute(EmulatedDriver& driver, Attribute which, int real) {
  driver.call("cuDeviceGetAttribute", {&real, which, 0});
  return real;
}

// properties()
TEST(Answers, AreTheBoardsAndFreeMemoryFollowsAllocations) {
  EmulatedDriver driver("jetson-orin-nano");
  std::uint64_t total = real_memory;
  driver.call("cuDeviceTotalMem_v2", {&total, 0});
  EXPECT_EQ(total >> 20, 7607U);
  EXPECT_EQ(attribute(driver, Attribute::multiprocessors, 132), 8);
  EXPECT_EQ(attribute(driver, Attribute::integrated, 0), 1);
  EXPECT_EQ(attribute(driver, Attribute::compute_major, 9), 9);
  EXPECT_EQ(attribute(driver, static_cast<Attribute>(CU_DEVICE_ATTRIBUTE_WARP_SIZE), 32), 32);
  int can_reach_peer = 1;
  driver.call("cuDeviceCanAccessPeer", {&can_reach_peer, 0, 1});
  EXPECT_EQ(can_reach_peer, 0);

  start_context(driver);
  EXPECT_EQ(allocate(driver, 0x1000, gib), 0);
  EXPECT_EQ(free_mib(driver), 6583U);
  EXPECT_THAT(driver.journal(Kind::changed), ElementsAre("memory", "multiprocessors", "integrated", "peer_access"));
}

// pools(): a managed, a shareable and a host pool, an allocation from the last, and its first copy.
std::vector<int> use_pools(const std::string& board_name) {
  EmulatedDriver driver(board_name);
  std::uint64_t pool = 0x100;
  const auto create = [&](int type, CUmemLocationType place, CUmemAllocationHandleType sharing) {
    CUmemPoolProps properties{};
    properties.allocType = static_cast<CUmemAllocationType>(type);
    properties.location.type = place;
    properties.handleTypes = sharing;
    ++pool;
    return driver.call("cuMemPoolCreate", {&pool, &properties});
  };
  std::vector<int> statuses{create(2, CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_HANDLE_TYPE_NONE),
                            create(1, CU_MEM_LOCATION_TYPE_DEVICE, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
                            create(1, CU_MEM_LOCATION_TYPE_HOST, CU_MEM_HANDLE_TYPE_NONE)};
  if (statuses.back() != 0) return statuses;
  const std::uint64_t to = 0x1000;
  const std::uint64_t from = 0x2000;
  start_context(driver);
  allocate(driver, to, 4);
  driver.call("cuMemsetD8_v2", {to, 0, 4});
  statuses.push_back(driver.call("cuMemAllocFromPoolAsync", {&from, 4, pool, 0}));
  driver.call("cuCtxSynchronize_v2");
  statuses.push_back(driver.call("cuMemcpyHtoDAsync_v2", {to, from + 3, 1, 0}));
  statuses.push_back(driver.call("cuMemcpyDtoH_v2", {from + 4, to, 4}));
  return statuses;
}

TEST(Refusals, PoolsFailWhereAndAsTheyDoOnEachRelease) {
  EXPECT_THAT(use_pools("jetson-orin-nano"), ElementsAre(801, 0, 0, 0, 1, 0));
  EXPECT_THAT(use_pools("jetson-orin-nano@jetpack-6.2"), ElementsAre(1, 0, 1));
  EXPECT_THAT(use_pools("wsl2"), ElementsAre(0, 1, 0, 0, 0, 0));
  EXPECT_THAT(use_pools("jetson-thor"), ElementsAre(0, 0, 0, 0, 0, 0));
}

// other_calls()
std::vector<int> make_other_calls(const std::string& board_name) {
  EmulatedDriver driver(board_name);
  CUlaunchAttribute cluster{};
  cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  cluster.value.clusterDim = {2, 1, 1};
  const CUlaunchConfig config{2, 1, 1, 1, 1, 1, 0, nullptr, &cluster, 1};
  CUipcMemHandle handle{};
  start_context(driver);
  return {driver.call("cuMemPrefetchAsync_v2", {0x1000, 4, CU_MEM_LOCATION_TYPE_DEVICE}),
          driver.call("cuMemAdvise_v2", {0x1000, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_MEM_LOCATION_TYPE_DEVICE}),
          driver.call("cuMemAdvise_v2", {0x1000, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, CU_MEM_LOCATION_TYPE_DEVICE}),
          driver.call("cuIpcGetMemHandle", {&handle, 0x2000}),
          driver.call("cuKernelSetAttribute", {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 166'912, 0x70, 0}),
          driver.call("cuKernelSetAttribute", {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 166'913, 0x70, 0}),
          driver.call("cuLaunchKernelEx", {&config, 0x70}),
          driver.call("cuCtxEnablePeerAccess", {0x50, 0})};
}

TEST(Refusals, AreOnlyForWhatABoardIsKnownToLack) {
  EXPECT_THAT(make_other_calls("jetson-orin-nano"), ElementsAre(101, 101, 0, 801, 0, 1, 912, 217));
  EXPECT_THAT(make_other_calls("jetson-thor"), ElementsAre(0, 0, 0, 0, 0, 0, 0, 217));
  EXPECT_THAT(make_other_calls("wsl2"), ElementsAre(101, 101, 0, 0, 0, 0, 0, 0));
  EXPECT_THAT(make_other_calls("h100"), testing::Each(0));
}

TEST(Refusals, DefaultPoolsAreRefusedAtOnce) {
  const std::uint64_t pool = 0x100;
  const CUmemLocation host{CU_MEM_LOCATION_TYPE_HOST, 0};
  EXPECT_EQ(EmulatedDriver("jetson-agx-orin").call("cuMemGetMemPool", {&pool, &host, 1}), 801);
  EmulatedDriver wsl("wsl2");
  EXPECT_EQ(wsl.call("cuMemGetMemPool", {&pool, &host, 2}), 801);
  EXPECT_THAT(wsl.journal(Kind::refused), ElementsAre("concurrent_managed_access cuMemGetMemPool"));
}

TEST(Callbacks, ForLaunchesStayOffUntilAHandlerNeedsThem) {
  EmulatedDriver orin("jetson-agx-orin");
  EXPECT_FALSE(orin.sees("cuLaunchKernel") || orin.sees("cuStreamSynchronize") || orin.sees("cuGetErrorName"));
  EXPECT_TRUE(orin.sees("cuLaunchKernelEx_ptsz") && orin.sees("cuMemcpyAsync"));
  EmulatedDriver h100("h100");
  EXPECT_FALSE(h100.sees("cuLaunchKernelEx") || h100.sees("cuMemcpyAsync"));
}

// too_much_memory()
TEST(Ledger, RefusesWhatDoesNotFitUntilSomethingIsFreed) {
  EmulatedDriver driver("jetson-orin-nano");
  const std::uint64_t pinned = 0x3000;
  EXPECT_EQ(allocate(driver, 0, 8 * gib), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(allocate(driver, 0, UINT64_MAX), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(allocate(driver, 0x1000, 4 * gib), 0);
  EXPECT_EQ(allocate(driver, 0x2000, 4 * gib), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(driver.call("cuMemHostAlloc", {&pinned, 4 * gib}), CUDA_ERROR_OUT_OF_MEMORY);
  driver.call("cuMemFree_v2", {0x1000});
  EXPECT_EQ(allocate(driver, 0x2000, board("jetson-orin-nano").memory_bytes), 0);
  EXPECT_EQ(allocate(driver, 0x4000, 1), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST(Ledger, PinnedAndManagedMemoryCountOnlyWhereTheyTakeTheBoardsOwn) {
  EmulatedDriver driver("h100");
  const std::uint64_t address = 0x1000;
  EXPECT_EQ(driver.call("cuMemHostAlloc", {&address, 100 * gib}), 0);
  EXPECT_EQ(driver.call("cuMemAllocManaged", {&address, 100 * gib, CU_MEM_ATTACH_GLOBAL}), 0);
  EXPECT_EQ(allocate(driver, address, 100 * gib), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST(Ledger, ACallThatFailsChangesNothing) {
  EmulatedDriver driver("jetson-orin-nano");
  start_context(driver);
  allocate(driver, 0x1000, gib);
  allocate(driver, 0x2000, gib, fails);
  driver.call("cuMemFree_v2", {0x1000}, fails);
  driver.call("cuDevicePrimaryCtxReset_v2", {7}, fails);
  driver.call("cuDevicePrimaryCtxRelease_v2", {7}, fails);
  EXPECT_EQ(free_mib(driver), 6583U);
}

TEST(Ledger, TheLastReleaseOfTheContextFreesEverything) {
  EmulatedDriver driver("jetson-orin-nano");
  start_context(driver);
  start_context(driver);
  allocate(driver, 0x1000, gib);
  driver.call("cuDevicePrimaryCtxRelease_v2", {0});
  EXPECT_EQ(free_mib(driver), 6583U);
  driver.call("cuDevicePrimaryCtxRelease_v2", {0});
  EXPECT_EQ(free_mib(driver), 7607U);
}

TEST(Ledger, TwoThreadsCannotBothTakeTheLastMemory) {
  EmulatedDriver driver("jetson-orin-nano");
  const auto while_the_driver_works = [&] {
    std::thread([&] { EXPECT_EQ(allocate(driver, 0x2000, 6 * gib), CUDA_ERROR_OUT_OF_MEMORY); }).join();
    return 0;
  };
  EXPECT_EQ(allocate(driver, 0x1000, 6 * gib, while_the_driver_works), 0);
}

TEST(Ledger, BalancesAfterManyThreads) {
  EmulatedDriver driver("jetson-orin-nano");
  std::atomic<int> holders = 0;
  std::vector<std::thread> threads;
  for (std::uint64_t address = 1; address <= 4; ++address) {
    threads.emplace_back([&, address] {
      for (int round = 0; round < 200; ++round) {
        if (allocate(driver, address, 3 * gib) != 0) continue;
        EXPECT_LE(++holders, 2);
        --holders;
        driver.call("cuMemFree_v2", {address});
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(free_mib(driver), 7607U);
}

// Returns the status of a launch through the runtime, and whether the driver was left a kernel to launch.
std::pair<int, bool> launch_through_runtime(EmulatedDriver& driver) {
  PackedCall launch("cuLaunchKernel", {0x70, 1, 1, 1, 1, 1, 1});
  const auto has_kernel = [&] { return launch.arguments().get("f") != 0; };
  const int status = driver.call_runtime("cudaLaunchKernel_v7000", [&] {
    driver.call("cuCtxGetCurrent");
    return driver.call(launch, [&] { return has_kernel() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE; });
  });
  return {status, has_kernel()};
}

TEST(InjectedErrors, StrikeTheChosenCallAloneAndADropLooksLikeSuccess) {
  for (const bool drop : {false, true}) {
    for (const char* target : {"cudaLaunchKernel:2", "cuLaunchKernel:2"}) {
      EmulatedDriver driver({{}, InjectedError::of(drop, target)});
      EXPECT_EQ(launch_through_runtime(driver), std::pair(0, true));
      EXPECT_THAT(driver.journal(Kind::injected), IsEmpty());
      EXPECT_EQ(launch_through_runtime(driver), std::pair(drop ? 0 : injected_status, false));
      EXPECT_EQ(launch_through_runtime(driver), std::pair(0, true));
      EXPECT_EQ(driver.journal(Kind::injected).size(), 1U);
    }
  }
}

TEST(InjectedErrors, AFreeThatIsMadeToFailStillFrees) {
  EmulatedDriver driver({board("jetson-orin-nano"), InjectedError::of(/*drop=*/false, "cuMemFree")});
  allocate(driver, 0x1000, gib);
  EXPECT_EQ(driver.call("cuMemFree_v2", {0x1000}), injected_status);
  EXPECT_EQ(free_mib(driver), 7607U);
}

TEST(InjectedErrors, TheAuditListsTheProgramsOwnCallsAndItsLaunches) {
  EmulatedDriver driver(auditing);
  start_context(driver);
  start_context(driver);
  launch_through_runtime(driver);
  driver.call_runtime("cudaGetLastError_v3020", {});
  driver.call("cuMemsetD8_v2", {0x1000, 0, 4});
  EXPECT_THAT(driver.journal(Kind::called), ElementsAre("cudaLaunchKernel", "cuMemsetD8"));
  EXPECT_THAT(driver.journal(Kind::queued), ElementsAre("cuLaunchKernel"));
  EXPECT_EQ(entries_of(driver.entries(), Kind::context).at(0).count, 1U);
}

}  // namespace
}  // namespace shakedown::inject
