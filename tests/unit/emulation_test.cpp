// The rules of emulation, of the audit and of faults, on calls that never reach a driver.
#include <sys/mman.h>
#include <sys/wait.h>

#include <fstream>

#include <cuda.h>

#include "board/catalog.hpp"
#include "board/kernel_images.hpp"
#include "board/limits.hpp"
#include "inject/emulator.hpp"
#include "inject/fault_injector.hpp"
#include "inject/rules.hpp"
#include "random_text.hpp"
#include "run/audit.hpp"
#include "sandbox.hpp"

namespace shakedown {
namespace {

using Kind = JournalEntry::Kind;

DeviceFacts board(const std::string& name) { return find_profile(BIN_DIR "/boards", name).gpu(); }

Call call_of(Action action, PoolKind pool_kind = PoolKind::device) {
  Call call;
  call.action = action;
  call.pool_kind = pool_kind;
  return call;
}

// "", or what is lacking and the error.
std::string refusal(const std::string& name, const Call& call, std::uint64_t held = 0) {
  const std::optional<Refusal> refused = refusal_of(call, board(name), held);
  return refused ? refused->lacking + " " + std::to_string(refused->error) : "";
}

TEST(Rules, HostPoolsFailInBothReportedForms) {
  EXPECT_EQ(refusal("jetson-agx-orin", call_of(Action::find_pool, PoolKind::host)), "host_memory_pools 801");
  EXPECT_EQ(refusal("jetson-agx-orin", call_of(Action::create_pool, PoolKind::host)), "host_memory_pools 0");
  EXPECT_EQ(refusal("jetson-agx-orin", call_of(Action::copy, PoolKind::host)), "host_memory_pools 1");
  EXPECT_EQ(refusal("jetson-agx-orin@jetpack-6.2", call_of(Action::create_pool, PoolKind::host)),
            "host_memory_pools 1");
  EXPECT_EQ(refusal("jetson-agx-orin", call_of(Action::create_pool)), "");
}

TEST(Rules, OnlyWhatABoardIsKnownToLackIsRefused) {
  EXPECT_EQ(refusal("jetson-thor", call_of(Action::find_pool, PoolKind::host)), "");
  EXPECT_EQ(refusal("jetson-thor", call_of(Action::prefetch)), "");
  EXPECT_EQ(refusal("jetson-thor", call_of(Action::enable_peer)), "peer_access 217");
  EXPECT_EQ(refusal("h100", call_of(Action::enable_peer)), "");
  EXPECT_EQ(refusal("wsl2", call_of(Action::prefetch)), "concurrent_managed_access 101");
  EXPECT_EQ(refusal("wsl2", call_of(Action::create_pool, PoolKind::managed)), "");
  EXPECT_EQ(refusal("wsl2", call_of(Action::find_pool, PoolKind::managed)), "concurrent_managed_access 801");
  EXPECT_EQ(refusal("jetson-orin-nx", call_of(Action::share_memory)), "memory_ipc 801");
}

TEST(Rules, PinnedMemoryCountsOnlyWhereThereIsOneMemory) {
  Call pinned = call_of(Action::allocate_pinned);
  pinned.bytes = 2;
  const std::uint64_t total = board("jetson-orin-nano").memory_bytes;
  EXPECT_EQ(refusal("jetson-orin-nano", pinned, total - 2), "");
  EXPECT_EQ(refusal("jetson-orin-nano", pinned, total - 1), "memory 2");
  pinned.bytes = UINT64_MAX;
  EXPECT_EQ(refusal("jetson-orin-nano", pinned, 1), "memory 2");
  EXPECT_EQ(refusal("h100", pinned), "");
}

TEST(Answers, OnlyTakeAwayAndKeepTheComputeCapability) {
  const DeviceFacts agx = board("jetson-agx-orin");
  EXPECT_EQ(answer_as(agx, Attribute::multiprocessors, 132), 16);
  EXPECT_EQ(answer_as(agx, Attribute::multiprocessors, 4), 4);
  EXPECT_EQ(answer_as(agx, Attribute::compute_major, 9), 9);
  EXPECT_EQ(answer_as(agx, Attribute::pool_handle_types, 9), 9);

  DeviceFacts small = board("jetson-orin-nano");
  EXPECT_THAT(emulation_notes(small, agx),
              ElementsAre(HasSubstr("real compute capability"),
                          HasSubstr("can't give: 61.4 GiB of memory, multiprocessors 16 (here 8)"),
                          HasSubstr("left alone: host_pointer_for_registered_memory")));
}

TEST(KernelImages, AreReadFromWhatNvccMakes) {
  std::ostringstream file;
  file << std::ifstream(FAT_BINARY, std::ios::binary).rdbuf();
  const std::vector<KernelImage> images = kernel_images(file.str().c_str());
  Words names;
  names.reserve(images.size());
  for (const KernelImage& image : images) names.push_back(image.name());
  EXPECT_THAT(names, testing::UnorderedElementsAre("sm_80", "sm_90a", "compute_90"));
  EXPECT_TRUE(kernel_images(".version 8.0").empty());

  EXPECT_FALSE(can_load_any(board("jetson-agx-orin"), images));
  EXPECT_TRUE(can_load_any(board("jetson-agx-orin"), {{/*ptx=*/true, 80}}));
  EXPECT_TRUE(can_load_any(board("jetson-thor"), images));
  EXPECT_TRUE(can_load_any(board("wsl2"), images));
}

class Journalled : public Sandbox {
 protected:
  std::string make_journal() const {
    create_journal(path("journal"));
    return path("journal");
  }
  JournalEntries entries(Kind kind) const { return entries_of(read_journal(path("journal")), kind); }

