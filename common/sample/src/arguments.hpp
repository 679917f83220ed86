// A sample's command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <shakedown/description.hpp>
#include <shakedown/run.hpp>

namespace shakedown {

struct Arguments {
  std::optional<std::string> help;  // the text, if it was asked for
  bool describe = false;
  bool require_gpu = false;
  std::optional<std::string> json_path;
  std::uint64_t seed = 1;
  Settings settings;
};

// Throws a UsageError.
Arguments parse_arguments(const Description& sample, int argc, const char* const* argv);

}  // namespace shakedown
