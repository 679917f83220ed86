// A sample's command line.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <shakedown/description.hpp>
#include <shakedown/output_file.hpp>
#include <shakedown/run.hpp>

namespace shakedown {

struct Arguments {
  bool describe = false;
  std::vector<Need> required;
  std::unique_ptr<OutputFile> json_file;
  std::uint64_t seed = 1;
  Settings settings;
  std::vector<SizeOption> sizes_to_fit;  // those left to --bench, which depend on the GPU
};

// Throws a UsageError or HelpWanted.
Arguments parse_arguments(const Description& sample, int argc, const char* const* argv,
                          const std::vector<TextOption>& text_options = {});

}  // namespace shakedown
