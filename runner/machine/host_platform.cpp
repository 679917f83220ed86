#include "machine/host_platform.hpp"

#include <array>
#include <cstdio>

#include <shakedown/text.hpp>

namespace shakedown {
namespace {

std::string read_model() {
  for (const char* path :
       {"/proc/device-tree/model", "/sys/firmware/devicetree/base/model", "/sys/class/dmi/id/product_name"}) {
    if (std::string model = read_system_line(path); !model.empty()) return model;
  }
  return "";
}

std::string read_l4t() {
  std::array<char, 16> release{};
  std::array<char, 16> revision{};
  const int parts = std::sscanf(read_system_line("/etc/nv_tegra_release").c_str(),
                                "# R%15[0-9] (%*[^)]), REVISION: %15[0-9.]", release.data(), revision.data());
  return parts == 2 ? format("{}.{}", release.data(), revision.data()) : "";
}

// `nvpmodel -q` would do, but it may need root. The modes' names differ from one module to the next.
// NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): nine digits can't overflow
std::string read_power_mode() {
  int mode = 0;
  if (std::sscanf(read_system_line("/var/lib/nvpmodel/status").c_str(), "pmode:%9d", &mode) != 1) return "";
  for (const std::string& line : split(read_system_file("/etc/nvpmodel.conf", std::size_t{256} << 10), '\n')) {
    int id = 0;
    std::array<char, 64> name{};
    if (std::sscanf(line.c_str(), " < POWER_MODEL ID=%9d NAME=%63[^ >]", &id, name.data()) == 2 && id == mode) {
      return format("{} ({})", name.data(), mode);
    }
  }
  return format("mode {}", mode);
}
// NOLINTEND(bugprone-unchecked-string-to-number-conversion)

}  // namespace

std::string read_system_line(const std::string& path) {
  const std::string text = read_system_file(path);
  return text.substr(0, text.find_first_of(std::string_view("\n\0", 2)));
}

std::string HostPlatform::text() const {
  std::vector<std::string> parts;
  if (!model.empty()) parts.push_back(model);
  if (!l4t.empty()) parts.push_back("L4T " + l4t);
  if (!power_mode.empty()) parts.push_back("power mode " + power_mode);
  if (container) parts.emplace_back("in a container");
  if (wsl) parts.emplace_back("under WSL2");
  return join(parts, ", ");
}

HostPlatform read_host_platform() { return {read_platform(), read_model(), read_l4t(), read_power_mode()}; }

}  // namespace shakedown
