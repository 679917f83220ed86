// Each kind of machine, and each need taken away, against the real samples.
#include <shakedown/library.hpp>
#include <shakedown/text.hpp>

#include "sandbox.hpp"

namespace shakedown {
namespace {

class Machine : public Sandbox {
 protected:
  Json result_of(const std::string& sample, Words arguments = {}) {
    arguments.insert(arguments.begin(), {sample_path(sample), "--json", "result.json"});
    completed = run(arguments);
    Json result = read_json("result.json");
    EXPECT_EQ(completed.code, exit_code_for(result.get<Result>().status));
    EXPECT_EQ(completed.last_line(), verdict_line(result.get<Result>()));
    return result;
  }

  void expect_setup_failure(const std::string& words, const Words& arguments = {}) {
    const Json result = result_of("vectorAdd", arguments);
    EXPECT_EQ(result["cause"], "setup");
    EXPECT_THAT(completed.last_line(), HasSubstr("run 'shakedown doctor'"));
    EXPECT_THAT(completed.last_line(), AllOf(StartsWith("FAILED: "), HasSubstr(words)));
  }

  // Every sample waives, unless a GPU is demanded in either way.
  void expect_no_gpu(const std::string& words) {
    for (const std::string& sample : sample_names()) {
      EXPECT_EQ(result_of(sample)["missing"], Json({"gpu"})) << sample;
      EXPECT_THAT(completed.last_line(), AllOf(StartsWith("WAIVED: "), HasSubstr(words)));
    }
    expect_setup_failure(words, {"--require-gpu"});
    environment["SHAKEDOWN_REQUIRE_GPU"] = "1";
    expect_setup_failure(words);
    environment.erase("SHAKEDOWN_REQUIRE_GPU");
  }

  // The scripted driver can't make a context, so a sample that is let through fails at its first CUDA call.
  void expect_to_start(const std::string& sample) {
    EXPECT_EQ(result_of(sample)["status"], "failed") << sample;
    EXPECT_THAT(completed.last_line(), testing::ContainsRegex("cudaSetDevice.* at sample.cpp:[0-9]+ gave cudaError"))
        << sample;
  }

  void add_pci_device(const std::string& vendor, const std::string& device_class) {
    write("root/sys/bus/pci/devices/0000:01:00.0/vendor", vendor + "\n");
    write("root/sys/bus/pci/devices/0000:01:00.0/class", device_class + "\n");
  }
  void add_tegra() {
    write("root/proc/device-tree/compatible", std::string("nvidia,p3701-0005\0nvidia,tegra234\0", 34));
  }

  Words needs_of(const std::string& sample) const {
    return Json::parse(run({sample_path(sample), "--describe"}).out)["needs"];
  }