  Journal journal{make_journal()};
};

TEST_F(Journalled, ProcessesCountTogetherAndTextStaysInItsField) {
  const pid_t child = fork();
  std::mt19937 random(3);
  for (int i = 0; i < 2000; ++i) {
    journal.add({Kind::refused, std::to_string(i % 200), "call"});
    if (i % 10 == 0) journal.add({Kind::changed, random_text(random, false) + "\x1f", "c", std::string(i, 'x')});
  }
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
  EXPECT_THAT(entries(Kind::refused),
              AllOf(testing::SizeIs(200), testing::Each(testing::Field(&JournalEntry::count, 20))));
  for (const JournalEntry& entry : entries(Kind::changed)) EXPECT_EQ(entry.call, "c");

  EXPECT_TRUE(entries(Kind::overflow).empty());
  for (int i = 0; i < 2000; ++i) journal.add({Kind::called, "", std::to_string(i)});
  EXPECT_EQ(entries(Kind::overflow).size(), 1U);
}

struct LaunchArguments {
  std::uint64_t function = 0;
  std::array<unsigned, 7> shape{1, 1, 1, 1, 1, 1, 0};
  std::uint64_t stream = 0;
};

TEST_F(Journalled, AFaultStrikesTheChosenCallAloneAndADropLooksLikeSuccess) {
  const Signature launch = *Signature::of("cuLaunchKernel");
  for (const bool drop : {false, true}) {
    FaultInjector injector(InjectedError::of(drop, drop ? "cudaLaunchKernel:5" : "cudaLaunchKernel:2"), journal);
    for (int occurrence = 1; occurrence <= 3; ++occurrence) {
      LaunchArguments arguments;
      injector.enter("cudaLaunchKernel", nullptr, nullptr);
      injector.enter("cuLaunchKernel", &launch, &arguments);
      int status = arguments.shape[0] == 0 ? CUDA_ERROR_INVALID_VALUE : 0;
      injector.leave(&status);
      injector.leave(&status);
      EXPECT_EQ(arguments.shape[0], occurrence == 2 ? 0U : 1U);
      EXPECT_EQ(status, occurrence == 2 && !drop ? injected_status : 0);
    }
  }
  EXPECT_THROW(InjectedError::of(false, "cudaGetLastError"), UsageError);
  EXPECT_THROW(InjectedError::of(false, "cudaMalloc:0"), UsageError);
}

// One page plays managed memory, and each call's arguments are a row of 64-bit words.
class Guarded : public Journalled {
 protected:
  static constexpr std::uint64_t first = 0x100, second = 0x200, event = 0x300;

  void make(const char* name, void* arguments) {
    int status = 0;
    emulator.leave(emulator.enter(*Signature::of(name), arguments), status);
  }
  void make(const char* name, std::vector<std::uint64_t> words) { make(name, words.data()); }
  void launch(std::uint64_t stream) {
    LaunchArguments arguments;
    arguments.stream = stream;
    make("cuLaunchKernel", &arguments);
  }
  void SetUp() override {
    for (const std::uint64_t stream : {first, second})
      make("cuStreamCreate", {address_of(&stream), CU_STREAM_NON_BLOCKING});
    make("cuMemAllocManaged", {address_of(&page), 4096, CU_MEM_ATTACH_GLOBAL});
  }
  template <class T>
  static std::uint64_t address_of(T* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
  }
  // The kernel answers EFAULT where a touch would be a signal.
  bool is_open() const { return access(static_cast<const char*>(page), F_OK) == 0 || errno != EFAULT; }

