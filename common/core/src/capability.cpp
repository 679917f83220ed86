#include <shakedown/capability.hpp>

#include <array>
#include <charconv>
#include <utility>

#include <shakedown/library.hpp>
#include <shakedown/result.hpp>
#include <shakedown/size_text.hpp>
#include <shakedown/suggest.hpp>
#include <shakedown/text.hpp>

namespace shakedown {
namespace {

Answer decided(bool present, std::string evidence) {
  return {present ? Answer::Value::yes : Answer::Value::no, std::move(evidence)};
}

Answer unknown(std::string evidence) { return {Answer::Value::unknown, std::move(evidence)}; }

Answer from_attribute(const DeviceFacts& gpu, Attribute attribute) {
  const std::string subject = fmt::format("attribute {} ({})", static_cast<int>(attribute), name_of(attribute));
  if (!gpu.was_asked(attribute)) return unknown(subject + " is not known");
  const std::optional<int> value = gpu.value(attribute);
  if (!value) return decided(false, fmt::format("driver {} is older than {}", version_text(gpu.driver), subject));
  return decided(*value != 0, fmt::format("{} is {}", subject, *value));
}

Answer either(const Answer& first, const Answer& second) {
  if (first.is_yes()) return first;
  if (second.is_yes()) return second;
  const std::string evidence = first.evidence + ", and " + second.evidence;
  return first.is_no() && second.is_no() ? decided(false, evidence) : unknown(evidence);
}

Answer detect_gpu(const DeviceFacts& gpu) { return decided(true, gpu.name); }

Answer detect_real_gpu(const DeviceFacts& gpu) {
  return decided(!gpu.simulated, gpu.simulated ? "the GPU is simulated" : "the GPU is real");
}

// Null if the simulated GPU answers for this capability as a real one does.
const char* what_is_not_simulated(Capability capability) {
#define SHAKEDOWN_NOT_SIMULATED(name, what) {Capability::name, what},
  static constexpr std::pair<Capability, const char*> left_out[] = {
#include "not_simulated.def"
  };
#undef SHAKEDOWN_NOT_SIMULATED
  for (const auto& [one, what] : left_out) {
    if (one == capability) return what;
  }
  return nullptr;
}

Answer detect_host_pools(const DeviceFacts& gpu) {
  const auto driver_predates = [&](Attribute attribute) { return gpu.was_asked(attribute) && !gpu.value(attribute); };
  if (!driver_predates(Attribute::host_numa_memory_pools) || !driver_predates(Attribute::host_memory_pools)) {
    return either(from_attribute(gpu, Attribute::host_numa_memory_pools),
                  from_attribute(gpu, Attribute::host_memory_pools));
  }
  // Drivers before 12.9 can't be asked. Device pools alone prove nothing: Orin has those and not these.
  if (gpu.driver == 0) return unknown("the driver is not known");
  const std::string cannot_ask = fmt::format("driver {} knows neither attribute 142 nor 144", version_text(gpu.driver));
  if (gpu.driver < 12060) return decided(false, cannot_ask + ", and host pools came with 12.6");
  if (gpu.flag(Attribute::integrated)) return decided(false, cannot_ask + ", and the GPU is integrated");
  if (gpu.wsl) return decided(false, cannot_ask + ", and this is WSL2");
  const Answer device_pools = from_attribute(gpu, Attribute::memory_pools);
  return {device_pools.value, cannot_ask + ", the GPU is discrete, and " + device_pools.evidence};
}

// No attribute tells. Orin has device pools and managed memory, and yet no managed pools (NVIDIA/cccl#7339). WSL2 can
// create them, though it lacks concurrent managed access (NVIDIA/cuda-python#1617). Integrated GPUs that are newer than
// Orin have concurrent managed access, and are taken to have these pools.
Answer detect_managed_pools(const DeviceFacts& gpu) {
  if (gpu.driver == 0) return unknown("the driver is not known");
  if (gpu.driver < 13000)
    return decided(false, fmt::format("they came with 13.0, and the driver is for {}", version_text(gpu.driver)));
  for (const Attribute part : {Attribute::memory_pools, Attribute::managed_memory}) {
    if (Answer answer = from_attribute(gpu, part); !answer.is_yes()) return answer;
  }
  if (!gpu.flag(Attribute::integrated)) return decided(true, "the GPU is discrete, and has pools and managed memory");
  const Answer concurrent = from_attribute(gpu, Attribute::concurrent_managed_access);
  return {concurrent.value, "the GPU is integrated, and " + concurrent.evidence};
}

Answer detect_pool_ipc(const DeviceFacts& gpu) {
  if (gpu.wsl) return decided(false, "WSL2 claims it, and refuses it (NVIDIA/cuda-python#1045)");
  Answer answer = from_attribute(gpu, Attribute::pool_handle_types);
  constexpr int file_descriptor_bit = 1;
  if (!answer.is_yes() || (gpu.value(Attribute::pool_handle_types).value_or(0) & file_descriptor_bit) != 0)
    return answer;
  return decided(false, answer.evidence + ", which leaves out file descriptors");
}

// No attribute tells. Jetsons have it from Thor on (CUDA for Tegra, 4.7), as they have concurrent access.
Answer detect_memory_ipc(const DeviceFacts& gpu) {
  if (gpu.wsl) return unknown("it is unreliable under WSL2 (NVIDIA/numba-cuda#488)");
  if (!gpu.was_asked(Attribute::integrated)) return from_attribute(gpu, Attribute::integrated);
  if (!gpu.flag(Attribute::integrated)) return decided(true, "the GPU is discrete");
  const Answer concurrent = from_attribute(gpu, Attribute::concurrent_managed_access);
  return {concurrent.value, "the GPU is integrated, and " + concurrent.evidence};
}

Answer detect_second_gpu(const DeviceFacts& gpu) {
  if (gpu.gpu_count == 0) return unknown("the number of GPUs is not known");
  return decided(gpu.gpu_count > 1, fmt::format("CUDA sees {} GPU{}", gpu.gpu_count, gpu.gpu_count == 1 ? "" : "s"));
}

Answer detect_peer_access(const DeviceFacts& gpu) {
  if (gpu.gpu_count < 2) return detect_second_gpu(gpu);
  if (!gpu.knows_peers) return unknown("it is not known whether the GPUs can reach each other");
  return decided(!gpu.peers.empty(),
                 fmt::format("it can reach {} of the {} other GPUs", gpu.peers.size(), gpu.gpu_count - 1));
}

Answer detect_second_process(const DeviceFacts& gpu) {
  if (!gpu.was_asked(Attribute::compute_mode)) return unknown("the compute mode is not known");
  return decided(!gpu.takes_one_process(),
                 gpu.takes_one_process() ? "the compute mode is exclusive" : "the compute mode is not exclusive");
}

Answer from_library(const DeviceFacts& gpu, std::string_view name) {
  const auto found = gpu.libraries.find(std::string(name));
  if (found == gpu.libraries.end()) return unknown(fmt::format("it is not known whether lib{} is installed", name));
  const std::string version = name == "cudnn" ? fmt::format(".so.{}", cudnn_major_version) : "";
  return decided(found->second, fmt::format("lib{}{} is {}installed", name, version, found->second ? "" : "not "));
}

Answer detect_cudnn(const DeviceFacts& gpu) {
  const int has = gpu.compute_capability();
  if (gpu.cudnn_version < first_cudnn_to_need_turing || has >= turing_compute_capability)
    return from_library(gpu, "cudnn");
  return decided(false,
                 fmt::format("cuDNN {}.{} needs compute capability 7.5, and the GPU has {}.{}. The last cuDNN for "
                             "this GPU is 9.10",
                             gpu.cudnn_version / 10000, gpu.cudnn_version / 100 % 100, has / 10, has % 10));
}

Answer detect_vulkan(const DeviceFacts& gpu) {
  if (contains(gpu.name, " MIG ") && !contains(gpu.name, "+gfx"))
    return decided(false, "a MIG instance has Vulkan only with a +gfx profile, and this one's name shows none");
  const Answer::Value installed = from_library(gpu, "vulkan").value;
  if (installed == Answer::Value::unknown) return unknown("Vulkan was not looked for");
  if (installed == Answer::Value::no)
    return decided(false, "Vulkan's loader (libvulkan.so.1) or NVIDIA's Vulkan driver is not installed");
  if (gpu.vulkan_driver_lacks.empty()) return decided(true, "Vulkan's loader and NVIDIA's Vulkan driver are installed");
  return decided(false, fmt::format("this system lacks {}, which NVIDIA's Vulkan driver needs. On Debian and Ubuntu, "
                                    "install libegl1 and libxext6",
                                    join(gpu.vulkan_driver_lacks, " and ")));
}

Answer detect_virtual_memory_ipc(const DeviceFacts& gpu) {
  Answer virtual_memory = from_attribute(gpu, Attribute::virtual_memory_management);
  if (virtual_memory.is_no()) return virtual_memory;
  return from_attribute(gpu, Attribute::file_descriptor_handles);
}

Answer detect_asynchronous_launches(const DeviceFacts& gpu) {
  if (gpu.launches_blocked_by.empty()) return decided(true, "nothing makes a launch wait for its kernel");
  return decided(false, gpu.launches_blocked_by + " makes each launch wait for its kernel");
}

Answer from_driver(const DeviceFacts& gpu, const CapabilityRow& row) {
  const std::string versions = fmt::format("they came with {}, and the driver is for {}",
                                           version_text(row.since_driver), version_text(gpu.driver));
  if (gpu.driver != 0 && gpu.driver < row.since_driver) return decided(false, versions);
  const auto found = gpu.supports.find(std::string(row.name));
  if (found == gpu.supports.end()) return unknown("no source says whether it has them");
  if (!found->second) return decided(false, "its profile says that it lacks them");
  return decided(true, gpu.driver == 0 ? "its profile says that it has them" : versions);
}

// The words of capabilities.def.
constexpr bool shown_by_calls = true;
constexpr bool not_shown = false;

struct Detection {
  Answer (*detect)(const DeviceFacts& gpu) = nullptr;
  std::optional<Attribute> attribute = {};
  std::string_view library = {};
  std::string_view rule = {};
  int since_driver = 0;
};

template <Attribute attribute>
Detection by_attribute() {
  return {[](const DeviceFacts& gpu) { return from_attribute(gpu, attribute); }, attribute};
}
Detection by_library(std::string_view library, std::string_view rule = {},
                     Answer (*detect)(const DeviceFacts&) = nullptr) {
  return {detect, {}, library, rule};
}
Detection by_driver(int version, std::string_view rule) { return {nullptr, {}, {}, rule, version}; }
Detection by_rule(std::string_view rule, Answer (*detect)(const DeviceFacts&)) { return {detect, {}, {}, rule}; }

template <Capability capability>
CapabilityRow make_row(std::string_view name, std::string_view sentence, bool shown, Detection detection) {
  if (detection.since_driver != 0) {
    detection.detect = [](const DeviceFacts& gpu) { return from_driver(gpu, row_of(capability)); };
  } else if (detection.detect == nullptr) {
    detection.detect = [](const DeviceFacts& gpu) { return from_library(gpu, row_of(capability).library); };
  }
  return {capability,        name,           sentence,
          detection.detect,  shown,          detection.attribute,
          detection.library, detection.rule, detection.since_driver};
}

struct VersionKind {
  Need::Kind kind;
  std::string_view prefix;
  std::string_view words;
};

// In the order of Need::Kind, after `capability`.
constexpr std::array<VersionKind, 4> version_kinds{{
    {Need::Kind::compute_capability, "compute_capability_", "compute capability"},
    {Need::Kind::toolkit, "toolkit_", "a build with CUDA Toolkit"},
    {Need::Kind::driver, "driver_", "a driver for CUDA"},
    {Need::Kind::exact_compute_capability, "exact_compute_capability_", "compute capability"},
}};

const VersionKind& version_kind(Need::Kind kind) { return version_kinds.at(static_cast<std::size_t>(kind) - 1); }

std::optional<int> number_up_to(int highest, std::string_view digits) {
  int value = -1;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value).ptr != end || value < 0 || value > highest) return std::nullopt;
  return value;
}