  Completed completed;
};

TEST_F(Machine, WithNoDriverWaives) { expect_no_gpu("no NVIDIA driver is installed"); }

TEST_F(Machine, WithOnlyTheToolkitsStubWaives) {
  if (!std::filesystem::exists(DRIVER_STUB)) GTEST_SKIP() << "this toolkit has no stub";
  std::filesystem::create_symlink(DRIVER_STUB, path("libcuda.so.1"));
  use_driver_folder(path(""));
  expect_no_gpu("libcuda.so.1 is the toolkit's stub");
}

TEST_F(Machine, WithNoDeviceWaives) {
  for (const char* script : {"cuInit=!100", "count=0"}) {
    use_driver(script);
    expect_no_gpu("the driver finds no device");
  }
}

TEST_F(Machine, WithHiddenGpusWaives) {
  use_driver("cuInit=!100");
  write("root/dev/nvidia0", "");
  for (const char* value : {"", "-1", "-1,0", "none"}) {
    environment["CUDA_VISIBLE_DEVICES"] = value;
    expect_no_gpu("hides every GPU");
  }
}

TEST_F(Machine, WithGpusHiddenByMistakeFails) {
  write("root/dev/nvidia0", "");
  for (const auto& [value, script] :
       {std::pair{"7", "cuInit=!100"}, {"0,0", "cuInit=!101"}, {",0", "cuInit=!100"}, {"NoDevFiles", "cuInit=!100"}}) {
    use_driver(script);
    environment["CUDA_VISIBLE_DEVICES"] = value;
    expect_setup_failure(std::string("CUDA_VISIBLE_DEVICES is '") + value);
  }
  expect_setup_failure("'NoDevFiles'. Ask Slurm for a GPU");
}

TEST_F(Machine, WithDeviceNodesThatCudaCannotReachFailsEvenInAContainer) {
  write("root/dev/nvidia0", "");
  expect_setup_failure("/dev/nvidia0 exists, but no NVIDIA driver is installed");
  write("root/.dockerenv", "");
  use_driver("cuInit=!34");
  expect_setup_failure("Take the stub's folder out of LD_LIBRARY_PATH");
  use_driver("cuInit=!100");
  expect_setup_failure("/dev/nvidia0 exists, but the driver finds no device");
}

TEST_F(Machine, WithAGpuOnPciAndNoDriverFailsOutsideAContainerOnly) {
  add_pci_device("0x10de", "0x030200");
  expect_setup_failure("on PCI at 0000:01:00.0");
  write("root/.dockerenv", "");
  expect_no_gpu("no NVIDIA driver");
}

TEST_F(Machine, WithOtherPciDevicesWaives) {
  add_pci_device("0x10de", "0x040300");
  expect_no_gpu("no NVIDIA driver");
  add_pci_device("0x1002", "0x030000");
  expect_no_gpu("no NVIDIA driver");
}

TEST_F(Machine, WithATegraThatCudaCannotReachFailsOutsideAContainerOnly) {
  add_tegra();
  use_driver("cuInit=!100");
  expect_setup_failure("Tegra, but the driver finds no device");
  write("root/proc/1/cgroup", "0::/kubepods/burstable/pod1\n");
  expect_no_gpu("finds no device");
}

TEST_F(Machine, WithADriverThatWontLoadFails) {
  write("broken/libcuda.so.1", "");
  use_driver_folder(path("broken"));
  expect_setup_failure("the driver won't load: " + path("broken/libcuda.so.1"));
}

TEST_F(Machine, WithADriverThatWontStartSaysWhatItsErrorMeans) {
  const std::map<std::string, std::string> meanings{
      {"999", "won't answer"}, {"802", "fabricmanager"}, {"803", "reboot"}, {"804", "cuda-compat"}};
  for (const auto& [error, meaning] : meanings) {
    use_driver("cuInit=!" + error);
    expect_setup_failure("cuInit returned " + error);
    EXPECT_THAT(completed.last_line(), HasSubstr(meaning));
    EXPECT_EQ(read_json("result.json")["error"], std::stoi(error));
  }
}

TEST_F(Machine, WithADriverOfAnOlderMajorVersionFails) {
  use_driver(full_gpu + "version=11080");
  expect_setup_failure("the driver is for CUDA 11.8");
}

TEST_F(Machine, WithAGpuThatTheBuildHasNoCodeForFails) {
  use_driver(full_gpu + "75=3 76=5");
  expect_setup_failure("no kernel image for Scripted GPU 0 (sm_35)");
}

TEST_F(Machine, InProhibitedComputeModeFails) {
  use_driver(full_gpu + "20=2");
  expect_setup_failure("prohibited");
}

TEST_F(Machine, WhereAQueryFailsIsNotWaived) {
  for (const char* error : {"801", "999"}) {
    use_driver(full_gpu + "142=0 144=!" + error);
    EXPECT_EQ(result_of("streamingCopyComputeOverlap")["cause"], "setup");
    EXPECT_THAT(completed.last_line(), HasSubstr(std::string("cuDeviceGetAttribute(144) returned ") + error));
  }
}

TEST_F(Machine, OrinWaivesForHostPoolsAloneAndPointsToThePortableSample) {
  for (const std::string& driver : {std::string(), driver_12_6}) {
    use_driver(orin + driver);
    EXPECT_EQ(result_of("streamingCopyComputeOverlap")["missing"], Json({"host_memory_pools"}));
    EXPECT_THAT(completed.out, HasSubstr("see pinnedCopyOverlap.\nWAIVED: host_memory_pools is missing: "));
  }
}

TEST_F(Machine, ADiscreteGpuOnDriver126IsNotWaived) {
  use_driver(full_gpu + driver_12_6);
  if (SHAKEDOWN_TOOLKIT_VERSION < 13000) return expect_to_start("streamingCopyComputeOverlap");
  // Its needs are met. What stops it is that a CUDA 13 build can't run on any 12.x driver.
  EXPECT_EQ(result_of("streamingCopyComputeOverlap")["cause"], "setup");
  EXPECT_THAT(completed.last_line(), HasSubstr("the driver is for CUDA 12.6, too old for this build"));
}

TEST_F(Machine, Wsl2OnDriver126WaivesForHostPools) {
  use_driver(full_gpu + driver_12_6);
  write("root/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n");
  EXPECT_EQ(result_of("streamingCopyComputeOverlap")["missing"], Json({"host_memory_pools"}));
}

TEST_F(Machine, Wsl2WaivesThePoolSharingThatItFalselyClaims) {
  use_driver(full_gpu + "89=0");
  write("root/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n");
  EXPECT_EQ(result_of("ipcMemoryPool")["missing"], Json({"memory_pool_ipc"}));
  EXPECT_EQ(result_of("managedMemoryPool")["missing"].back(), "concurrent_managed_access");
}

TEST_F(Machine, OrinWaivesManagedPoolsThoughItHasPoolsAndManagedMemory) {
  use_driver(orin);
  EXPECT_EQ(result_of("managedMemoryPool")["missing"].back(), "managed_memory_pools");
}

TEST_F(Machine, AnNvrtcThatWontLoadIsNotWaived) {
  write("broken/libnvrtc.so." + std::to_string(SHAKEDOWN_TOOLKIT_VERSION / 1000), "");
  use_driver(full_gpu);
  environment["LD_LIBRARY_PATH"] += ":" + path("broken");
  expect_to_start("programCache");
}

TEST_F(Machine, NamesAllMissingNeeds) {
  use_driver(orin + "115=0");
  EXPECT_EQ(result_of("streamingCopyComputeOverlap")["missing"], Json({"device_memory_pools", "host_memory_pools"}));
}

std::string attribute_word(const CapabilityRow& row, int value) {
  return fmt::format("{}={}", static_cast<int>(*row.attribute), value);
}

// Two GPUs with every capability.
std::string gpus_with_everything() {
  std::string script = full_gpu + "count=2 103=1 ";
  for (const CapabilityRow& row : capability_table()) {
    if (row.attribute) script += attribute_word(row, 1) + " ";
  }
  return script;
}

// A script can't give a library that isn't installed, nor a version above those of this build and the full GPU.
// A made-up machine has no manifest of a Vulkan driver.
bool is_never_present(const std::string& name) {
  if (name == "vulkan") return true;
  for (const CapabilityRow& row : capability_table()) {
    if (row.name == name) return !row.library.empty() && !load_toolkit_library(std::string(row.library)).installed;
  }
  DeviceFacts gpu;
  gpu.driver = 13000;
  gpu.attributes = {{Attribute::compute_major, BUILT_FOR / 10}, {Attribute::compute_minor, BUILT_FOR % 10}};
  return Need::named(name).value().answer(gpu, SHAKEDOWN_TOOLKIT_VERSION).is_no();
}

struct Removal {
  std::string script;
  Words needs;  // that it takes away
  std::map<std::string, std::string> environment = {};
};

// Only a capability that is detected by a rule needs a line here. The table gives the others.
std::vector<Removal> all_removals() {
  std::vector<Removal> removals{
      {"", {}},
      {"115=0", {"managed_memory_pools"}},
      {"83=0", {"managed_memory_pools"}},
      {"142=0 144=0", {"host_memory_pools"}},
      {"119=0", {"memory_pool_ipc"}},
      {"119=8", {"memory_pool_ipc"}},
      {"18=1 89=0", {"memory_ipc", "managed_memory_pools"}},
      {"peers=0", {"peer_access"}},
      {"count=1", {"peer_access", "second_gpu"}},
      {"20=3", {"second_process"}},
      {"102=0", {"virtual_memory_ipc"}},
      {"103=0", {"virtual_memory_ipc"}},
      {"", {"asynchronous_launches"}, {{"CUDA_LAUNCH_BLOCKING", "1"}}},
  };
  for (const CapabilityRow& row : capability_table()) {
    if (!row.library.empty()) {
      removals.push_back({"", {std::string(row.name)}, {{"HIDDEN_LIBRARY", fmt::format("lib{}.so", row.library)}}});
    }
    if (!row.attribute) continue;
    const std::string word = attribute_word(row, 0);
    if (std::none_of(removals.begin(), removals.end(), [&](const Removal& other) { return other.script == word; })) {
      removals.push_back({word, {}});
    }
    for (Removal& removal : removals) {
      if (contains(split(removal.script, ' '), word)) removal.needs.emplace_back(row.name);
    }
  }
  return removals;
}

// Those of `needs` that a removal must take away. The next test does that for what goes by the driver's version.
std::set<std::string> capabilities_among(const Words& needs) {
  std::set<std::string> names;
  for (const CapabilityRow& row : capability_table()) {
    if (contains(needs, row.name) && row.since_driver == 0) names.emplace(row.name);
  }
  // Only the simulated GPU lacks these two.
  names.erase("textures");
  names.erase("real_gpu");
  return names;
}

TEST_F(Machine, EachNeedTakenAwayWaivesExactlyTheSamplesThatDeclareIt) {
  const std::vector<Removal> removals = all_removals();
  for (const std::string& sample : sample_names()) {
    use_driver(gpus_with_everything());
    const auto full_machine = environment;
    const Words needs = needs_of(sample);
    const std::string at_best = result_of(sample)["message"];
    const auto is_absent = [&](const std::string& need) {
      return is_never_present(need) || contains(at_best, need + " is missing: this was built where its header");
    };
    std::set<std::string> untested = capabilities_among(needs);
    for (const Removal& removal : removals) {
      SCOPED_TRACE(sample + " with " + removal.script);
      use_driver(gpus_with_everything() + removal.script);
      environment.insert(removal.environment.begin(), removal.environment.end());
      Words missing;
      for (const std::string& need : needs) {
        if (contains(removal.needs, need) || is_absent(need)) missing.push_back(need);
      }
      if (missing.empty()) {
        expect_to_start(sample);
      } else {
        EXPECT_EQ(result_of(sample)["missing"], Json(missing));
      }
      for (const std::string& need : missing) untested.erase(need);
      environment = full_machine;
    }
    EXPECT_THAT(untested, ElementsAre("gpu")) << "add a removal for this need of " << sample;
  }
}

// The script for the version just below that of a need such as "driver_12_3". Empty for any other kind of need.
std::string just_below(const std::string& need) {
  if (const int below = Need::named(need).value().lowest_compute_capability() - 1; below > 0) {
    return fmt::format("75={} 76={}", below / 10, below % 10);
  }
  for (const CapabilityRow& row : capability_table()) {
    if (row.name == need && row.since_driver != 0) return fmt::format("version={}", row.since_driver - 10);
  }
  const Words parts = split(need, '_');
  if (parts.size() != 3 || parts[0] != "driver") return "";
  return fmt::format("version={}", 1000 * std::stoi(parts[1]) + 10 * (std::stoi(parts[2]) - 1));
}

TEST_F(Machine, JustBelowAVersionThatASampleNeedsWaives) {
  int cases = 0;
  for (const std::string& sample : sample_names()) {
    for (const std::string& need : needs_of(sample)) {
      if (just_below(need).empty()) continue;
      use_driver(gpus_with_everything() + just_below(need));
      EXPECT_THAT(result_of(sample)["missing"].get<Words>(), testing::Contains(need)) << sample;
      ++cases;
    }
  }
  EXPECT_GT(cases, 0);
}

TEST_F(Machine, ASampleJudgesTheDeviceThatItIsGiven) {
  use_driver(full_gpu + "count=2 1:83=0");
  expect_to_start("managedAllocation");
  EXPECT_EQ(result_of("managedAllocation", {"--device", "1"})["status"], "waived");
  environment["CTEST_RESOURCE_GROUP_0_GPUS"] = "id:1,slots:1";
  EXPECT_EQ(result_of("managedAllocation")["device"], 1);
  EXPECT_EQ(result_of("managedAllocation", {"--device", "0"})["device"], 0);
}

}  // namespace
}  // namespace shakedown
