#include "doctor/doctor_text.hpp"

#include <array>
#include <cstring>

#include <shakedown/size_text.hpp>
#include <shakedown/text.hpp>

#include "machine/board_json.hpp"
#include "support/escape.hpp"

namespace shakedown {
namespace {

struct Claim {
  std::string name;
  Answer claimed;
  const Result* trial;

  const char* working() const {
    if (trial == nullptr || trial->status == Status::waived) return "not tried";
    return trial->status == Status::passed ? "yes" : "no";
  }
};

std::vector<Claim> claims_of(const Evidence& evidence, int device) {
  std::vector<Claim> claims;
  for (const auto& [name, answer] : evidence.survey.machine.capabilities(device)) {
    claims.push_back({name, answer, evidence.trial(name, device)});
  }
  const Answer pools = Need(Capability::device_memory_pools).answer(evidence.survey.machine.devices[device], 0);
  claims.push_back({reservations_trial, pools, evidence.trial(reservations_trial, device)});
  return claims;
}

std::string compute_mode(const DeviceFacts& gpu) {
  constexpr std::array names{"default", "exclusive thread", "prohibited", "exclusive process"};
  const auto mode = static_cast<std::size_t>(gpu.value(Attribute::compute_mode).value_or(-1));
  return mode < names.size() ? names.at(mode) : "unknown";
}

std::string node_state(const DeviceNode& node) {
  if (node.error < 0) return "no answer";
  return node.error == 0 ? "opens" : std::strerror(node.error);
}

std::string line(const char* label, const std::string& text) {
  return text.empty() ? "" : format("  {:<15}{}\n", label, one_line(text));
}

std::string limit_text(const std::optional<std::uint64_t>& limit) { return limit ? size_text(*limit) : "unlimited"; }

std::string machine_text(const Evidence& evidence) {
  const Machine& machine = evidence.survey.machine;
  const DriverReading& driver = evidence.survey.driver;
  const System& system = evidence.system;
  std::string text =
      format("{}, {}\n", one_line(machine.host), machine.architecture) + line("platform", machine.platform.text());
  text +=
      line("runtime", format("CUDA {}, in Shakedown {}", version_text(SHAKEDOWN_TOOLKIT_VERSION), SHAKEDOWN_VERSION));
  const std::string trouble = driver.state == DriverReading::State::stub ? "only the toolkit's stub" : driver.detail;
  text += line("driver", driver.version == 0 ? trouble : "for CUDA " + version_text(driver.version));
  text += line("loaded", resolved(driver.library));
  for (const std::string& file : system.libcudas)
    text += line("not loaded", file == resolved(driver.library) ? "" : file);
  text += line("kernel module", system.module_version) + line("modules", join(system.modules, ", "));
  for (const DeviceNode& node : system.nodes) text += line("node", format("{}: {}", node.path, node_state(node)));
  text += line("GPUs on PCI", join(system.pci_gpus, ", ")) + line("no NVML", evidence.nvml.problem);
  text += line("limits", format("address space {}, locked memory {}", limit_text(system.address_limit),
                                limit_text(system.locked_memory_limit)));
  for (const std::string& variable : system.environment) text += line("environment", variable);
  return text;
}

std::string gpu_page(const Evidence& evidence, int device) {
  const DeviceFacts& gpu = evidence.survey.machine.devices[device];
  const NvmlGpu now = evidence.readings_of(gpu);
  const auto known = [](const std::optional<unsigned>& value) { return value ? std::to_string(*value) : "?"; };
  const auto rated = [&](Attribute clock) { return gpu.value(clock).value_or(0) / 1000; };
  std::string text = format("\nGPU {}: {}\n", device, one_line(gpu_text(gpu)));
  text += line("identity", gpu.uuid + " at " + gpu.bus_address);
  text += line("clocks",
               format("{} SMs at {} of {} MHz, memory at {} of {} MHz",
                      gpu.value(Attribute::multiprocessors).value_or(0), known(now.clock_mhz),
                      rated(Attribute::clock_khz), known(now.memory_clock_mhz), rated(Attribute::memory_clock_khz)));
  text += line("temperature", known(now.celsius) + " C");
  if (now.power_limit_milliwatts) text += line("power limit", format("{} W", *now.power_limit_milliwatts / 1000));
  text += line("compute mode", compute_mode(gpu));
  if (now.mig) text += line("MIG", now.mig == 1U ? "on" : "off");

  constexpr const char* row = "  {:<30}{:<9}{}\n";
  text += "\n" + format(row, "capability", "claimed", "working");
  for (const Claim& claim : claims_of(evidence, device)) {
    text += format(row, claim.name, claim.claimed.word(), claim.claimed.is_no() ? "-" : claim.working());
  }
  return text;
}

std::string conclusion(const Evidence& evidence, const std::vector<Finding>& findings) {
  if (has_fault(findings)) return "This machine has a fault.";
  if (!evidence.survey.machine.devices.empty())
    return format("No fault found in {:.1f} s. CUDA works here.", evidence.seconds);
  return format("No fault found, and no GPU was examined: {}.", one_line(evidence.survey.machine.gpu_problem));
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json gpu_json(const Evidence& evidence, int device) {
  const DeviceFacts& gpu = evidence.survey.machine.devices[device];
  const NvmlGpu now = evidence.readings_of(gpu);
  Json json = gpu;
  json.update({{"clock_mhz", or_null(now.clock_mhz)},
               {"memory_clock_mhz", or_null(now.memory_clock_mhz)},
               {"celsius", or_null(now.celsius)},
               {"power_limit_milliwatts", or_null(now.power_limit_milliwatts)},
               {"mig", now.mig ? Json(now.mig == 1U) : Json()},
               {"compute_mode", compute_mode(gpu)}});
  for (const Claim& claim : claims_of(evidence, device)) {
    json["capabilities"][claim.name] = {{"claimed", claim.claimed.word()},
                                        {"evidence", claim.claimed.evidence},
                                        {"working", claim.working()},
                                        {"message", claim.trial == nullptr ? "" : claim.trial->message}};
  }
  return json;
}

}  // namespace

std::string doctor_text(const Evidence& evidence, const std::vector<Finding>& findings) {
  std::string text = machine_text(evidence);
  for (std::size_t i = 0; i < evidence.survey.machine.devices.size(); ++i)
    text += gpu_page(evidence, static_cast<int>(i));
  // Last, since a serial console can't scroll back.
  for (const Finding& finding : findings) {
    text += format("\n{}: {}\n{}{}", finding.is_fault ? "FAULT" : "NOTE", finding.kind,
                   with_margin(finding.cause, "  "), with_margin("Cure: " + finding.cure, "  "));
  }
  return text + "\n" + conclusion(evidence, findings) + "\n";
}

std::string doctor_json(const Evidence& evidence, const std::vector<Finding>& findings) {
  const Machine& machine = evidence.survey.machine;
  const DriverReading& driver = evidence.survey.driver;
  const System& system = evidence.system;
  Json json = {
      {"format", 1},
      {"ok", !has_fault(findings)},
      {"seconds", evidence.seconds},
      {"host", machine.host},
      {"architecture", machine.architecture},
      {"platform", machine.platform},
      {"versions",
       {{"shakedown", SHAKEDOWN_VERSION},
        {"toolkit", version_text(SHAKEDOWN_TOOLKIT_VERSION)},
        {"driver", driver.version == 0 ? Json() : Json(version_text(driver.version))},
        {"kernel_module", system.module_version}}},
      {"libcuda", {{"loaded", resolved(driver.library)}, {"found", system.libcudas}, {"error", driver.detail}}},
      {"modules", system.modules},
      {"pci_gpus", system.pci_gpus},
      {"nvml_problem", evidence.nvml.problem},
      {"limits",
       {{"address_space", or_null(system.address_limit)}, {"locked_memory", or_null(system.locked_memory_limit)}}},
      {"environment", system.environment},
      {"nodes", Json::array()},
      {"devices", Json::array()},
      {"findings", Json::array()}};
  for (const DeviceNode& node : system.nodes) {
    json["nodes"].push_back({{"path", node.path}, {"group", node.group_name}, {"state", node_state(node)}});
  }
  for (std::size_t i = 0; i < machine.devices.size(); ++i)
    json["devices"].push_back(gpu_json(evidence, static_cast<int>(i)));
  for (const Finding& finding : findings) {
    json["findings"].push_back(
        {{"kind", finding.kind}, {"fault", finding.is_fault}, {"cause", finding.cause}, {"cure", finding.cure}});
  }
  return json_text(json, 2) + "\n";
}

}  // namespace shakedown
