#include "commands/json_output.hpp"

#include <system_error>

#include "commands/input_files.hpp"
#include "commands/terminal.hpp"
#include "process/write_alarm.hpp"

namespace shakedown {

JsonOutput::JsonOutput(const std::optional<std::string>& path, const std::vector<std::string>& inputs) {
  if (!path) return;
  refuse_if_input(*path, inputs);
  try {
    file_.emplace(*path).mark_incomplete();
  } catch (const std::system_error& error) {
    warn(error.what());  // The command goes on, since the disk may have room again by its end.
  }
}

void JsonOutput::write(const std::string& json) const {
  if (file_) write_unless_stopped(*file_, json);
}

}  // namespace shakedown
