// The doctor's rules, on plain data. Each kind of finding must have a case here.
#include "doctor/diagnosis.hpp"

#include <cerrno>
#include <functional>
#include <set>

#include <gmock/gmock.h>

namespace shakedown {
namespace {

using Kind = FindingKind;
using DriverState = DriverReading::State;

// At first, a healthy node with one GPU.
struct Patient : Examination {
  Patient() {
    DeviceFacts& gpu = machine.devices.emplace_back();
    gpu.uuid = "GPU-1";
    gpu.bus_address = "0000:01:00.0";
    gpu.driver = SHAKEDOWN_TOOLKIT_VERSION;
    gpu.attributes = {{Attribute::compute_major, 9}, {Attribute::compute_minor, 0}, {Attribute::memory_pools, 1}};
    machine.driver().state = DriverState::ready;
    machine.platform.device_nodes = {"/dev/nvidia0", "/dev/nvidiactl"};
    machine.platform.pci_gpus = machine.system.module_gpus = {gpu.bus_address};
    machine.system.module_version = "580.95.05";
    machine.system.modules = {"nvidia_uvm", "nvidia"};
    for (const char* path : {"/dev/nvidia0", "/dev/nvidiactl", "/dev/nvidia-uvm"}) {
      machine.system.nodes.push_back({path, 44, "video", 0});
    }
    machine.telemetry.gpus.emplace_back().uuid = gpu.uuid;
    load("/usr/lib/libcuda.so.580.95.05");
  }

