// --expect, --known-failures and soaks.
#include "runner_fixture.hpp"

namespace shakedown {
namespace {

class Expect : public RunnerFixture {
 protected:
  void SetUp() override { use_driver(full_gpu); }

  // `speed` is a shell word, and `more` holds more fields of the result.
  void add_timed_sample(const std::string& speed, const std::string& spread = "0", const std::string& more = "",
                        const std::string& name = "timed") {
    add_sample(name, "echo >>runs; echo PASSED; echo '{" + more + R"("status": "passed", "metrics": [
      {"name": "spread", "value": )" +
                         spread + R"(}, {"name": "throughput", "unit": "GB/s", "value": ')" + speed +
                         R"('}]}' >"$json")");
  }
  Completed bench_against_good_unit() {
    write("runs", "");
    return run_fakes({"--bench", "--expect", "good.json"});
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
  run_fakes({"c"});
  EXPECT_EQ(run({runner, "report", "report.json", "--expect", "good.json", "--json", "held.json"}).code, 0);
  EXPECT_EQ(read_json("held.json")["options"]["patterns"], Json::array({"c"}));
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
  use_driver(orin + "version=13020");
  EXPECT_EQ(run_fakes({"--expect", "jetson-orin-nano"}).code, 0);
  EXPECT_THAT(run_fakes({"--expect", "jetson-orin-nx"}).out, HasSubstr("it has 8192 MiB, and jetson-orin-nx@"));
}

TEST_F(Expect, AnotherKindOfGpuOrAnOlderDriverFails) {
  add_sample("a", "pass");
  const auto on = [&](const std::string& gpu, const char* build, const char* wanted) {
    use_driver(gpu);
    write("root/sys/module/nvidia/version", build);
    run_fakes({"--expect", wanted});
    Verdicts checks = verdicts();
    checks.erase("a");
    return checks;
  };
  const Verdicts none, kind{{"(expect GPU kind)", "missing"}}, driver{{"(expect driver)", "missing"}};
  const char* board = "jetson-orin-nano@jetpack-6.2";
  EXPECT_EQ(on(orin + "version=12060", "", board), none);
  EXPECT_EQ(on(orin + "version=13020", "", board), none);
  EXPECT_EQ(on(orin + "version=12020", "", board), driver);
  EXPECT_EQ(on(orin + "75=9 76=0", "", board), kind);
  EXPECT_EQ(on(orin + "18=0", "", board), kind);

  on(full_gpu, "580.95.05\n", "h100");
  save_good_unit();
  EXPECT_EQ(on(full_gpu, "580.105.08\n", "good.json"), none);
  EXPECT_EQ(on(full_gpu, "580.82.07\n", "good.json"), driver);
  EXPECT_EQ(on(full_gpu + "name=Another", "580.95.05\n", "good.json"), kind);
}

TEST_F(Expect, AUnitMustMeasureAllThatTheGoodOneDid) {
  add_timed_sample("100");
  save_good_unit({"--bench"});
  run_fakes();
  EXPECT_EQ(run({runner, "report", "report.json", "--expect", "good.json", "--json", "held.json"}).code, 1);
  const Json check = read_json("held.json")["results"][0];
  EXPECT_EQ(check["sample"], "(expect speeds)");
  EXPECT_EQ(check["reasons"][0]["state"], "not_checked");
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 0);
  EXPECT_EQ(report()["options"]["bench"], true);

