// The real injected library, inside a program that makes life hard for it.
#include "scripted_cupti_fixture.hpp"

namespace shakedown {
namespace {

using InjectionSafety = ScriptedCupti;

TEST_F(InjectionSafety, TheSignalHandlerNeedsNoHeapNoLoaderLockAndLittleStack) {
  const Completed completed = exec({AWKWARD_PROGRAM, "worst-place"});
  EXPECT_EQ(completed.code, 42) << "99 is an allocation, and 142 a deadlock";
  EXPECT_EQ(completed.out, "the host function ran\n");
  EXPECT_THAT(completed.err,
              AllOf(HasSubstr("the host touched managed memory"), HasSubstr("-Cfie " AWKWARD_PROGRAM " 0x"),
                    HasSubstr("Refused a host access to managed memory, 1 time")));
}

TEST_F(InjectionSafety, ASegfaultUnderTheLibrarysOwnLockIsNoDeadlock) {
  EXPECT_EQ(exec({AWKWARD_PROGRAM, "managed-results"}).code, 0);
}

TEST_F(InjectionSafety, AForkedChildIsStillEmulated) { EXPECT_EQ(exec({AWKWARD_PROGRAM, "fork"}).code, 0); }

TEST_F(InjectionSafety, NoExceptionGetsOutAndTheRunDoesNotCountAsEmulated) {
  const Completed completed = exec({AWKWARD_PROGRAM, "full-heap"});
  EXPECT_EQ(completed.out, "status 0, errno kept\n");
  EXPECT_EQ(completed.code, 125);
  EXPECT_THAT(completed.err, HasSubstr("NOT emulated: Shakedown's library failed during a CUDA call"));
}

TEST_F(InjectionSafety, AHandlerThatPassesSignalsOnGetsEachOnce) {
  const Completed completed = exec({AWKWARD_PROGRAM, "chain"});
  EXPECT_EQ(completed.code, 128 + SIGSEGV);
  EXPECT_EQ(completed.out, "reported\n");
  EXPECT_EQ(occurrences(completed.err, "the host touched managed memory"), 1U);
}

TEST_F(InjectionSafety, TheLibraryBringsItsOwnCppRuntime) {
  if (STATIC_LIBSTDCXX == 0) GTEST_SKIP() << "this compiler has no static libstdc++";
  EXPECT_THAT(run({"ldd", BIN_DIR "/helpers/libshakedown_inject.so"}).out,
              AllOf(HasSubstr("libc.so"), Not(testing::ContainsRegex("libstdc|libgcc"))));
}

}  // namespace
}  // namespace shakedown
