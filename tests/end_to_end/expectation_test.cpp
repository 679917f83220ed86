// --expect, --known-failures and soaks.
#include "runner_fixture.hpp"

namespace shakedown {
namespace {

class Expect : public RunnerFixture {
 protected:
  void SetUp() override { use_driver(full_gpu); }

  void add_timed_sample(const std::string& speed) {
    add_sample("timed", R"(echo '{"status": "passed", "metrics": [{"name": "of_limit", "value": 0.9, "unit": "ratio"},
      {"name": "throughput", "unit": "GB/s", "value": )" +
                            speed + R"(}]}' >"$json")");
  }
  void save_good_unit(const Words& arguments = {}) {
    run_fakes(arguments);
    write("good.json", read("report.json"));
  }
  std::string refusal(const Words& arguments) const {
    const Completed completed = run_fakes(arguments);
    EXPECT_EQ(completed.code, exit_usage);
    return completed.err;
  }
};

TEST_F(Expect, AGoodUnitsPassesMustAllPassAgain) {
  for (const char* name : {"a", "b", "c"}) add_sample(name, "pass");
  add_sample("d", "waive nvrtc");
  save_good_unit();
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 0);
  add_sample("a", "waive managed_memory");
  std::filesystem::remove(path("fakes/b"));
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 1);
  EXPECT_EQ(verdicts(), (Verdicts{{"a", "unexpected_waiver"}, {"b", "missing"}, {"c", "passed"}, {"d", "waived"}}));
  EXPECT_EQ(run_fakes({"--expect", "good.json", "c"}).code, 0);
}

TEST_F(Expect, FewerGpusSmsOrMemoryFail) {
  add_sample("a", "pass");
  use_driver(full_gpu + "count=2");
  save_good_unit();
  use_driver(full_gpu + "count=3 16=140");
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 0);
  use_driver(full_gpu + "16=131");
  run_fakes({"--expect", "good.json"});
  EXPECT_EQ(verdicts(), (Verdicts{{"(expect GPUs)", "missing"}, {"(expect SMs)", "missing"}, {"a", "passed"}}));
  EXPECT_EQ(run_fakes({"--expect", "jetson-orin-nano"}).code, 0);
  EXPECT_THAT(run_fakes({"--expect", "jetson-orin-nx"}).out, HasSubstr("it has 8192 MiB, and jetson-orin-nx@"));
}

TEST_F(Expect, ABoardExpectsWhatItsProfileSaysWouldRun) {
  add_sample("managed", "waive managed_memory", R"("managed_memory")");
  add_sample("pools", "waive host_memory_pools", R"("host_memory_pools")");
  add_sample("unknown", "waive nvrtc", R"("nvrtc")");
  run_fakes({"--expect", "jetson-orin-nano"});
  EXPECT_EQ(verdicts(), (Verdicts{{"managed", "unexpected_waiver"}, {"pools", "waived"}, {"unknown", "waived"}}));

  std::filesystem::copy(runner, path("shakedown"));
  std::filesystem::rename(path("fakes"), path("samples"));
  run({runner, "boards", "--capture", "mine.json"});
  run({"./shakedown", "--expect", "mine.json", "--json", "report.json"});
  EXPECT_EQ(verdicts().at("vectorAdd"), "missing");
}

TEST_F(Expect, SpeedIsComparedInAbsoluteTermsAndPowerModesAreNamed) {
  add_timed_sample("100");
  write("root/var/lib/nvpmodel/status", "pmode:0000");
  save_good_unit({"--bench"});
  add_timed_sample("91");
  EXPECT_EQ(run_fakes({"--bench", "--expect", "good.json"}).code, 0);
  add_timed_sample("89");
  write("root/var/lib/nvpmodel/status", "pmode:0001");
  EXPECT_THAT(run_fakes({"--bench", "--expect", "good.json"}).out,
              AllOf(HasSubstr("11.0% below"), HasSubstr("power modes differ: mode 1 here, and mode 0")));
  EXPECT_EQ(verdicts(), (Verdicts{{"timed", "too_slow"}}));
  EXPECT_EQ(run_fakes({"--bench", "--expect", "good.json", "--speed-tolerance", "15%"}).code, 0);
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 0);
  add_timed_sample("null");
  EXPECT_EQ(run_fakes({"--bench", "--expect", "good.json"}).code, 1);
}