  save_good_unit({"--duration", "1s"});
  EXPECT_EQ(run_fakes({"--expect", "good.json", "--duration", "1s"}).code, 0);
  run_fakes({"--expect", "good.json"});
  EXPECT_EQ(verdicts()["(expect duration)"], "missing");
}

TEST_F(Expect, ABoardExpectsWhatItsProfileSaysWouldRun) {
  use_driver(orin + "version=13020");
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
  EXPECT_EQ(run_fakes({"--expect", "good.json"}).code, 1);
  add_timed_sample("null");
  EXPECT_EQ(run_fakes({"--bench", "--expect", "good.json"}).code, 1);
}

TEST_F(Expect, ASlowReadingIsMeasuredAgainBeforeItFails) {
  add_timed_sample("100");
  save_good_unit({"--bench"});
  add_timed_sample("$([ $(wc -l <runs) -lt 3 ] && echo 46 || echo 99)");
  Completed completed = bench_against_good_unit();
  EXPECT_EQ(completed.code, 0);
  EXPECT_THAT(completed.out, AllOf(HasSubstr("1 passed, 0 waived, 0 failed"), HasSubstr("measurement 3")));

  add_timed_sample("46");
  completed = bench_against_good_unit();
  EXPECT_EQ(completed.code, 1);
  EXPECT_EQ(read("runs").size(), 3);
  EXPECT_EQ(report()["results"][0]["record"]["measurement"], 3);
}

TEST_F(Expect, TheSpreadOfBothRunsWidensTheToleranceUpToALimit) {
  add_timed_sample("100", "0.1");
  save_good_unit({"--bench"});
  add_timed_sample("76", "0.05");
  EXPECT_EQ(bench_against_good_unit().code, 0);
  add_timed_sample("74", "0.05");
  EXPECT_THAT(bench_against_good_unit().out, HasSubstr("the tolerance is 10%, plus 15.0% for the spread"));
  add_timed_sample("59", "5");
  EXPECT_EQ(bench_against_good_unit().code, 1);
}

TEST_F(Expect, ASpeedThatCannotBeComparedFails) {
  const auto expect_named = [&](const std::string& why) {
    const Completed completed = bench_against_good_unit();
    EXPECT_EQ(verdicts(), (Verdicts{{"reduction", "not_checked"}}));
    EXPECT_THAT(completed.out, HasSubstr(why));
  };
  add_timed_sample("100", "0", "", "reduction");  // as version 0.1 wrote it, with no workload
  save_good_unit({"--bench"});
  add_timed_sample("1", "0", R"("workload": 1, "sizes": {"elements": 268435456},)", "reduction");
  EXPECT_EQ(bench_against_good_unit().code, 1);
  add_timed_sample("1", "0", R"("workload": 1, "sizes": {"elements": 64},)", "reduction");
  expect_named("its --elements is 64 here, and was 268435456 in good.json");
  add_timed_sample("1", "0", R"("workload": 2, "sizes": {"elements": 268435456},)", "reduction");
  expect_named("its workload has revision 2 here, and had 1");

  add_sample("reduction", "pass");
  save_good_unit({"--bench"});
  add_timed_sample("1", "0", "", "reduction");
  EXPECT_EQ(bench_against_good_unit().code, 0) << "The good unit has no speed for it, and so demands none.";
}

TEST_F(Expect, SpeedsAreComparedOnlyByTheSameClock) {
  const std::string by_events = R"("gpu_clock": true,)";
  add_timed_sample("100");
  save_good_unit({"--bench"});
  add_timed_sample("100", "0", by_events);
  EXPECT_THAT(bench_against_good_unit().out,
              HasSubstr("by the GPU's clock here, and was by the wall clock in good.json"));
  EXPECT_EQ(verdicts(), (Verdicts{{"timed", "not_checked"}}));

  save_good_unit({"--bench"});
  EXPECT_EQ(bench_against_good_unit().code, 0);
  add_timed_sample("100");
  bench_against_good_unit();
  EXPECT_EQ(verdicts(), (Verdicts{{"timed", "not_checked"}}));
}

TEST_F(Expect, ARealSampleRecordsItsWorkloadAndSizes) {
  environment["CUDA_VISIBLE_DEVICES"] = "";
  run({sample_path("vectorAdd"), "--elements", "17", "--json", "result.json"});
  EXPECT_EQ(read_json("result.json")["workload"], 1);
  EXPECT_EQ(read_json("result.json")["sizes"], (Json{{"elements", 17}}));
}

TEST_F(Expect, AGoodUnitsOwnFailuresExcuseNothing) {
  add_sample("a", "pass");
  for (const char* name : {"b", "c"}) add_sample(name, "fail");
  save_good_unit();
  add_sample("b", "waive nvrtc");
  std::filesystem::remove(path("fakes/c"));
  EXPECT_THAT(run_fakes({"--expect", "good.json"}).out, HasSubstr("which excuse nothing here: b, c."));
  EXPECT_EQ(verdicts(), (Verdicts{{"a", "passed"}, {"b", "unexpected_waiver"}, {"c", "missing"}}));
}

TEST_F(Expect, EveryExpectationCounts) {
  add_sample("a", "pass");
  save_good_unit();
  write("eight.json", R"({"format": 1, "board": "eight", "facts": {"gpu_count": {"value": 8, "source": "s"}}})");
  for (const Words& both : {Words{"eight.json", "good.json"}, Words{"good.json", "eight.json"}}) {
    EXPECT_THAT(run_fakes({"--expect", both[0], "--expect", both[1]}).out, HasSubstr("CUDA sees 1 of the 8"));
    EXPECT_EQ(report()["options"]["expects"], both);
  }
}

TEST_F(Expect, ALowPowerModeAndAMisspeltKnownFailureGetAdvice) {
  add_sample("a", "pass");
  use_driver(orin + "16=8");
  EXPECT_THAT(run_fakes({"--expect", "jetson-agx-orin"}).out, HasSubstr("nvpmodel -m 0"));
  write("known.json", R"({"format": 1, "known_failures": [{"sample": "misspelt", "reason": "r"}]})");
  EXPECT_THAT(run_fakes({"--known-failures", "known.json"}).out, HasSubstr("'misspelt' matches no sample"));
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
