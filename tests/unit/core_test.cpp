#include <shakedown/needs_check.hpp>
#include <shakedown/number.hpp>

#include "random_text.hpp"
#include "sandbox.hpp"

namespace shakedown {
namespace {

using A = Attribute;

DeviceFacts gpu_with(int driver, std::map<Attribute, std::optional<int>> attributes) {
  DeviceFacts gpu;
  gpu.driver = driver;
  gpu.attributes = std::move(attributes);
  return gpu;
}

// Its driver knows neither host-pool attribute.
DeviceFacts old_discrete_gpu(int driver) {
  return gpu_with(driver, {{A::memory_pools, 1},
                           {A::integrated, 0},
                           {A::compute_major, 8},
                           {A::compute_minor, 7},
                           {A::host_numa_memory_pools, std::nullopt},
                           {A::host_memory_pools, std::nullopt}});
}

Answer host_pools(const DeviceFacts& gpu) { return Need(Capability::host_memory_pools).answer(gpu, 13000); }

TEST(HostPools, EitherAttributeIsEnough) {
  EXPECT_TRUE(host_pools(gpu_with(13000, {{A::host_numa_memory_pools, 0}, {A::host_memory_pools, 1}})).is_yes());
  EXPECT_TRUE(
      host_pools(gpu_with(12090, {{A::host_numa_memory_pools, 1}, {A::host_memory_pools, std::nullopt}})).is_yes());
}

TEST(HostPools, AnAnswerFromTheDriverBeatsTheInference) {
  DeviceFacts gpu = old_discrete_gpu(12090);
  gpu.attributes[A::host_numa_memory_pools] = 0;
  EXPECT_TRUE(host_pools(gpu).is_no());
}

TEST(HostPools, AreInferredOnlyForADiscreteGpuWithDevicePoolsFromDriver126) {
  EXPECT_TRUE(host_pools(old_discrete_gpu(12060)).is_yes());
  EXPECT_TRUE(host_pools(old_discrete_gpu(12050)).is_no());
  DeviceFacts integrated = old_discrete_gpu(12060);
  integrated.attributes[A::integrated] = 1;
  EXPECT_TRUE(host_pools(integrated).is_no());
  DeviceFacts wsl = old_discrete_gpu(12060);
  wsl.wsl = true;
  EXPECT_TRUE(host_pools(wsl).is_no());
  DeviceFacts no_pools = old_discrete_gpu(12060);
  no_pools.attributes[A::memory_pools] = 0;
  EXPECT_TRUE(host_pools(no_pools).is_no());
}

TEST(Capabilities, WhatNobodyAskedIsUnknown) { EXPECT_EQ(host_pools({}).value, Answer::Value::unknown); }

TEST(Needs, RoundTripThroughTheirNames) {
  std::vector<Need> needs{compute_capability(9, 0),       toolkit(13, 0), driver(12, 6),
                          exact_compute_capability(9, 0), memory_gib(8),  memory_mib(1536)};
  for (const CapabilityRow& row : capability_table()) needs.emplace_back(row.capability);
  for (const Need& need : needs) EXPECT_EQ(Need::named(need.name()).value().sentence(), need.sentence());
  EXPECT_EQ(needs[0].name(), "compute_capability_9_0");
  for (const char* name : {"", "toolkit_13", "toolkit_13_", "driver_-1_0", "driver_99999999999_0", "gpus",
                           "memory_0_gib", "memory_8", "memory_8_gb", "memory__gib", "memory_99999999_gib"}) {
    EXPECT_FALSE(Need::named(name)) << name;
  }
}

TEST(Needs, AnExactComputeCapabilityLeavesOutLaterGpusToo) {
  const auto answer = [](int major_version, int minor_version) {
    const DeviceFacts gpu = gpu_with(13000, {{A::compute_major, major_version}, {A::compute_minor, minor_version}});
    return exact_compute_capability(9, 0).answer(gpu, 13000);
  };
  EXPECT_TRUE(answer(8, 9).is_no());
  EXPECT_TRUE(answer(9, 0).is_yes());
  EXPECT_TRUE(answer(10, 0).is_no());
}

TEST(Needs, MemoryIsMetToTheByte) {
  DeviceFacts gpu;
  gpu.memory_bytes = std::uint64_t{8} << 30;
  EXPECT_TRUE(memory_gib(8).answer(gpu, 13000).is_yes());
  --gpu.memory_bytes;
  EXPECT_TRUE(memory_gib(8).answer(gpu, 13000).is_no());
}

TEST(Needs, AFeatureOfTheDriverIsUnknownWhereNoSourceSays) {
  const Need green = Capability::green_contexts;
  EXPECT_TRUE(green.answer(gpu_with(12030, {}), 13000).is_no());
  DeviceFacts board = gpu_with(12040, {});
  EXPECT_EQ(green.answer(board, 13000).value, Answer::Value::unknown);
  for (const bool stated : {false, true}) {
    board.supports["green_contexts"] = stated;
    EXPECT_EQ(green.answer(facts_from_text(facts_text(board)), 13000).is_yes(), stated);
  }
}

TEST(Needs, ALibraryIsMissingFromABuildThatLackedItsHeader) {
  DeviceFacts gpu;
  gpu.libraries["cudnn"] = true;
  EXPECT_TRUE(built_with(Capability::cudnn, true).answer(gpu, 13000).is_yes());
  EXPECT_TRUE(built_with(Capability::cudnn, false).answer(gpu, 13000).is_no());
}

TEST(Needs, OfMigInstancesOnlyOneForGraphicsHasVulkan) {
  DeviceFacts gpu;
  gpu.libraries["vulkan"] = true;
  gpu.name = "NVIDIA RTX PRO 6000 Blackwell Server Edition MIG 1g.24gb";
  EXPECT_TRUE(Need(Capability::vulkan).answer(gpu, 13000).is_no());
  gpu.name += "+gfx";
  EXPECT_TRUE(Need(Capability::vulkan).answer(gpu, 13000).is_yes());
}

// The doctor gets its facts as JSON, and tries only what they claim.
TEST(Needs, WhyALibraryCannotServeSurvivesSaving) {
  DeviceFacts gpu = gpu_with(12060, {{A::compute_major, 7}, {A::compute_minor, 0}});
  gpu.libraries = {{"cudnn", true}, {"vulkan", true}};
  gpu.cudnn_version = 91100;
  gpu.vulkan_driver_lacks = {"libEGL.so.1"};
  for (const Need need : {Capability::cudnn, Capability::vulkan})
    EXPECT_TRUE(need.answer(facts_from_text(facts_text(gpu)), 12060).is_no()) << need.name();
}

TEST(Needs, ARequiredLibraryFailsABuildThatLackedItsHeader) {
  DeviceFacts gpu;
  gpu.libraries["cudnn"] = true;
  const Description sample = program_with({built_with(Capability::cudnn, false)});
  EXPECT_EQ(report_on_needs(sample, {}, gpu).verdict.status, Status::waived);
  EXPECT_EQ(report_on_needs(sample, {Capability::cudnn}, gpu).verdict.cause, Cause::unexpected_waiver);
}

TEST(Verdict, NamesEveryMissingNeedAndNoOther) {
  Description sample;
  sample.build.toolkit = 12020;
  sample.needs = {Capability::device_memory_pools, toolkit(13, 0), compute_capability(9, 0),
                  compute_capability(8, 7),        driver(12, 6),  driver(12, 8)};
  const Result verdict = check_device(sample, old_discrete_gpu(12060)).value();
  EXPECT_EQ(verdict.status, Status::waived);
  EXPECT_THAT(verdict.missing, ElementsAre("toolkit_13_0", "compute_capability_9_0", "driver_12_8"));
  EXPECT_THAT(verdict.message, AllOf(HasSubstr("built with 12.2"), HasSubstr("the GPU has 8.7")));
}

TEST(Verdict, AnUnknownToolkitIsNeitherTooOldNorNewEnough) {
  EXPECT_EQ(toolkit(12, 0).answer(old_discrete_gpu(12060), 0).value, Answer::Value::unknown);
}

TEST(Verdict, ADiscreteGpuOnDriver126RunsAnyCuda12Build) {
  Description sample;
  sample.needs = {Capability::device_memory_pools, Capability::host_memory_pools};
  sample.build.toolkit = 12090;
  EXPECT_FALSE(check_device(sample, old_discrete_gpu(12060)));
  sample.build.toolkit = 13000;
  EXPECT_EQ(check_device(sample, old_discrete_gpu(12060)).value().cause, Cause::setup);
}

TEST(Verdict, FailsOnlyABuildThatSurelyHasNoKernelImage) {
  Description sample;
  for (const char* architectures : {"87-real", "75", "75-virtual", "90-real 87-real", "all-major", ""}) {
    sample.build.architectures = architectures;
    EXPECT_FALSE(check_device(sample, old_discrete_gpu(13000))) << architectures;
  }
  for (const char* architectures : {"90", "75-real", "89-real 90a 120-virtual"}) {
    sample.build.architectures = architectures;
    EXPECT_THAT(check_device(sample, old_discrete_gpu(13000)).value().cure, HasSubstr("ARCHITECTURES=87"));
  }
}

TEST(Verdict, CodeOlderThanASampleNeedsIsNoKernelImage) {
  Description sample;
  sample.needs.push_back(compute_capability(8, 0));
  sample.build.architectures = "75 80";
  EXPECT_FALSE(check_device(sample, old_discrete_gpu(13000)));
  sample.build.architectures = "75 90";
  EXPECT_EQ(check_device(sample, old_discrete_gpu(13000)).value().cause, Cause::setup);
}

TEST(Verdict, NvccsOwnListServesWhereCMakesSaysNothing) {
  Description sample;
  sample.needs.push_back(compute_capability(8, 0));
  for (const char* architectures : {"", "native"}) {
    sample.build = {0, architectures, {750, 800}};
    EXPECT_FALSE(check_device(sample, old_discrete_gpu(13000)));
    sample.build = {0, architectures, {750}};
    EXPECT_EQ(check_device(sample, old_discrete_gpu(13000)).value().diagnosis, "no_kernel_image");
  }
}

TEST(Numbers, RoundTripOrAreRefusedByName) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) {
    const std::uint64_t number = random() >> (i % 64);
    EXPECT_EQ(parse_whole_number("--n", std::to_string(number), 0, UINT64_MAX), number);
  }
  for (const char* text : {"", "0", "11", "-1", "1.5", "1x", " 1", "0x1", "18446744073709551617"}) {
    EXPECT_THAT([&] { parse_whole_number("--n", text, 1, 10); },
                testing::ThrowsMessage<UsageError>(HasSubstr("--n takes")));
  }
  for (const auto& [text, seconds] :
       {std::pair{"0.5", 0.5}, {"90s", 90}, {"5m", 300}, {"1.5h", 5400}, {"2d", 172800}}) {
    EXPECT_EQ(parse_seconds("--t", text, 1e6), seconds);
    EXPECT_EQ(parse_duration("--t", text), seconds);
  }
  for (const char* text : {"", "0", "-1", "nan", "inf", "11", "11s", "1m", "s", "1 s"})
    EXPECT_THROW(parse_seconds("--t", text, 10), UsageError);
}

