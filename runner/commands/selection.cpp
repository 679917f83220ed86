#include "commands/selection.hpp"

#include "commands/installation.hpp"

namespace shakedown {

CommandLine selecting_command_line(const std::string& program, const std::string& summary) {
  CommandLine line(program, summary, "[NAME or GLOB...]");
  line.option("exclude", "GLOB", "leave these samples out; may be repeated")
      .option("samples-dir", "DIR", "take the samples from there (default: 'samples' beside the runner)");
  return line;
}

Selection read_selection(const CommandLine& line) {
  const std::optional<std::string> given = line.value("samples-dir");
  return {given ? *given : beside_runner("samples"), !given, line.operands(), line.values("exclude")};
}

}  // namespace shakedown
