// A GPU as plain data, so that every decision about it can be made, and tested, without one.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

enum class Attribute {
#define SHAKEDOWN_ATTRIBUTE(name, number, ...) name = (number),
#include <shakedown/attributes.def>
#undef SHAKEDOWN_ATTRIBUTE
};

// What an attribute's value means, which decides what a GPU answers when it plays a lesser board.
enum class AttributeKind {
  amount,       // a count, a size, or 1 for a feature: the smaller value is the lesser GPU
  bit_mask,     // one bit for each feature
  restriction,  // 1 takes something away, as `integrated` takes away the GPU's own memory
  description,  // of speed, of this machine, or of the machine code that runs on it: always the real value
};

struct NamedAttribute {
  Attribute attribute;
  std::string_view name;
  AttributeKind kind;
};

// Every attribute that is read from a driver.
const std::vector<NamedAttribute>& known_attributes();
const NamedAttribute& row_of(Attribute attribute);
inline std::string_view name_of(Attribute attribute) { return row_of(attribute).name; }

// A board's profile may leave any of these unknown, and a number is then 0.
struct DeviceFacts {
  std::string name;
  std::string uuid;
  std::string bus_address;
  std::uint64_t memory_bytes = 0;
  // An empty value: the driver is older than the attribute. No entry: it is not known.
  std::map<Attribute, std::optional<int>> attributes = {};
  std::vector<int> peers = {};  // the GPUs whose memory this one can reach

  int driver = 0;  // as CUDA numbers versions: 12060 is 12.6
  int gpu_count = 1;
  bool wsl = false;
  std::map<std::string, bool> libraries = {};  // by name, whether it is installed
  // Under emulation: what this board lacks, the GPU is taken to lack too.
  std::shared_ptr<const DeviceFacts> emulated_board = {};
  // Attributes that were read from a file and that this version doesn't know: by name, each value as JSON.
  std::map<std::string, std::string> unknown_attributes = {};
  bool knows_peers = true;  // false for a profile that leaves them out
  // By name, whether it has each of `driver_capabilities()`. The driver's version decides that for a real GPU, and a
  // source for a board's profile. No entry: it is not known.
  std::map<std::string, bool> supports = {};
  std::string launches_blocked_by = {};  // what makes each launch wait for its kernel, as "CUDA_LAUNCH_BLOCKING=1"
  int cudnn_version = 0;                 // 91100 is 9.11.0. It is read only for a GPU that some versions don't support
  std::vector<std::string> vulkan_driver_lacks =
      {};  // the system's libraries that it needs, and that are not installed
  bool simulated = false;

  std::optional<int> value(Attribute attribute) const;
  bool flag(Attribute attribute) const { return value(attribute).value_or(0) != 0; }
  bool was_asked(Attribute attribute) const { return attributes.count(attribute) != 0; }
  int compute_capability() const;  // 87 for 8.7
  bool takes_one_process() const;  // an exclusive compute mode
};

// As one line of JSON, and back, which throws on bad text.
std::string facts_text(const DeviceFacts& gpu);
DeviceFacts facts_from_text(std::string_view text);

std::string version_text(int cuda_version);  // 12060 as "12.6"

}  // namespace shakedown
