// The one JSON file that a command writes at its end, if the user has asked for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shakedown/output_file.hpp>

namespace shakedown {

class JsonOutput {
 public:
  // Construct it before anything else can fail or hang: it marks the file incomplete, so that an earlier one can't
  // pass for this command's. Throws a UsageError if the file can't be written, or is one of `inputs`.
  explicit JsonOutput(const std::optional<std::string>& path, const std::vector<std::string>& inputs = {});

  void write(const std::string& json) const;  // Throws std::system_error.

 private:
  std::optional<OutputFile> file_;
};

}  // namespace shakedown