// The names are found by position, so an enumerator that is put in the middle would shift them.
TEST(Causes, EachHasTheNameOfItsEnumerator) {
  const std::map<std::string, Cause> causes{{"wrong_result", Cause::wrong_result},
                                            {"simulator_finding", Cause::simulator_finding},
                                            {"cuda_error", Cause::cuda_error},
                                            {"out_of_memory", Cause::out_of_memory},
                                            {"address_space", Cause::address_space},
                                            {"setup", Cause::setup},
                                            {"crash", Cause::crash},
                                            {"timeout", Cause::timeout},
                                            {"no_verdict", Cause::no_verdict},
                                            {"unexpected_waiver", Cause::unexpected_waiver},
                                            {"missing", Cause::missing},
                                            {"too_slow", Cause::too_slow},
                                            {"exit_code", Cause::exit_code},
                                            {"inexact_needs", Cause::inexact_needs},
                                            {"missed_fault", Cause::missed_fault}};
  for (const auto& [name, cause] : causes) {
    EXPECT_EQ(cause.name, name);
  }
}

TEST(Json, ResultsRoundTrip) {
  std::mt19937 random(2);
  for (int i = 0; i < 300; ++i) {
    Result result;
    result.sample = random_text(random, true);
    result.log = random_text(random, true);
    result.device = i;
    result.metrics = {{random_text(random, true), static_cast<double>(random()) / 7, "ms"}};
    if (i % 3 == 0) result.pass();
    if (i % 3 == 1) result.waive({random_text(random, true)}, random_text(random, true));
    if (i % 3 == 2)
      result.fail(static_cast<Cause::Known>(i / 3 % Cause::known_names().size()), random_text(random, true));

    const auto read = parse_json(json_text(result)).get<Result>();
    EXPECT_EQ(std::tie(read.sample, read.log, read.device, read.status, read.cause, read.missing, read.message),
              std::tie(result.sample, result.log, result.device, result.status, result.cause, result.missing,
                       result.message));
    EXPECT_EQ(read.metrics.at(0).value, result.metrics[0].value);
  }
}