std::optional<Need> memory_named(std::string_view name) {
  const std::vector<std::string> words = split(std::string(name), '_');
  if (words.size() != 3 || words[0] != "memory") return std::nullopt;
  const int amount = number_up_to(999'999, words[1]).value_or(0);
  if (amount > 0 && words[2] == "mib") return memory_mib(amount);
  if (amount > 0 && words[2] == "gib") return memory_gib(amount);
  return std::nullopt;
}

Answer from_memory(const DeviceFacts& gpu, std::uint64_t bytes) {
  if (gpu.memory_bytes == 0) return unknown("the amount of memory is not known");
  return decided(gpu.memory_bytes >= bytes, fmt::format("the GPU has {} MiB in all", gpu.memory_bytes >> 20));
}

}  // namespace

const std::vector<CapabilityRow>& capability_table() {
  // This is never freed, since the injected library reads it while a program exits.
  static const auto& table = *new std::vector<CapabilityRow>{
#define SHAKEDOWN_CAPABILITY(name, ...) make_row<Capability::name>(#name, __VA_ARGS__),
#include <shakedown/capabilities.def>
#undef SHAKEDOWN_CAPABILITY
  };
  return table;
}

const CapabilityRow& row_of(Capability capability) {
  return capability_table().at(static_cast<std::size_t>(capability));
}