TEST_F(Expect, AnUnfitBaselineIsRefused) {
  add_sample("a", "pass");
  save_good_unit();
  EXPECT_THAT(refusal({"--expect", "good.json", "--bench"}), HasSubstr("without --bench"));
  EXPECT_THAT(refusal({"--expect", "report.json"}), HasSubstr("would be overwritten"));
  EXPECT_THAT(refusal({"--expect", ""}), HasSubstr("empty"));
  const Json good = read_json("good.json");
  const auto with = [&](const char* patch) {
    Json changed = good;
    changed.merge_patch(Json::parse(patch));
    write("good.json", changed.dump());
    return refusal({"--expect", "good.json"});
  };
  EXPECT_THAT(with(R"({"complete": false})"), HasSubstr("incomplete"));
  EXPECT_THAT(with(R"({"machine": {"emulating": "wsl2"}})"), HasSubstr("emulated"));
  EXPECT_THAT(with(R"({"tallies": [], "results": [{"sample": "a", "status": "waived"}]})"),
              HasSubstr("every sample in it was waived"));
  EXPECT_THAT(with(R"({"format": 2})"), HasSubstr("has format 2"));
}

TEST_F(Expect, AKnownFailureStaysVisibleAndIsFlaggedOnceItPasses) {
  add_sample("a", "fail");
  write("known.json", R"({"format": 1, // ours
    "known_failures": [{"sample": "a*", "cause": "wrong_result", "reason": "waits for new firmware"}]})");
  const Words arguments{"--known-failures", "known.json", "--tap", "run.tap", "--junit", "junit.xml"};
  Completed completed = run_fakes(arguments);
  EXPECT_EQ(completed.code, 0);
  EXPECT_THAT(completed.out,
              AllOf(HasSubstr("2 is not 3"), HasSubstr("new firmware"), HasSubstr("0 failed, 1 known failure")));
  EXPECT_THAT(read("run.tap"), HasSubstr("not ok 1 - a # TODO waits"));
  EXPECT_THAT(read("junit.xml"), AllOf(HasSubstr("failures=\"0\""), HasSubstr("known failure (waits")));

  add_sample("a", "kill -SEGV $$");
  EXPECT_EQ(run_fakes(arguments).code, 1);
  add_sample("a", "pass");
  completed = run_fakes(arguments);
  EXPECT_EQ(completed.code, 0);
  EXPECT_THAT(completed.out, HasSubstr("NOW PASSES: a."));

  write("known.json", "{\"format\": 1, \"known_failures\": [\n{\"sample\": \"a\"}]}");
  EXPECT_THAT(refusal(arguments), HasSubstr("known.json:2: 'reason' is missing"));
}

TEST_F(Expect, ASampleCannotExcuseItself) {
  add_sample("a", R"(echo '{"status": "failed", "cause": "crash", "known_failure": "trust me"}' >"$json"; exit 1)");
  EXPECT_EQ(run_fakes().code, 1);
}

TEST_F(Expect, ASoakLastsItsTimeAndCountsIntermittentFailures) {
  add_sample("flaky", "echo >>runs; [ $(wc -l <runs) = 2 ] && fail; pass");
  add_sample("waived", "waive nvrtc");
  const Completed completed = run_fakes({"--duration", "2s"});
  EXPECT_EQ(completed.code, 1);
  EXPECT_GE(report()["seconds"], 2);
  EXPECT_EQ(report()["planned"], read("runs").size() + 1);
  EXPECT_THAT(completed.out, HasSubstr("INTERMITTENT: flaky failed 1 of " + std::to_string(read("runs").size())));
  EXPECT_THAT(run_fakes({"--duration", "2d", "waived"}).out, HasSubstr("Nothing ran"));
  for (const char* bad : {"0", "5x", "m", "-1h", "nan", "400d"})
    EXPECT_THAT(refusal({"--duration", bad}), HasSubstr("--duration takes"));
}

}  // namespace
}  // namespace shakedown
