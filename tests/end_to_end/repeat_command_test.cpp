// The command that a summary gives for repeating a failure.
#include "runner_fixture.hpp"

namespace shakedown {
namespace {

using RepeatCommand = RunnerFixture;

TEST_F(RepeatCommand, OfASavedReportHasTheTimeoutUnlessItWasTheDefault) {
  add_sample("a", "fail");
  run_fakes({"--timeout", "7"});
  EXPECT_THAT(run({runner, "report", "report.json"}).out, testing::ContainsRegex("To repeat: .* --timeout 7 a\n"));
  for (const Words& arguments : {Words{}, Words{"--bench"}}) {
    run_fakes(arguments);
    EXPECT_THAT(run({runner, "report", "report.json"}).out, AllOf(HasSubstr("To repeat"), Not(HasSubstr("--timeout"))));
  }
}

}  // namespace
}  // namespace shakedown