std::vector<std::string> capability_libraries() {
  std::vector<std::string> libraries;
  for (const CapabilityRow& row : capability_table()) {
    if (!row.library.empty()) libraries.emplace_back(row.library);
  }
  return libraries;
}

std::vector<std::string> driver_capabilities() {
  std::vector<std::string> features;
  for (const CapabilityRow& row : capability_table()) {
    if (row.since_driver != 0) features.emplace_back(row.name);
  }
  return features;
}

Need memory_mib(int mebibytes) {
  Need need(Need::Kind::memory, 0, 0);
  need.mebibytes_ = mebibytes;
  return need;
}

Need built_with(Capability library, bool has_header) {
  Need need(library);
  need.has_header_ = has_header;
  return need;
}

const char* Answer::word() const {
  if (value == Value::unknown) return "unknown";
  return is_yes() ? "yes" : "no";
}

std::optional<Need> Need::named(std::string_view name) {
  for (const CapabilityRow& row : capability_table()) {
    if (row.name == name) return Need(row.capability);
  }
  for (const VersionKind& version : version_kinds) {
    if (name.substr(0, version.prefix.size()) != version.prefix) continue;
    const std::string_view numbers = name.substr(version.prefix.size());
    const std::size_t separator = numbers.find('_');
    if (separator == std::string_view::npos) break;
    const std::optional<int> major_version = number_up_to(99, numbers.substr(0, separator));
    const std::optional<int> minor_version = number_up_to(99, numbers.substr(separator + 1));
    if (major_version && minor_version) return Need(version.kind, *major_version, *minor_version);
  }
  return memory_named(name);
}