  void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Emulator emulator{board("jetson-agx-orin"), journal, [] {}};
};

TEST_F(Guarded, MemoryIsClosedUntilEveryStreamIsKnownToBeIdle) {
  EXPECT_TRUE(is_open());
  launch(first);
  launch(second);
  make("cuStreamSynchronize", {first});
  EXPECT_FALSE(is_open());
  make("cuEventRecord", {event, second});
  make("cuStreamWaitEvent", {first, event});
  make("cuStreamSynchronize", {first});
  EXPECT_TRUE(is_open());
}

TEST_F(Guarded, AttachedMemoryFollowsItsOwnStream) {
  make("cuStreamAttachMemAsync", {first, address_of(page), 0, CU_MEM_ATTACH_SINGLE});
  make("cuStreamSynchronize", {first});
  launch(second);
  EXPECT_TRUE(is_open());
  launch(first);
  EXPECT_FALSE(is_open());
  make("cuMemFree_v2", {address_of(page)});
  EXPECT_TRUE(is_open());
}

TEST_F(Guarded, AManagedVariableIsGuardedThoughItsSizeWasNotAskedFor) {
  make("cuMemFree_v2", {address_of(page)});
  std::array<std::uint64_t, 3> arguments{address_of(&page), 0, 1};
  const Emulator::Pending pending = emulator.enter(*Signature::of("cuLibraryGetManaged"), arguments.data());
  ASSERT_NE(arguments[1], 0U);
  *reinterpret_cast<std::uint64_t*>(arguments[1]) = 4;
  int status = 0;
  emulator.leave(pending, status);
  launch(first);
  EXPECT_FALSE(is_open());
}

TEST_F(Guarded, ACapturedLaunchClosesNothing) {
  make("cuStreamBeginCapture_v2", {first});
  launch(first);
  EXPECT_TRUE(is_open());
  make("cuStreamEndCapture", {first});
  launch(first);
  EXPECT_FALSE(is_open());
}

TEST_F(Guarded, ATouchIsExplainedAndOtherFaultsAreNot) {
  launch(first);
  EXPECT_EXIT(static_cast<volatile char*>(page)[5] = 1, testing::KilledBySignal(SIGSEGV),
              "touched managed memory while the GPU may be using it: byte 5 of an allocation of 4096");
  EXPECT_EXIT(*static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1,
              testing::KilledBySignal(SIGSEGV), "^$");
  EXPECT_THAT(entries(Kind::refused), ElementsAre(testing::Field(&JournalEntry::count, 1)));
}

std::string audited(const Words& needs, const JournalEntries& journal) {
  Program program;
  program.needs = needs;
  program.uses_if_present = {"cluster_launch"};
  Result result;
  result.pass();
  audit_needs(program, journal, result);
  return verdict_line(result);
}

TEST(Audit, NamesWhatIsUsedUndeclaredAndWhatIsDeclaredUnused) {
  const JournalEntry managed{Kind::used, "managed_memory", "cuMemAllocManaged", "", 1};
  EXPECT_EQ(audited({"gpu", "managed_memory", "nvrtc", "toolkit_13_0"}, {managed}), "PASSED");
  EXPECT_EQ(audited({"gpu"}, {{Kind::used, "cluster_launch", "cuLaunchKernelEx", "", 1}}), "PASSED");
  EXPECT_EQ(audited({"peer_access"}, {managed}),
            "FAILED: it uses managed_memory (in cuMemAllocManaged) and doesn't declare it; "
            "it declares peer_access and never uses it");
  EXPECT_THAT(audited({}, {{Kind::context, "", "", "", 2}}), HasSubstr("it uses second_process"));
}

TEST(Audit, AFaultMustComeAboutAndEndInAFailureThatIsNoHang) {
  const auto noticed = [](Status status, std::optional<Cause> cause, const JournalEntries& journal) {
    Result result;
    result.status = status;
    result.cause = cause;
    audit_injected_error(journal, result);
    return result.status == Status::passed;
  };
  const JournalEntries injected{{Kind::injected, "", "", "", 1}};
  EXPECT_TRUE(noticed(Status::failed, Cause::cuda_error, injected));
  EXPECT_FALSE(noticed(Status::failed, Cause::cuda_error, {}));
  EXPECT_FALSE(noticed(Status::failed, Cause::timeout, injected));
  EXPECT_FALSE(noticed(Status::passed, std::nullopt, injected));
  EXPECT_FALSE(noticed(Status::waived, std::nullopt, injected));
}

}  // namespace
}  // namespace shakedown
