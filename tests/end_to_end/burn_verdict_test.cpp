// What makes a burn-in fail on its own, with no good unit. Each fault has a sound twin, which must pass.
#include <shakedown/result.hpp>

#include "burn_fixture.hpp"

namespace shakedown {
namespace {

class BurnVerdict : public Burn {
 protected:
  // As "NAME@GPU cause". The exit code, and the saved report when it is judged again, must agree with them.
  Words failures(const Words& arguments = {}) {
    const Completed completed = run(burn(arguments));
    const Json saved = report();
    Words found;
    for (const Json& result : saved["results"]) {
      if (result["status"] != "failed") continue;
      found.push_back(fmt::format("{}@{} {}", result["sample"].get<std::string>(), result["device"].get<int>(),
                                  result["cause"].get<std::string>()));
    }
    EXPECT_EQ(completed.code, found.empty() ? exit_passed : exit_failed) << completed.out << completed.err;
    EXPECT_EQ(run({runner, "report", "report.json", "--json", "again.json"}).code, completed.code);
    EXPECT_EQ(read_json("again.json")["tallies"], saved["tallies"]);
    return found;
  }
  Words failures_on(const std::string& gpu, const std::string& during_the_load = "", const Words& arguments = {}) {
    write("now", "");
    use_gpu(gpu);
    add_load("burnIn", "now " + during_the_load + "; finish 100");
    return failures(arguments);
  }
  Json doctors_findings() {
    run({runner, "doctor", "--json", "doctor.json"});
    return read_json("doctor.json")["findings"];
  }
};

TEST_F(BurnVerdict, SensorsThatAreThereMustStartAndKeepAnswering) {
  EXPECT_THAT(failures_on("nvmlInit=999"), ElementsAre("(sensors)@0 not_checked"));
  EXPECT_THAT(failures_on("nvml=999"), ElementsAre("(sensors)@0 not_checked"));
  EXPECT_THAT(failures_on("xidEvents=999"), ElementsAre("(sensors)@0 not_checked"));
  EXPECT_THAT(failures_on("xidEvents=3"), ElementsAre());
  EXPECT_THAT(failures_on("", "nvml=999"), ElementsAre("(sensors)@0 not_checked"));
  EXPECT_EQ(verdicts().count("(hardware errors)"), 0U);
  for (const char* absent : {"nvmlInit=12", "nvml=3", "nvml=4"}) {
    EXPECT_THAT(failures_on(absent), ElementsAre());
    EXPECT_EQ(verdicts()["(slowdowns)"], "waived");
  }
  use_jetson("tegra234");
  EXPECT_THAT(failures_on(orin + "nvmlInit=9"), ElementsAre());
}

TEST_F(BurnVerdict, ALoadMustRunAndLast) {
  EXPECT_THAT(failures(), ElementsAre());
  EXPECT_THAT(failures({"--duration", "2m"}), ElementsAre("burnIn@0 missing", "memoryTest@0 missing"));
  EXPECT_EQ(report()["results"][0]["record"]["asked_seconds"], 90);
  add_load("burnIn", R"(echo '{"status": "waived", "missing": ["cublas"]}' >"$json"; exit 77)");
  EXPECT_THAT(failures(), ElementsAre("burnIn@0 unexpected_waiver"));
}

TEST_F(BurnVerdict, WhatTheDoctorCallsAFaultFails) {
  EXPECT_THAT(failures_on("nvmlInit=18"), ElementsAre("(doctor)@0 setup", "(sensors)@0 not_checked"));
  EXPECT_EQ(report()["results"][0]["finding"], "version_mismatch");
  EXPECT_THAT(failures_on("nvmlCount=2 lost=1"), ElementsAre("(doctor)@0 setup"));
  for (const char* fault : {"ecc=40", "remapPending=1", "field230=1"}) {
    EXPECT_THAT(failures_on(fault), ElementsAre("(hardware errors)@0 hardware_error")) << fault;
  }
  EXPECT_THAT(failures_on("field230=0", "field230=2"), ElementsAre("(hardware errors)@0 hardware_error"));
  EXPECT_THAT(failures_on("field230=0"), ElementsAre());
  EXPECT_THAT(failures_on("count=2 nvmlCount=2 1:ecc=40", "", {"--device", "0"}), ElementsAre());
}

TEST_F(BurnVerdict, TheGoodUnitsSensorsAndLinksAreDemanded) {
  ASSERT_THAT(failures_on("megahertz=1500 links=4"), ElementsAre());
  write("good.json", read("report.json"));
  const Words expect{"--expect", "good.json"};
  EXPECT_THAT(failures_on("megahertz=1500 links=4", "", expect), ElementsAre());
  EXPECT_THAT(failures_on("links=4", "", expect), ElementsAre("(slowdowns)@0 missing"));
  EXPECT_THAT(failures_on("megahertz=1500 links=4 linksDown=1", "", expect), ElementsAre("(NVLink)@0 missing"));
  EXPECT_THAT(failures_on("megahertz=1500", "", expect), ElementsAre("(NVLink)@0 unexpected_waiver"));
}

TEST_F(BurnVerdict, TheCpuIsLoadedWhereTheGpuIsIntegratedOrOnRequest) {
  const auto loads_cpu = [&](const std::string& gpu, const Words& arguments) {
    EXPECT_THAT(failures_on(gpu, "", arguments), ElementsAre());
    const bool loaded = verdicts()["(CPU load)"] == "passed";
    EXPECT_EQ(report()["options"]["cpu_load"], loaded);
    return loaded;
  };
  EXPECT_FALSE(loads_cpu("", {}));
  EXPECT_TRUE(loads_cpu("", {"--cpu"}));
  EXPECT_TRUE(loads_cpu("18=1", {}));
  EXPECT_FALSE(loads_cpu("18=1", {"--no-cpu"}));
  EXPECT_EQ(run(burn({"--cpu", "--no-cpu"})).code, exit_usage);
}

TEST_F(BurnVerdict, ACpuLoadThatEndsEarlyFails) {
  // It finds the load among the children of this runner's wardens.
  add_load("burnIn", R"sh(parent() { sed -n 's/^PPid:\s*//p' /proc/$1/status; }
while speed 100; do
  for pid in $(grep -lsx shakedown-cpu /proc/[0-9]*/comm | cut -d/ -f3); do
    [ "$(parent "$(parent $pid)")" = "$(parent $PPID)" ] && kill -$(cat signal) $pid && finish 100
  done
done)sh");
  write("signal", "0");
  EXPECT_THAT(failures({"--cpu"}), ElementsAre());
  write("signal", "TERM");
  EXPECT_THAT(failures({"--cpu"}), ElementsAre("(CPU load)@0 crash"));
}

TEST_F(BurnVerdict, TheGoodUnitsCpuLoadIsDemanded) {
  ASSERT_THAT(failures(), ElementsAre());
  write("idle.json", read("report.json"));
  ASSERT_THAT(failures({"--cpu", "--expect", "idle.json"}), ElementsAre());
  Json good = report();
  write("good.json", good.dump());
  EXPECT_THAT(failures({"--cpu", "--expect", "good.json"}), ElementsAre());
  EXPECT_THAT(failures({"--expect", "good.json"}), ElementsAre("(expect options)@0 missing"));
  EXPECT_EQ(run({runner, "report", "idle.json", "--expect", "good.json"}).code, exit_failed);

  for (Json& result : good["results"]) {
    if (result["sample"] == "(CPU load)") result["record"]["cores"].push_back({{"core", 9000}, {"rounds", 16}});
  }
  write("good.json", good.dump());
  EXPECT_THAT(failures({"--cpu", "--expect", "good.json"}), ElementsAre("(CPU load)@0 missing"));
}

TEST_F(BurnVerdict, UnderMigTheParentsSensorsAreRead) {
  EXPECT_THAT(failures_on("mig=1 migInstance=1 serial=165"), ElementsAre());
  EXPECT_EQ(last_reading("power"), 690);
  EXPECT_EQ(report()["machine"]["devices"][0]["serial"], "165");
  EXPECT_THAT(failures_on("mig=1 migInstance=1", "ecc=1"), ElementsAre("(hardware errors)@0 hardware_error"));
}

TEST_F(BurnVerdict, OnlyAFatalLineOfALinkOrASwitchInThisRunFails) {
  const auto after_logging = [&](const std::string& line, const std::string& event) {
    write("root/dev/kmsg", "4,7,1,-;nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30, long ago\n");
    return failures_on("", event + "; echo '4,8,2,-;" + line + "' >>root/dev/kmsg");
  };
  const auto fails = ElementsAre("(hardware errors)@0 hardware_error");
  EXPECT_THAT(after_logging("nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32", ""), ElementsAre());
  EXPECT_THAT(after_logging("nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30", ""), fails);
  EXPECT_THAT(after_logging("NVRM: Xid (PCI:0000:01:00): 145, RLW_RXPIPE Nonfatal XC0", "xid=145"), ElementsAre());
  EXPECT_THAT(after_logging("NVRM: Xid (PCI:0000:01:00): 145, RLW_REMAP Fatal XC0", "xid=145"), fails);
}

TEST_F(BurnVerdict, ALinkThatIsDownWhereItsLikeAreUpFails) {
  const std::string node = "count=2 nvmlCount=2 links=18 linkEnd=2 linkErrors0=7 ";
  EXPECT_THAT(failures_on(node, "linkErrors0=9"), ElementsAre());
  EXPECT_EQ(report()["health"]["after"][1]["nvlinks"]["replays"], 18 * 9);
  EXPECT_EQ(verdicts()["(NVLink)"], "passed");
  EXPECT_THAT(failures_on(node, "linksDown=8"), ElementsAre("(NVLink)@0 hardware_error", "(NVLink)@1 hardware_error"));
  EXPECT_THAT(failures_on(node + "1:linksDown=8"), ElementsAre("(NVLink)@1 hardware_error"));
  EXPECT_THAT(doctors_findings().dump(), HasSubstr(R"("kind":"nvlink_down","fault":true)"));
  EXPECT_THAT(failures_on("links=4 linksDown=15"), ElementsAre());
  EXPECT_EQ(verdicts().count("(NVLink)"), 0U);
  EXPECT_THAT(doctors_findings().dump(), Not(HasSubstr("nvlink_down")));
}

TEST_F(BurnVerdict, ADgxSparkHasNoPcieLink) {
  EXPECT_THAT(failures_on("18=1 lanes=1"), ElementsAre());
  EXPECT_EQ(verdicts().count("(PCIe link)"), 0U);
  doctors_findings();
  EXPECT_EQ(read_json("doctor.json")["devices"][0]["pcie_width"], nullptr);
}

TEST_F(BurnVerdict, AJetsonsClockIsHeldToItsPowerMode) {
  use_jetson("tegra234");
  write("root/var/lib/nvpmodel/status", "pmode:0001\n");
  write("root/etc/nvpmodel.conf", "< POWER_MODEL ID=1 NAME=15W >\nGPU MAX_FREQ 408000000\n");
  add_load("burnIn", "for i in $(seq 26); do speed 100; sleep 0.25; done; finish 100");
  add_files("devfreq/17000000.gpu", {{"cur_freq", "408000000"}});
  EXPECT_THAT(failures(), ElementsAre());
  add_files("devfreq/17000000.gpu", {{"cur_freq", "114000000"}});
  EXPECT_THAT(failures(), ElementsAre("(slowdowns)@0 slowdown"));
}

TEST_F(BurnVerdict, AGpuThatDiesUnderLoadGetsItsLastReadingsAndTheCauses) {
  EXPECT_THAT(failures_on("", "nvml=15 megahertz=0"), ElementsAre("(hardware errors)@0 hardware_error"));
  const Json lost = report()["results"][2];
  EXPECT_EQ(lost["finding"], "gpu_lost");
  EXPECT_THAT(lost["message"].get<std::string>(), HasSubstr("690.0 W and 41.0 C"));
  EXPECT_THAT(lost["cure"].get<std::string>(), AllOf(HasSubstr("supply"), HasSubstr("nvidia-smi -pl")));
}

TEST_F(BurnVerdict, SoDoesAUnitThatGoesDown) {
  add_load("burnIn", "echo \"$SHAKEDOWN_PROGRESS\" >place; while speed 123; do sleep 0.2; done");
  const pid_t pid = start(burn());
  EXPECT_TRUE(eventually([&] { return contains(read("report.json"), R"("sample":"burnIn","name":"throughput")"); }));
  kill(pid, SIGKILL);
  finish(pid);
  const Completed completed = run({runner, "report", "report.json"});
  EXPECT_EQ(completed.code, exit_failed);
  EXPECT_THAT(completed.out, AllOf(HasSubstr("690.0 W and 41.0 C"), HasSubstr("supply")));
  if (access("/dev/shm", W_OK) == 0) {
    EXPECT_THAT(read("place"), StartsWith("/dev/shm/")) << "Progress must not wear the disk.";
  }
}

TEST_F(BurnVerdict, ABatchMayHoldEachUnitOnce) {
  const auto batch_of = [&](const std::string& first, const std::string& second) {
    Json unit = report();
    for (const auto& [file, serial] : {std::pair{"units/a.json", first}, {"units/b.json", second}}) {
      unit["machine"]["devices"][0]["serial"] = serial;
      write(file, unit.dump());
    }
    return run({runner, "report", "units"}).code;
  };
  ASSERT_THAT(failures(), ElementsAre());
  EXPECT_EQ(batch_of("165", "165"), exit_failed);
  EXPECT_EQ(batch_of("165", "166"), exit_passed);
  EXPECT_EQ(batch_of("", ""), exit_passed);
  EXPECT_EQ(batch_of("0000000000000", "0000000000000"), exit_passed);
}

}  // namespace
}  // namespace shakedown