Need Need::parse(const std::string& name) {
  if (const std::optional<Need> need = named(name)) return *need;
  const std::string near = suggestion(name, texts_of(capability_table(), &CapabilityRow::name));
  throw UsageError(fmt::format("there is no need named '{:.100}'.{}", name,
                               near.empty()
                                   ? " 'shakedown needs --help' lists the capabilities. Versions and amounts are "
                                     "written as compute_capability_8_0, driver_12_6 and memory_16_gib."
                                   : near));
}

std::string Need::name() const {
  if (kind_ == Kind::capability) return std::string(row_of(capability_).name);
  if (kind_ == Kind::memory) {
    return mebibytes_ % 1024 == 0 ? fmt::format("memory_{}_gib", mebibytes_ / 1024)
                                  : fmt::format("memory_{}_mib", mebibytes_);
  }
  return fmt::format("{}{}_{}", version_kind(kind_).prefix, major_, minor_);
}

std::string Need::sentence() const {
  if (kind_ == Kind::capability) return std::string(row_of(capability_).sentence);
  if (kind_ == Kind::memory) return size_text(static_cast<std::uint64_t>(mebibytes_) << 20) + " of GPU memory in all";
  return fmt::format("{} {}.{}{}", version_kind(kind_).words, major_, minor_,
                     kind_ == Kind::exact_compute_capability ? ", and no other" : " or later");
}

Answer Need::answer(const DeviceFacts& gpu, int toolkit) const {
  const char* left_out = gpu.simulated && kind_ == Kind::capability ? what_is_not_simulated(capability_) : nullptr;
  if (left_out != nullptr) return decided(false, fmt::format("the simulator leaves out {}", left_out));
  if (!has_header_) return decided(false, "this was built where its header was not installed");
  if (gpu.emulated_board && kind_ != Kind::toolkit) {
    const Answer on_board = answer(*gpu.emulated_board, toolkit);
    if (on_board.is_no()) return decided(false, fmt::format("on {}, {}", gpu.emulated_board->name, on_board.evidence));
  }
  const int version = 1000 * major_ + 10 * minor_;
  switch (kind_) {
    case Kind::toolkit:
      if (toolkit == 0) return unknown("Shakedown was built with no CUDA toolkit");
      return decided(toolkit >= version, "this was built with " + version_text(toolkit));
    case Kind::driver:
      if (gpu.driver == 0) return unknown("the driver is not known");
      return decided(gpu.driver >= version, "the driver is for " + version_text(gpu.driver));
    case Kind::compute_capability:
    case Kind::exact_compute_capability: {
      const int has = gpu.compute_capability();
      if (has == 0) return unknown("the compute capability is not known");
      const int wanted = lowest_compute_capability();
      return decided(kind_ == Kind::compute_capability ? has >= wanted : has == wanted,
                     fmt::format("the GPU has {}.{}", has / 10, has % 10));
    }
    case Kind::memory: return from_memory(gpu, static_cast<std::uint64_t>(mebibytes_) << 20);
    case Kind::capability: break;
  }
  return row_of(capability_).detect(gpu);
}

}  // namespace shakedown