TEST(Json, KeepsACauseAMetricAndAnAttributeThatItDoesNotKnow) {
  const Json later = Json::parse(R"({"status": "failed", "cause": "from_the_future",
    "metrics": [{"name": "series", "value": [1, {"a": 2}], "unit": "C"}]})");
  auto result = later.get<Result>();
  EXPECT_EQ(result.cause.value().name, "from_the_future");
  EXPECT_EQ(result.metric("series"), nullptr);
  EXPECT_EQ(Json(result)["cause"], later["cause"]);
  EXPECT_EQ(Json(result)["metrics"], later["metrics"]);
  result.pass();
  EXPECT_EQ(Json(result)["cause"], nullptr);

  const Json gpu = Json::parse(R"({"name": "G", "attributes": {"integrated": 1, "future": "on", "later": null}})");
  EXPECT_EQ(Json(gpu.get<DeviceFacts>())["attributes"], gpu["attributes"]);
  EXPECT_EQ(gpu.get<DeviceFacts>().unknown_attributes.size(), 2U);
}

TEST(Json, RefusesAnUnknownStatusAndAFailureWithNoNameForItsCause) {
  for (const Json& bad :
       {Json{{"status", "flaky"}}, Json{{"status", "failed"}}, Json{{"status", "failed"}, {"cause", ""}},
        Json{{"status", "failed"}, {"cause", std::string(101, 'x')}}}) {
    EXPECT_THROW(bad.get<Result>(), std::exception) << bad;
  }
}

TEST(Json, StaysValidWhateverTheBytes) {
  std::mt19937 random(3);
  for (int i = 0; i < 300; ++i) EXPECT_TRUE(Json::accept(json_text(random_text(random, false))));
}

TEST(Json, RefusesDeepNesting) {
  EXPECT_THAT([] { parse_json(std::string(100'000, '[')); },
              testing::ThrowsMessage<std::exception>(HasSubstr("nested")));
}

TEST(Json, FactsKeepAnOldDriverApartFromNotAsked) {
  const DeviceFacts gpu = old_discrete_gpu(12060);
  EXPECT_EQ(Json(gpu).get<DeviceFacts>().attributes, gpu.attributes);
}

}  // namespace
}  // namespace shakedown