  void load(const std::string& libcuda) {
    machine.driver().library = machine.system.loaded_libcuda = libcuda;
    machine.system.libcudas.push_back(libcuda);
  }
  void wont_start(int error, DriverState state = DriverState::call_failed) {
    machine.devices.clear();
    machine.driver().state = error == 100 ? DriverState::no_device : state;
    machine.driver().error = error;
  }
  void fail_trial(const std::string& name, const Failure& failure) {
    trials.push_back(failure.result());
    trials.back().sample = name;
  }
};

struct Illness {
  Kind kind;
  std::function<void(Patient&)> give;
};

// A trial says which kind its failure is, and the doctor takes its word.
Illness found_by_a_trial(Kind kind) {
  return {kind, [kind](Patient& p) { p.fail_trial("gpu", setup_failure(kind, "any words")); }};
}
Illness found_by_the_survey(Kind kind) {
  return {kind, [kind](Patient& p) { p.survey_failure = setup_failure(kind, "any words").result(); }};
}

// clang-format off
const std::vector<Illness> illnesses{
    {Kind::no_gpu, [](Patient& p) { p.machine = {}; p.gpu_required = true; }},
    {Kind::gpus_hidden, [](Patient& p) { p.wont_start(0, DriverState::hidden); p.gpu_required = true; }},
    {Kind::driver_missing, [](Patient& p) { p.wont_start(0, DriverState::not_installed); }},
    {Kind::driver_broken, [](Patient& p) { p.wont_start(0, DriverState::wont_load); }},
    {Kind::driver_too_old, [](Patient& p) { p.wont_start(35); }},
    {Kind::stub_library, [](Patient& p) { p.wont_start(34, DriverState::stub); }},
    {Kind::version_mismatch, [](Patient& p) { p.wont_start(804); p.load("/usr/lib/libcuda.so.590.1.1"); }},
    {Kind::version_mismatch, [](Patient& p) { p.machine.telemetry.nvml_version_mismatch = true; }},
    {Kind::forward_compatibility, [](Patient& p) { p.wont_start(803); p.load("/cuda/compat/libcuda.so.590.1.1"); }},
    {Kind::node_denied, [](Patient& p) { p.wont_start(100); p.machine.system.nodes[0].error = EACCES; }},
    {Kind::cgroup_denied, [](Patient& p) { p.wont_start(100); p.machine.system.nodes[0].error = EPERM; }},
    {Kind::module_not_loaded, [](Patient& p) { p.wont_start(100); p.machine.system = {}; }},
    {Kind::uvm_missing, [](Patient& p) { p.wont_start(999); p.machine.system.modules = {"nvidia"}; }},
    {Kind::fabric_manager, [](Patient& p) { p.wont_start(802); }},
    {Kind::wsl_driver_hidden, [](Patient& p) {
      p.wont_start(100);
      p.machine.platform.wsl = true;
      p.machine.system.libcudas.emplace_back("/usr/lib/wsl/lib/libcuda.so.1");
    }},
    {Kind::mig, [](Patient& p) { p.wont_start(100); p.machine.telemetry.gpus[0].mig = true; }},
    {Kind::visible_devices, [](Patient& p) { p.wont_start(100); p.machine.platform.visible_devices = "3"; }},
    {Kind::visible_devices, [](Patient& p) { p.machine.platform.visible_devices = "0,3"; }},
    {Kind::start_failed, [](Patient& p) { p.wont_start(999); }},
    {Kind::address_space, [](Patient& p) { p.wont_start(2); p.machine.system.address_limit = 1U << 30; }},
    {Kind::gpu_lost, [](Patient& p) { p.machine.platform.pci_gpus.emplace_back("0000:02:00.0"); }},
    {Kind::iommu, [](Patient& p) {
      p.machine.system.iommu = true;
      p.machine.devices[0].gpu_count = 2;
      p.machine.devices[0].peers = {1};
      p.fail_trial("peer_access", {Cause::wrong_result, "any words"});
    }},
    {Kind::low_clock, [](Patient& p) {
      p.machine.platform.power_mode = "MAXN_SUPER (2)";
      p.machine.telemetry.tegra.top_clock_mhz = 624;
    }},
    // The words that other kinds use don't mislead it.
    {Kind::claimed_but_broken, [](Patient& p) {
      p.fail_trial("device_memory_pools", {Cause::cuda_error, "no kernel image for it; it could not be started"});
    }},
    found_by_the_survey(Kind::driver_stuck),
    found_by_the_survey(Kind::process_limit),
    found_by_a_trial(Kind::driver_too_old),
    found_by_a_trial(Kind::address_space),
    found_by_a_trial(Kind::out_of_memory),
    found_by_a_trial(Kind::no_kernel_image),
    found_by_a_trial(Kind::ptx_too_new),
    found_by_a_trial(Kind::compute_mode),
    found_by_a_trial(Kind::helper_missing),
};
// clang-format on

std::vector<std::string> failing_kinds(const Patient& patient) {
  std::vector<std::string> kinds;
  for (const Finding& finding : diagnose(patient)) {
    if (finding.fails) kinds.push_back(name_of(finding.kind));
  }
  return kinds;
}

TEST(Diagnosis, AHealthyNodeAndAMachineWithNoGpuHaveNoFinding) {
  EXPECT_TRUE(diagnose(Patient()).empty());
  EXPECT_TRUE(diagnose(Examination()).empty());
}

TEST(Diagnosis, FindsEachKindAndNothingElse) {
  std::set<Kind> tested;
  for (const Illness& illness : illnesses) {
    Patient patient;
    illness.give(patient);
    EXPECT_THAT(failing_kinds(patient), testing::ElementsAre(name_of(illness.kind)));
    tested.insert(illness.kind);
  }
  for (const FindingRow& row : finding_table()) EXPECT_EQ(tested.count(row.kind), 1U) << row.name << " has no case";
}

TEST(Diagnosis, TrialsThatFailForOneReasonAreOneFinding) {
  Patient patient;
  for (const char* name : {"device_memory_pools", reservations_trial}) {
    patient.fail_trial(name, setup_failure(Kind::address_space, "any words"));
  }
  EXPECT_THAT(failing_kinds(patient), testing::ElementsAre("address_space"));
}

TEST(Diagnosis, ACapabilityThatWasNeverClaimedMayFailItsTrial) {
  Patient patient;
  patient.fail_trial("cluster_launch", {Cause::cuda_error, "any words"});
  EXPECT_TRUE(diagnose(patient).empty());
}

}  // namespace
}  // namespace shakedown
