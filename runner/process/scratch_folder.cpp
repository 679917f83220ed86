#include "process/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include <shakedown/platform.hpp>

namespace shakedown {

ScratchFolder::ScratchFolder() {
  const std::string parent = environment_text("TMPDIR");
  std::string pattern = (parent.empty() ? "/tmp" : parent) + "/shakedown-XXXXXX";
  const std::string failure = "can't make the folder " + pattern + " (set TMPDIR to choose its place)";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), failure);
  path_ = std::filesystem::absolute(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace shakedown
