// The doctor, --expect and the burn-in on this machine, as it is and with faults put in.
#include <shakedown/library.hpp>

#include "real_gpu.hpp"

namespace shakedown {
namespace {

class BringUp : public RealGpu {
 protected:
  std::string doctor(const std::string& before, int code) const {
    const Completed completed = run({"sh", "-c", before + R"( "$0" doctor --timeout 60 --json doctor.json)", runner});
    std::cout << completed.out;
    EXPECT_EQ(completed.code, code);
    return completed.out;
  }
};

TEST_F(BringUp, TheDoctorIsCleanAndWhatIsClaimedWorks) {
  doctor("", 0);
  const Json capabilities = read_json("doctor.json")["devices"][0]["capabilities"];
  EXPECT_EQ(capabilities["gpu"]["working"], "yes");
  for (const auto& entry : capabilities.items()) {
    if (entry.value()["claimed"] != "yes" || entry.value()["working"] == "yes") continue;
    EXPECT_THAT(entry.value()["message"].get<std::string>(), HasSubstr(" is missing: ")) << entry.key();
  }
}

TEST_F(BringUp, TheDoctorsReadingsAreThoseOfAWorkingGpu) {
  doctor("", 0);
  const Json saved = read_json("doctor.json");
  if (!saved["nvml_problem"].get<std::string>().empty() || gpu.flag(Attribute::integrated))
    GTEST_SKIP() << "NVML says little of this GPU";
  const Json& readings = saved["devices"][0];
  if (readings["mig"] != false || readings["vgpu"] == true) GTEST_SKIP() << "NVML may know only the whole GPU";
  EXPECT_THAT(readings["celsius"].get<int>(), AllOf(testing::Gt(0), testing::Lt(110)));
  EXPECT_GE(readings["pcie_max_width"].get<int>(), readings["pcie_width"].get<int>());
}

TEST_F(BringUp, TheDoctorNamesAnAddressLimit) {
  EXPECT_THAT(doctor("ulimit -v 2097152;", 1), AllOf(HasSubstr("FAULT: address_space"), HasSubstr("'ulimit -v'")));
  if (gpu.memory_bytes < (std::uint64_t{32} << 30)) return;
  EXPECT_EQ(occurrences(doctor("ulimit -v 67108864;", 1), "FAULT: "), 1U);
  EXPECT_EQ(read_json("doctor.json")["findings"][0]["kind"], "address_space");
}

TEST_F(BringUp, TheDoctorNamesTheStubAndAWrongVariable) {
  EXPECT_THAT(doctor("CUDA_VISIBLE_DEVICES=99", 1), HasSubstr("FAULT: visible_devices"));
  if (!std::filesystem::exists(DRIVER_STUB)) GTEST_SKIP() << "this toolkit has no stub";
  std::filesystem::create_symlink(DRIVER_STUB, path("libcuda.so.1"));
  EXPECT_THAT(doctor("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH", 1), HasSubstr("FAULT: stub_library"));
}

TEST_F(BringUp, ThisMachineMeetsItsOwnReport) {
  ASSERT_EQ(run({runner, "--device", "0", "vectorAdd", "peerAccess", "--json", "good.json"}).code, 0);
  EXPECT_EQ(run({runner, "--device", "0", "vectorAdd", "peerAccess", "--expect", "good.json"}).code, 0);
  environment["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_EQ(run({runner, "vectorAdd", "--expect", "good.json"}).code, 1);
}

TEST_F(BringUp, ABurnInPassesAndItsSensorsSeeTheLoad) {
  const Completed completed =
      run({runner, "burn", "--device", "0", "--duration", "3", "--memory", "5", "--json", "report.json"});
  ASSERT_EQ(completed.code, 0) << completed.out;
  EXPECT_GT(results().at(0).metric("throughput")->value, 0);
  EXPECT_LT(results().at(1).metric("memory tested")->value * (1 << 20), 0.06 * gpu.memory_bytes);
  const Json saved = read_json("report.json");
  for (const Json& series : saved["series"]) {
    if (series["name"] != "temperature" || series["last"].is_null()) continue;
    EXPECT_THAT(series["last"].get<double>(), AllOf(testing::Gt(0), testing::Lt(110)));
    EXPECT_GE(series["points"].size(), 4U);
  }
}

class BurnUnderEmulation : public BringUp {
 protected:
  void SetUp() override {
    BringUp::SetUp();
    if (!load_toolkit_library("cupti").installed) GTEST_SKIP() << "CUPTI is not installed";
  }

  // The sample's result, after that bit was flipped.
  Result after_flip(const std::string& flip, const std::string& sample) const {
    run({runner, "exec", "--flip", flip, "--", sample_path(sample), "--json", "result.json"});
    return read_json("result.json");
  }
};

TEST_F(BurnUnderEmulation, OneFlippedBitFailsEachTestAtTheRightPlace) {
  const Result memory = after_flip("5:4099:6:3", "memoryTest");
  EXPECT_THAT(memory.message, AllOf(StartsWith("1 word was wrong"), HasSubstr("(offset 4096 in its allocation)")));
  EXPECT_THAT(memory.explanation, HasSubstr("\n  bit 30: 1\n"));
  EXPECT_THAT(after_flip("2:1000:3", "burnIn").message, HasSubstr("(offset 1000 in its allocation)"));
}

TEST_F(BurnUnderEmulation, TheMemoryTestGoesOnAfterALateRefusalAndNotAfterAnEarlyOne) {
  // This Linux always calls 7 GiB available, and the emulated driver grants only what the reserve leaves of 7.4 GiB.
  write("root/proc/meminfo", "MemTotal: 7789568 kB\nMemAvailable: 7340032 kB\n");
  const auto with_reserve = [&](const std::string& reserve) -> Result {
    std::filesystem::remove(path("result.json"));
    run({runner, "exec", "--as", "jetson-orin-nano", "--reserve", reserve, "--", "env",
         "SHAKEDOWN_SYSROOT=" + path("root"), sample_path("memoryTest"), "--memory", "99", "--json", "result.json"});
    return read_json("result.json");
  };
  const Result late = with_reserve("2GiB");
  ASSERT_EQ(late.status, Status::passed) << late.message;
  EXPECT_THAT(late.metric("memory tested")->value, AllOf(testing::Gt(3584), testing::Lt(5632)));
  EXPECT_EQ(with_reserve("5GiB").cause, Cause::out_of_memory);
}

TEST_F(BurnUnderEmulation, AnOrinNanoPassesAndLinuxKeepsItsReserve) {
  const Completed completed =
      run({runner, "burn", "--as", "jetson-orin-nano", "--device", "0", "--duration", "2", "--json", "report.json"});
  ASSERT_EQ(completed.code, 0) << completed.out;
  const double board_mib = read_json("report.json")["machine"]["devices"][0]["memory_bytes"].get<double>() / (1 << 20);
  EXPECT_THAT(results().at(1).metric("memory tested")->value,
              AllOf(testing::Gt(board_mib / 2), testing::Lt(board_mib - 1024)));
}

}  // namespace
}  // namespace shakedown
